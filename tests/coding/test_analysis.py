"""The error table, the heat map and the exports."""

import json
import sys

import pandas as pd
import pytest

from msd_core.cli.main import main
from msd_core.coding.codebook import Task
from msd_core.coding.codes import quotes
from msd_core.errors import UserError
from msd_core.workspace.coding import codebooks
from msd_core.workspace.coding.analysis import analyse_errors, fixes_by_run, save_example
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import start_round
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions
from tests.team import code


@pytest.fixture
def rows(team):
    """Ten coded errors: all "sarcasm", and the first four "other" too."""
    drawn = draw(team.owner, team.corpus, Queue.ERRORS, team.run, 12)
    round_, texts = start_round(team.owner, drawn), load_posts(team.corpus)["text"]
    for number, row in enumerate(drawn.rows[:10]):
        extra = {"paraphrase": texts[row], "note": "=1+1", "spans": [(0, 3)]} if number < 4 else {}
        extra = {"paraphrase": "100% fine & $free"} if number == 4 else extra
        code(team.owner, round_, row, "sarcasm", *(["other"] if number < 4 else []), **extra)
    return drawn.rows[:10]


@pytest.fixture
def export(team, tmp_path, monkeypatch):
    monkeypatch.setenv("MSD_HOME", str(team.owner.home))

    def export(name, file, *options, status=0):
        monkeypatch.setattr(
            sys, "argv", ["msd", "export", "codes", name, "--out", str(tmp_path / file), *options]
        )
        with pytest.raises(SystemExit) as ended:
            main()
        assert (ended.value.code or 0) == status
        return tmp_path / file

    return export


def test_a_quotation_is_caught_through_case_and_punctuation():
    post = "I finally told my sister, and she hasn’t called since."
    assert quotes("The writer says: MY SISTER and she hasn't", post)
    assert quotes("so tired now", "So tired.")
    assert not quotes("A sibling went quiet after the writer came out", post)


def test_the_table_counts_codes_and_shows_no_quotation(team, rows):
    analysis, labels = analyse_errors(team.owner, team.corpus, team.run), load_posts(team.corpus)["label"]
    missed = int(labels[rows].sum())
    assert (analysis.posts, analysis.waiting) == (10, 2)
    columns = ["posts", "share", "missed", "false_alarms", "example"]
    assert analysis.table.loc["sarcasm", columns].tolist() == [
        10,
        1,
        missed,
        10 - missed,
        "100% fine & $free",
    ]
    assert analysis.table.loc["other", ["posts", "share", "example"]].tolist() == [4, 0.4, ""]
    assert analyse_errors(team.owner, team.corpus, team.other_run).posts == 0

    with pytest.raises(UserError, match="word for word"):
        save_example(team.owner, analysis, "other", rows[0], load_posts(team.corpus)["text"][rows[0]])
    save_example(team.owner, analysis, "other", rows[0], "A day out, told flatly")
    examples = analyse_errors(team.owner, team.corpus).table["example"]
    assert examples[["sarcasm", "other"]].tolist() == ["100% fine & $free", "A day out, told flatly"]


def test_the_heat_map_counts_what_each_run_gets_right(team, rows):
    cells = fixes_by_run(team.owner, analyse_errors(team.owner, team.corpus)).set_index(["category", "run"])
    for run in (team.run, team.other_run):
        posts = load_predictions(team.owner, run)
        for category, own in (("sarcasm", rows), ("other", rows[:4])):
            right = sum(posts["flagged"][row] == posts["label"][row] for row in own)
            assert cells.loc[(category, run.name), ["right", "answered"]].tolist() == [right, len(own)]


def test_the_command_writes_each_format(team, rows, export):
    posts = load_posts(team.corpus).loc[rows]
    table = pd.read_csv(export("toy", "codes.csv"), dtype=str)
    own = table[table["kind"] == "code"]
    assert own["post_id"].tolist() == posts["post_id"].tolist()
    assert own.iloc[0][["categories", "words", "note"]].tolist() == [
        "Sarcasm or irony; Other",
        posts["text"].iloc[0][:3],
        "'=1+1",
    ]
    assert set(table.loc[table["kind"] == "outcome", "status"]) == {"coded once"}
    assert pd.read_excel(export(team.run.name, "codes.xlsx"), engine="openpyxl")["note"].iloc[0] == "=1+1"
    lines = export("toy", "history.jsonl", "--table", "history", "--no-text").read_text().splitlines()
    assert len(lines) == 10 and not {"text", "note", "words", "paraphrase"} & set(json.loads(lines[0]))

    book = codebooks.load_codebook(team.owner, Task.ERRORS)
    codebooks.reword_category(team.owner, book, "other", r"\input{x}", "Two\n\nparagraphs", "", "7")
    latex = export("toy", "errors.tex").read_text()
    assert r"10 (100\%)" in latex and r"100\% fine \& \$free" in latex and "Two paragraphs" in latex
    assert r"\input" not in latex
    for table in ("errors", "codes", "agreement"):
        latex = export("toy", "table.tex", "--table", table).read_text()
        assert r"\end{longtable}" in latex and not any(text in latex for text in posts["text"])
        assert "nan" not in latex.split() and "XeLaTeX" not in latex


def test_the_command_refuses_what_it_cannot_write(export, capsys):
    assert not export("nothing", "codes.csv", status=2).exists()
    assert not export("toy", "codes.csv", status=2).exists()
    assert not export("toy", "errors.tex", status=2).exists()
    assert capsys.readouterr().err.count("Nothing has been coded") == 2
