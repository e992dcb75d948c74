"""Set up `.venv/` and open the dashboard. It needs only the standard library.

python3 run.py            open the dashboard
python3 run.py ARGS...    run `msd ARGS...`
python3 run.py test       run the linters and tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)

# This comes before any annotation, which an old Python would fail on.
if sys.version_info < OLDEST_PYTHON:
    sys.exit(
        f"This needs Python 3.11 or newer, and {sys.executable} is {sys.version.split()[0]}. "
        "Install a newer one from https://www.python.org/downloads/ and run this script with it."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install(dev=True)
        return check(arguments[1:])
    install(dev=False)
    return run_msd(arguments)


def install(dev: bool) -> None:
    """Install the project into `.venv/`, unless that was done from these very files and in this folder."""
    inputs = [
        os.fsencode(ROOT),
        *((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")),
    ]
    fingerprint = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    stamp = VENV / "installed.txt"
    installed = stamp.read_text() if stamp.exists() else ""
    wanted = f"{fingerprint} dev" if dev else fingerprint
    if installed.startswith(wanted):
        return

    print("Installing into .venv/. The first time takes a few minutes.", file=sys.stderr, flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # Standard output is kept for `msd`, whose --json a script may be reading.
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
    # Compiling every module takes half of the install. It gives users a quick first start; tests need few.
    target = ["--no-compile", "--editable", ".[dev]"] if dev else ["--editable", "."]
    if subprocess.call([*pip, *target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip says why above. Run the same command to try again.")
    stamp.write_text(wanted)


def check(pytest_arguments: list[str]) -> int:
    """Run every check, so that one failure hides no other."""
    commands = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    if not (os.environ.get("MSD_CHROMIUM") or shutil.which("chromium")):
        commands.append(["playwright", "install", "chromium"])
    # The tests of a file share a server or a model, so they stay in one process.
    # Browser tests spend much of their time waiting, so there is a process more than there are cores.
    processes = min((os.cpu_count() or 1) + 1, 4)
    # In their own order they come first, so that no long one is left to run alone at the end.
    sharing = [f"-n={processes}", "--dist=loadfile", "--no-loadscope-reorder"]
    commands.append(["pytest", *sharing, *pytest_arguments])

    failed = []
    for program, *arguments in commands:
        name = " ".join([program, *arguments])
        print(f"\n$ {name}", flush=True)
        if subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def run_msd(arguments: list[str]) -> int:
    command = [str(PROGRAMS / "msd"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches msd too, so wait here while it stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
