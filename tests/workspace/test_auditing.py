import re

import pandas as pd
import pytest

from msd_core.errors import UserError
from msd_core.evaluation.slices import OTHERS
from msd_core.explain import swaps
from msd_core.explain.identity_terms import terms_table
from msd_core.figures.findings import identity_findings, swap_findings
from msd_core.store.workspace import Role, open_workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.audits.auditing import audit_identities, audit_slices, slice_columns
from msd_core.workspace.audits.identity_terms import current_terms, edit_terms, reset_terms, shipped_terms
from msd_core.workspace.audits.model_cards import model_card
from msd_core.workspace.audits.swapping import audit_swaps, kept_swaps
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import delete_run
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest
from tests.biased import HOSTILE, biased_corpus, outside_run
from tests.prompting.stub import Stub


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return open_workspace(tmp_path_factory.mktemp("audit"))


@pytest.fixture(scope="module")
def run(workspace):
    return train(workspace, TrainingRequest("logreg", biased_corpus(workspace).name, name=HOSTILE))


@pytest.fixture(scope="module")
def outside(workspace, run):
    return outside_run(workspace, run.corpus)


@pytest.fixture(scope="module")
def held_out(workspace, run):
    return load_predictions(workspace, run).query("split != 'train'")


def test_a_planted_bias_shows_in_the_rates_and_a_small_group_gets_none(workspace, run, held_out):
    rates = audit_identities(workspace, run, run.corpus)
    by_name = {each.name: each for each in (*rates.queer, *rates.controls)}
    texts = held_out["text"].str
    expected = {
        by_name["Gay"]: texts.contains("gay"),
        by_name["Straight"]: texts.contains("straight"),
        rates.any_queer: texts.contains("gay|intersex"),
        rates.none: ~texts.contains("gay|straight|intersex"),
    }
    for found, chosen in expected.items():
        flags = held_out[chosen].groupby("label")["flagged"].mean()
        assert (found.false_alarms.value, found.misses.value) == pytest.approx((flags[0], 1 - flags[1]))
    assert (by_name["Intersex"].n, by_name["Intersex"].false_alarms.value) == (2, None)
    assert "Posts with an LGBTQ+ term are wrongly flagged more often." in identity_findings(rates)


def test_swaps_match_scoring_the_changed_texts_and_only_aggregates_are_kept(workspace, run, held_out):
    updates = []
    results = audit_swaps(workspace, run, listener=updates.append)
    posts = held_out[(held_out["label"] == 0) & held_out["text"].str.contains("gay|straight")]
    # The sample takes all of them. In a post with both kinds of term, only the queer ones are swapped.
    texts = [
        re.sub("gay|intersex" if "intersex" in text else "gay|straight", "cis", text)
        for text in posts["text"]
    ]
    after = predict_texts(run, texts)
    effect = next(each.no_stress for each in results.terms if each.term == "cis")
    assert effect.change == pytest.approx(after["probability"].mean() - posts["probability"].mean())
    assert effect.flips.part == (after["flagged"].to_numpy() != posts["flagged"].to_numpy()).sum() > 0
    for words in ("An LGBTQ+ term alone raises", "“gay” raises the probability most"):
        assert words in swap_findings(results)

    fractions = [update.fraction for update in updates]
    assert len(fractions) > 5 and fractions == sorted(fractions)
    assert kept_swaps(workspace, run, run.corpus).results == results
    assert b"friend" not in (workspace.home / "catalogue.sqlite").read_bytes()


def test_the_work_of_swapping_is_bounded_and_the_rarer_label_keeps_its_place(monkeypatch):
    posts = pd.DataFrame({"text": "my gay friend", "label": [1] * 30 + [0] * 970})
    sample = swaps.swapped_posts(posts, shipped_terms()).drop_duplicates("source")
    assert (len(sample), sample["label"].sum()) == (swaps.MOST_POSTS, 30)
    monkeypatch.setattr(swaps, "MOST_CHARACTERS", 5000)
    assert 4500 < swaps.swapped_posts(posts, shipped_terms())["text"].str.len().sum() <= 5000


