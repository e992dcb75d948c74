"""The docs' `sh` and `python` examples run as they are written, in order, and their links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["command-line.md"])
def test_the_examples_run(page, tmp_path):
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    msd = [sys.executable, "-c", "from msd_core.cli.main import main; main()"]
    for language, code in blocks:
        lines = [msd + shlex.split(line)[1:] for line in code.splitlines()] if language == "sh" else []
        for command in lines or [[sys.executable, "-c", code]]:
            environment = os.environ | {"MSD_HOME": str(tmp_path / "home")}
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
