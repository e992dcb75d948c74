"""Every run's model card: its data and labels, how well it does and for whom, and its limits."""

from functools import lru_cache

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.proportions import FEWEST, share_of
from msd_core.evaluation.reliability import reliability
from msd_core.figures.findings import ABOUT_SWAPS, identity_findings, swap_findings
from msd_core.figures.model_card import ModelCard, Section
from msd_core.figures.rate_tables import identity_table, slice_table, swap_table
from msd_core.schema import FACTORS, LABEL, TEST
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.audits.auditing import LENGTH, audit_identities, audit_slices, held_out, slice_columns
from msd_core.workspace.audits.run_origins import (
    data_section,
    limits_section,
    model_section,
    summary,
    warnings,
)
from msd_core.workspace.audits.swapping import kept_swaps, swap_obstacle
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.trends.grouping import COMMUNITY


def model_card(workspace: Workspace, run: Run) -> ModelCard:
    """By the labels of the version that the run was made on. It holds counts and rates, and no post."""
    posts = held_out(workspace, run, run.corpus)
    audits = (
        [_identities(workspace, run, len(posts)), _swaps(workspace, run), _slices(workspace, run)]
        if len(posts) and not run.corpus.stand_in
        else []
    )
    sections = (
        _quality(workspace, run),
        data_section(workspace, run),
        *audits,
        limits_section(run, posts),
        model_section(run),
    )
    return ModelCard(run.name, summary(run), warnings(run), sections)


@lru_cache(maxsize=16)
def _quality(workspace: Workspace, run: Run) -> Section:
    title, posts = "How well it does", held_out(workspace, run, run.corpus)
    test = posts[posts["split"] == TEST]
    if test.empty:
        return Section(title, points=("It has answered no labelled test post, so this is not known.",))
    evaluation, answered = evaluate(workspace, run), test[test["flagged"].notna()]
    flagged, stress = answered["flagged"] == 1, answered[LABEL] == 1
    tiles = (
        _tile("flagged posts are labelled stress", stress, answered[flagged]),
        _tile("posts labelled stress are missed", ~flagged, answered[stress]),
        _tile("posts labelled no stress are flagged", flagged, answered[~stress]),
    )
    bounds = evaluation.intervals["f1"]
    facts = {
        "Measured on": f"{counted(len(answered), 'test post')}, {stress.sum():,} of them labelled stress.",
        "Stress class": _figures(evaluation.metrics)
        + (" F1's 95% interval is {:.2f} to {:.2f}.".format(*bounds) if bounds else ""),
    }
    if evaluation.strict:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in evaluation.abstentions.items())
        facts["Abstentions"] = (
            f"It gave no yes or no for {counted(evaluation.abstained, 'more test post')} ({kinds}). "
            f"With those as errors: {_figures(evaluation.strict)}"
        )
    if evaluation.not_scored:
        facts["Not covered"] = f"It was not asked about {counted(evaluation.not_scored, 'test post')}."
    if found := reliability(answered[LABEL], answered["probability"], answered["group"]):
        facts["Its probabilities"] = (
            f"On average {100 * found.calibration_error:.1f} percentage points from the share of posts that "
            f"are labelled stress (calibration error {found.calibration_error:.3f}, Brier score "
            f"{found.brier:.3f})."
        )
    for factor, metrics in evaluation.factors.items():
        present = metrics.confusion.tp + metrics.confusion.fn
        figures = _figures(metrics) if present >= FEWEST else "Too few to say."
        facts[FACTORS[factor]] = f"{figures} Labelled in {counted(present, 'test post')}."
    return Section(title, tiles=tiles, facts=tuple(facts.items()))


def _tile(words: str, hits: pd.Series, among: pd.DataFrame) -> tuple[str, str, str]:
    share = share_of(hits.loc[among.index], among["group"])
    counts, (low, high) = f"{share.part:,} of {share.whole:,}", share.interval
    if share.value is None:
        return counts, words, "Too few to give a rate"
    return (
        f"{100 * share.value:.0f} in 100",
        words,
        f"{counts}. It could be {100 * low:.0f} to {100 * high:.0f} in 100.",
    )


def _figures(metrics: Metrics) -> str:
    values = (metrics.precision, metrics.recall, metrics.f1)
    written = ("undefined" if value is None else f"{value:.2f}" for value in values)
    return "Precision {}, recall {}, F1 {}.".format(*written)


def _identities(workspace: Workspace, run: Run, n: int) -> Section:
    rates = audit_identities(workspace, run, run.corpus)
    return Section(
        "Does it detect stress, or only identity?",
        lead="From here on, the figures use all held-out posts: those of the validation and test splits.",
        blocks=(identity_findings(rates), identity_table(rates, n)),
    )


def _swaps(workspace: Workspace, run: Run) -> Section:
    title = "When only the identity term changes"
    if (kept := kept_swaps(workspace, run, run.corpus)) is None:
        waiting = "Identity terms have not been swapped for this run. The Audit page says how to do that."
        return Section(title, lead=swap_obstacle(workspace, run, run.corpus) or waiting)
    earlier = ", with an earlier term list" if kept.outdated else ""
    return Section(
        title,
        lead=f"{ABOUT_SWAPS} Run on {kept.created:%d %b %Y}{earlier}.",
        blocks=(swap_findings(kept.results), swap_table(kept.results, stress=False)),
    )


def _slices(workspace: Workspace, run: Run) -> Section:
    """Other columns stay on the Audit page: a card travels, and their values may be sensitive."""
    columns = [by for by in (COMMUNITY, LENGTH) if by in slice_columns(run.corpus)]
    found = [audit_slices(workspace, run, run.corpus, by) for by in columns]
    tables = tuple(slice_table(each.title, each.overall, each.slices) for each in found)
    return Section("Where it does better and worse", blocks=tables)
