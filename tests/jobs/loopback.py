"""A real Dask scheduler and workers, each a process of its own on 127.0.0.1."""

import os
import socket
import subprocess
import sys
import time

_QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def certificate(folder):
    """Dask's settings for a new certificate that signs itself, made as the manual makes one."""
    key, cert = folder / "cluster.key", folder / "cluster.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=msd -days 30"
    subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    settings = {"ca-file": cert}
    for role in ("client", "scheduler", "worker"):
        settings |= {f"{role}.cert": cert, f"{role}.key": key}
    return {f"distributed.comm.tls.{name}": str(path) for name, path in settings.items()}


class Loopback:
    def __init__(self, folder, settings):
        self.folder, self.processes = folder, {}
        scheme, port = "tls" if settings else "tcp", free_port()
        self.address = f"{scheme}://127.0.0.1:{port}"
        variables = {
            "DASK_" + name.upper().replace(".", "__").replace("-", "_"): value
            for name, value in settings.items()
        }
        self._environment = os.environ | variables | {"MSD_HOME": str(folder / "no-workspace")}
        self._start("scheduler", "dask_scheduler", "--protocol", scheme, "--port", str(port))

    def add_worker(self, name, **variables):
        options = f"--no-nanny --nthreads 2 --memory-limit 0 --name {name} --local-directory ."
        self._start(name, "dask_worker", self.address, *options.split(), **variables)

    def _start(self, name, program, *arguments, **variables):
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *_QUIET],
                cwd=self.folder,
                env=self._environment | variables,
                stdout=log,
                stderr=log,
            )

    def address_of(self, name, client):
        """Once that worker has joined."""
        while self.processes[name].poll() is None:
            for address, worker in client.scheduler_info(n_workers=-1)["workers"].items():
                if worker["name"] == name:
                    return address
            time.sleep(0.05)
        raise RuntimeError((self.folder / f"{name}.log").read_text())

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def close(self):
        for name in list(self.processes):
            self.kill(name)
