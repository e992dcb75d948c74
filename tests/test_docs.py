"""The manual's examples run as they are written, each page's in order, and its links lead somewhere."""

import importlib.util
import io
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import msd_core
from msd_core.cli.main import app
from msd_core.study.design import design_study
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.coding.codebooks import load_codebook
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, start_round
from msd_core.workspace.contents.runs import list_runs
from tests.manual import PAGES, ROOT, examples, make_up_files, make_up_models, prose
from tests.prompting.stub import Stub
from tests.team import code
from tests.tiny import toy_posts

# Every example that is not run, and why. Each is still parsed.
PARSED_ONLY = {
    r"^msd serve": "starts a server",
    r"--scheduler": "needs a cluster",
    r"--models paper": "trains 190 cells",
    r"^msd study --corpus (dreaddit|mr) ": "trains dozens of neural cells",
}


def is_run(example):
    return not any(re.search(pattern, example.text) for pattern in PARSED_ONLY)


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    make_up_files(folder)
    make_up_models(folder)
    return folder


def code_some_errors():
    """What the page's reader has done in the dashboard by now: two coders have coded each run's errors."""
    owner = msd_core.open_workspace()
    if len(list_people(owner)) == 1:
        add_person(owner, "coder-a", "admin")
    category = load_codebook(owner, Queue.ERRORS.task).categories[0].key
    for run in list_runs(owner):
        if (drawn := draw(owner, run.corpus, Queue.ERRORS, run)).rows:
            round_ = start_round(owner, drawn, list_people(owner))
            for person in list_people(owner):
                for row in drawn.rows:
                    assert not code(acting_as(owner, person), round_, row, category)
            close_round(owner, round_)


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(is_run, examples(page)))])
def test_the_examples_run(page, made_up, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made_up, tmp_path / "work"))
    monkeypatch.setenv("MSD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("msd_core.workspace.contents.corpora.ASSETS", made_up)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    names = {}
    with Stub() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        for example in filter(is_run, examples(page)):
            text = re.sub(r"https?://\S+/v1", endpoint.url, example.text)
            print(text)
            if example.kind == "python":
                exec(compile(text, page, "exec"), names)
            elif example.kind == "msd":
                if text.startswith("msd export codes"):
                    code_some_errors()
                monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
                assert not app(shlex.split(text)[1:], prog_name="msd", standalone_mode=False)
            else:
                Path(example.kind).write_text(text, "utf-8")


def disarmed(command):
    command.callback = lambda **_: None
    for each in getattr(command, "commands", {}).values():
        disarmed(each)
    return command


def test_the_other_examples_parse():
    others = [example for page in PAGES for example in examples(page) if not is_run(example)]
    assert [pattern for pattern in PARSED_ONLY if not any(re.search(pattern, e.text) for e in others)] == []
    msd = disarmed(get_command(app))
    for example in others:
        if example.kind == "msd":
            msd.main(shlex.split(example.text)[1:], "msd", standalone_mode=False)
        else:
            compile(example.text, "example", "exec")


def commands(command, path="msd"):
    """Each command's flags, by the words that call it."""
    found = {
        path: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)} | {"--help"}
    }
    for name, each in getattr(command, "commands", {}).items():
        found |= commands(each, f"{path} {name}")
    return found


def test_the_commands_and_flags_in_sentences_exist():
    known = commands(get_command(app))
    spans = [span for page in PAGES.values() for span in re.findall(r"`([^`]+)`", prose(page))]
    wrong = []
    for span in (" ".join(span.split()) for span in spans if re.match(r"msd(\s|$)|--\w", span)):
        path = max((path for path in known if f"{span} ".startswith(f"{path} ")), key=len, default=None)
        flags = known[path] if path else set().union(*known.values())
        is_group = any(other.startswith(f"{path} ") for other in known)
        if set(re.findall(r"--[a-z-]+", span)) - flags or (is_group and re.match(rf"{path} [a-z]", span)):
            wrong.append(span)
    assert wrong == []


def test_every_command_and_name_of_the_api_is_listed():
    known, page = commands(get_command(app)), PAGES["command-line.md"].read_text("utf-8")
    leaves = [path for path in known if not any(other.startswith(f"{path} ") for other in known)]
    assert [path for path in leaves if not re.search(f"`{path}[ `]", page)] == []
    assert [name for name in msd_core.__all__ if not re.search(rf"(msd\.|`){name}\b", page)] == []


def test_the_modules_that_are_run_exist():
    text = "\n".join(page.read_text("utf-8") for page in PAGES.values())
    modules = re.findall(r"python -m ((?:benchmarks|tests)(?:\.[a-z_]+)+)", text)
    assert modules
    assert [module for module in modules if not importlib.util.find_spec(module)] == []


def test_the_papers_study_is_as_large_as_the_manual_says():
    cells = design_study(
        toy_posts(30).assign(split=["train"] * 20 + ["validation"] * 10), ["paper"], seeds=5
    ).cells
    assert f"{len(cells)} cells" in prose(PAGES["researchers.md"])


def anchors(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_everything_is_linked():
    reached, broken = set(), []
    for page in PAGES.values():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = (page.parent / path).resolve() if path else page
            reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert {file.resolve() for file in (ROOT / "docs").iterdir()} - reached == set()
