"""Where the arithmetic runs, and in what precision."""

import ctypes
import os
import platform
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil
import torch

from msd_core.errors import UserError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_OWN_CGROUP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Device:
    name: str
    bf16: bool

    @property
    def dtype(self) -> torch.dtype:
        """Of matrix products."""
        return torch.bfloat16 if self.bf16 else torch.float32

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.name, torch.bfloat16, enabled=self.bf16)

    @property
    def pass_tokens(self) -> int:
        """Padded tokens in one pass: enough to fill the hardware, few enough for a CPU's cache."""
        return {"cpu": 2048, "mps": 4096, "cuda": 8192}[self.name]

    @property
    def kept_tokens(self) -> int:
        """Past this many tokens, a training step recomputes its activations and does not keep them."""
        return 2 * self.pass_tokens

    @property
    def memory(self) -> int:
        if self.name == "cuda":
            return torch.cuda.mem_get_info()[1]
        return min([psutil.virtual_memory().total, *_cgroup_limits()])


@cache
def pick_device() -> Device:
    """CUDA, else Apple's MPS, else the CPU. `MSD_DEVICE` and `MSD_PRECISION` override the choice."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name in present if present[name]]
    name = os.environ.get("MSD_DEVICE") or usable[0]
    if name not in usable:
        raise UserError(f"MSD_DEVICE is '{name}', but this machine has only: {', '.join(usable)}.")
    precision = os.environ.get("MSD_PRECISION") or ("bf16" if _fast_bf16(name) else "fp32")
    if precision not in ("bf16", "fp32"):
        raise UserError(f"MSD_PRECISION is '{precision}'. Set it to bf16 or fp32.")
    if name == "cpu":
        _keep_freed_memory()
    return Device(name, precision == "bf16")


def _cgroup_limits() -> list[int]:
    """The memory that a container or a cluster's job allows, which can be far less than the machine has."""
    if not _OWN_CGROUP.exists():
        return []
    group = Path(_OWN_CGROUP.read_text().strip().rpartition(":")[2].lstrip("/"))
    files = [_CGROUPS / folder / "memory.max" for folder in (group, *group.parents)]
    limits = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(limit) for limit in limits if limit.isdigit()]


def _fast_bf16(device: str) -> bool:
    """Whether the hardware has bf16 instructions. Emulated, bf16 is slower than fp32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _keep_freed_memory() -> None:
    """Stop glibc from returning each large tensor to the system, only to fault it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**30)
