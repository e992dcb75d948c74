"""Where a run came from and what follows from that, in a model card's plain words."""

from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.corpus.provenance import HUMAN, MACHINE
from msd_core.figures.model_card import Section
from msd_core.models.catalogue import blueprint_title
from msd_core.models.prompted.prompt import Prompt
from msd_core.schema import FACTORS, LABEL, SPLITS, VALIDATION
from msd_core.store.records import ImportedFacts, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import COLLAPSED, NO_POSTS
from msd_core.workspace.modelling.comparing import newest_version

_FEW_POSTS = 200
_FICTIONAL = "Its posts are fictional: model-written and model-labelled. Results say nothing of real posts."
_SOURCES = {HUMAN: "labelled by people", MACHINE: "model-labelled"}


def summary(run: Run) -> str:
    corpus = f"the corpus “{run.corpus.name}”"
    if run.corpus.stand_in:
        origin = f"{run.title}, trained elsewhere and imported"
    elif run.blueprint:
        origin = f"{run.title}, trained on {corpus}"
    else:
        origin = f"{run.title}, {'prompted about' if run.prompt else 'imported for'} posts of {corpus}"
    return (
        f"{origin} on {run.created:%d %b %Y}. It flags posts that it takes to show minority stress, or "
        "whatever else that corpus's labels mark. It is for research: a flag is neither a diagnosis nor a "
        "risk assessment."
    )


def warnings(run: Run) -> tuple[str, ...]:
    return (_FICTIONAL,) * run.corpus.fictional + (COLLAPSED,) * run.facts.collapsed


def data_section(workspace: Workspace, run: Run) -> Section:
    corpus, posts = run.corpus, load_posts(run.corpus)[[LABEL, "label_source", "split", "community"]]
    labelled, newest = posts[posts[LABEL].notna()], newest_version(workspace, corpus)
    newer = f" Version {newest} has newer labels, which this card does not use." * (newest > corpus.number)
    facts = {"Corpus": f"{corpus.name}, version {corpus.number}: {counted(len(posts), 'post')}.{newer}"}
    if corpus.stand_in:
        facts["Corpus"] = f"It is not in this workspace. {NO_POSTS}"
    if communities := posts["community"].nunique():
        facts["Communities"] = f"{communities:,}"
    for split in SPLITS:
        if len(part := labelled[labelled["split"] == split]):
            facts[f"{split.capitalize()} split"] = (
                f"{counted(len(part), 'post')}, {part[LABEL].mean():.0%} labelled stress. {_sources(part)}"
            )
    facts["Redaction"] = (
        "Posts were redacted on import." if corpus.report.redacted else "Posts were not redacted."
    )
    return Section("Its data, and who labelled them", facts=tuple(facts.items()))


def limits_section(run: Run, held_out: pd.DataFrame) -> Section:
    limits = [
        "It reads one post's words. It knows nothing else of the writer, and a post that it does not flag is "
        "no sign that they are well.",
        "Its rates were measured on this corpus. They may not hold for other communities, platforms, years "
        "or languages, and where stress is rarer, more of its flags will be wrong.",
        "The labels are judgements, and some will be mistaken. Every rate here is agreement with them.",
        "Do not use it to infer anyone's identity, or to decide about a person without reading their words.",
    ]
    if len(held_out) < _FEW_POSTS:
        limits.append(f"Its rates are rough: it was checked on {counted(len(held_out), 'held-out post')}.")
    if (held_out["label_source"] == MACHINE).any():
        limits.append("It was checked against a model's labels, and the two may share their mistakes.")
    if run.blueprint and run.blueprint.backbone and run.blueprint.recipe.encoder.long_posts == "cut":
        limits.append(
            f"Its text branch reads only a post's first {run.blueprint.recipe.encoder.window} tokens."
        )
    if not run.has_probabilities:
        limits.append("It says only yes or no, so a sure answer looks the same as a guess.")
    elif held_out.loc[(held_out["split"] == VALIDATION) & held_out["flagged"].notna(), LABEL].nunique() < 2:
        limits.append(
            "It scored no validation posts of both labels, so its probabilities are not calibrated."
        )
    if not run.blueprint:
        limits.append(
            "If these posts are public, the model behind it may have seen them, which would flatter it."
        )
    if run.prompt:
        limits.append("Another wording of its prompt, or other examples, can change its answers.")
    if not run.can_score:
        limits.append("Only its answers are kept here, so it cannot score a new post.")
    return Section("Limits", points=tuple(limits))


def model_section(run: Run) -> Section:
    facts, rule = {"Model": run.title}, run.facts.rule
    if blueprint := run.blueprint:
        if blueprint.backbone:
            facts["Backbone"] = _without_folders(blueprint.backbone)
        facts["Training"] = f"The {_without_folders(blueprint.recipe.name)} recipe, seed {blueprint.seed}."
        if blueprint.teacher:
            teacher = blueprint_title(blueprint.teacher.blueprint)
            facts["Distillation"] = (
                f"That backbone learnt from a trained {teacher}, which still answers for the posts that it "
                f"is least sure of: {run.passed_on:.0%} of the validation posts."
            )
        if factors := [FACTORS[factor] for factor in run.targets[1:]]:
            facts["Factors"] = ", ".join(factors)
    elif run.prompt:
        facts |= _prompting(run.prompt)
    elif isinstance(run.facts, ImportedFacts):
        unused = len(run.facts.unmatched) + len(run.facts.conflicts)
        facts["Source"] = (
            f"{counted(run.facts.matched, 'answer')} from {run.facts.file}, with {counted(unused, 'row')} "
            "left out. Which model gave them, and how it was asked, is not recorded."
        )
    if run.has_probabilities:
        mixed = (
            "" if rule.lambda_ is None else f" The graph has a weight (λ) of {rule.lambda_:g} in that score."
        )
        facts["Decision"] = f"A post is flagged from a raw score of {rule.threshold:.3g}.{mixed}"
    facts["Corpus fingerprint"] = run.facts.corpus_fingerprint
    facts["Software"] = ", ".join(f"{name} {version}" for name, version in run.facts.libraries.items())
    return Section("How it was made", facts=tuple(facts.items()))


def _sources(posts: pd.DataFrame) -> str:
    counts = posts["label_source"].map(_SOURCES).fillna("with no record of who labelled them").value_counts()
    if len(counts) == 1:
        return f"All {counts.index[0]}."
    return ", ".join(f"{count:,} {source}" for source, count in counts.items()) + "."


def _prompting(prompt: Prompt) -> dict[str, str]:
    """The prompt's wording is left out, since someone may have pasted a post into it."""
    drawn = "the most similar to each post" if prompt.nearest else f"drawn with seed {prompt.seed}"
    return {
        "Asked": f"At {urlsplit(prompt.base_url).hostname}." if prompt.base_url else "On the local machine.",
        "Examples shown": f"{counted(prompt.shots, 'training post')}, {drawn}." if prompt.shots else "None.",
    }


def _without_folders(source: str) -> str:
    """A path can name its owner."""
    return Path(source).name if Path(source).is_absolute() else source