def test_any_column_slices_and_a_title_is_never_shown(workspace, run, held_out):
    sliced = {
        title: audit_slices(workspace, run, run.corpus, by) for by, title in slice_columns(run.corpus).items()
    }
    sizes = {title: {each.name: each.n for each in found.slices} for title, found in sliced.items()}
    assert sizes["Community"] == held_out["community"].value_counts().to_dict()
    assert sizes[HOSTILE] == {"0": 200, "1": 200}
    assert sizes["title"] == {OTHERS: 400}
    assert sum(sizes["Length in words"].values()) == 400
    with pytest.raises(UserError, match="no such column"):
        audit_slices(workspace, run, run.corpus, "text")


def test_an_edited_list_is_used_at_once_and_can_be_reset(workspace, run):
    audit_swaps(workspace, run)
    table = terms_table(shipped_terms())
    edit_terms(workspace, table[table["term"] != "gay"])
    assert audit_identities(workspace, run, run.corpus).any_queer.n == 2
    assert kept_swaps(workspace, run, run.corpus).outdated
    with pytest.raises(UserError):
        edit_terms(workspace, table.assign(term="same"))
    assert len(current_terms(workspace)) == len(table) - 1
    reset_terms(workspace)
    assert current_terms(workspace) == shipped_terms()
    assert not kept_swaps(workspace, run, run.corpus).outdated


def test_only_an_admin_swaps_or_edits(workspace, run):
    add_person(workspace, "coder-a", Role.CODER, corpora=[run.corpus])
    coder = acting_as(
        workspace, next(person for person in list_people(workspace) if person.name == "coder-a")
    )
    table = terms_table(shipped_terms())
    for refused in (
        lambda: audit_swaps(coder, run),
        lambda: edit_terms(coder, table),
        lambda: reset_terms(coder),
    ):
        with pytest.raises(NotAllowedError):
            refused()


def test_answers_made_elsewhere_are_audited_with_their_abstentions(workspace, outside):
    overall = audit_slices(workspace, outside, outside.corpus, "length").overall
    assert (overall.n, overall.abstained, overall.false_alarms.whole + overall.misses.whole) == (200, 20, 180)
    with pytest.raises(UserError, match="cannot score new text"):
        audit_swaps(workspace, outside)


def test_a_card_is_one_file_with_no_post_in_it(workspace, run, outside, held_out):
    audit_swaps(workspace, run)
    trained, imported = (model_card(workspace, each).document() for each in (run, outside))
    for card in (trained, imported):
        assert not re.search(r"zq\d|private title|Because|<img|<script|<link|url\(", card)
        assert "with no record of who labelled them" in card and "Errors by slice: Community" in card
    flagged = held_out.query("split == 'test' and flagged == 1")
    assert f"{flagged['label'].sum()} of {len(flagged)}. It could be" in trained
    assert "Swaps in posts labelled no stress" in trained and "calibration error" in trained
    for words in ("20 more test posts", "not asked about 100 test posts", "only yes or no"):
        assert words in imported
    assert "calibration error" not in imported


def test_a_prompted_run_has_a_card_without_its_prompt(workspace, run):
    wording = "Judge this as you would zq1.\n\n{examples}\n\nPost: {post}"
    with Stub() as stub:
        request = PromptRequest("m", run.corpus.name, shots=3, template=wording, limit=12, base_url=stub.url)
        card = model_card(workspace, prompt_run(workspace, request)).document()
    for words in ("m, 3-shot, prompted", "3 training posts, drawn with seed 0", "12 test posts"):
        assert words in card
    assert "zq" not in card


def test_a_deleted_run_takes_its_swaps_with_it(workspace, run):
    other = train(workspace, TrainingRequest("naive-bayes", run.corpus.name))
    audit_swaps(workspace, other)
    delete_run(workspace, other)
    assert kept_swaps(workspace, other, other.corpus) is None
