"""What one `msd` command costs, as a process of its own."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MSD = str(Path(sys.executable).with_name("msd"))
# A user's Python compiles each module once.
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": "", "HF_HUB_OFFLINE": "1"}

# A process is charged with the memory of the one that started it, so a bare interpreter stands between.
_WATCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""
_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
_IMPORT = re.compile(r"^import time:.*\| +(\w+).*\n", re.MULTILINE)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    torch: bool

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f}{' †' * self.torch}"


def time_command(home: Path, arguments: Sequence[str], folder: Path) -> Cost:
    """Run `msd` on the workspace `home`, with `folder` as its working folder."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _WATCHER, MSD, *arguments],
        env=os.environ | AS_INSTALLED | {"MSD_HOME": str(home), "PYTHONPROFILEIMPORTTIME": "1"},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"`msd {' '.join(arguments)}` failed:\n{_IMPORT.sub('', done.stderr)}")
    seconds, peak = map(float, done.stdout.split()[-2:])
    return Cost(seconds, peak * _PEAK_UNIT / 1e6, "torch" in _IMPORT.findall(done.stderr))
