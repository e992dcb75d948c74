"""Mounts the mixer, and scores the post that is typed into it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from msd_core.errors import UserError
from msd_core.evaluation.decision import PAPER_LAMBDA
from msd_core.figures import style
from msd_core.schema import CANNOT_JUDGE, LABEL, OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import check_text
from msd_core.workspace.graphs.mixing import Branches
from msd_core.workspace.modelling.scoring import predict_texts
from pages.widgets.blurring import is_blurred
from pages.widgets.carrying import chosen_post
from pages.widgets.wording import why_no_answer

_FOLDER = Path(__file__).parent
_KEY = "mixer"
# Every post travels to the browser, so a very long one is cut.
_LONGEST_TEXT = 1500
# In a larger split, a post that never flips travels without its text.
_MOST_TEXTS = 1000
_COLOURS = {
    "stress": style.STRESS,
    "no-stress": style.NO_STRESS,
    "text": style.TEXT_BRANCH,
    "graph": style.GRAPH_BRANCH,
    "fixed": style.FIXED,
    "broken": style.BROKEN,
}

_mount = st.components.v2.component(
    "mixer",
    html=(_FOLDER / "mixer.html").read_text(encoding="utf-8"),
    css=(_FOLDER / "mixer.css").read_text(encoding="utf-8"),
    # An inline component is one module, which can import no other. So the scripts are joined, in one scope.
    js="\n".join(script.read_text(encoding="utf-8") for script in sorted(_FOLDER.glob("*.js"))),
)


def show_mixer(
    workspace: Workspace,
    run: Run,
    split: str,
    branches: Branches,
    choice: str,
    retrained: Sequence[tuple[float, float, float | None]] = (),
) -> None:
    """`choice` says how the run came by its λ. `retrained` holds (λ, mean F1, standard deviation)."""
    posts, texts = branches.posts, branches.posts["text"]
    if len(posts) > _MOST_TEXTS:
        texts = texts.where(branches.flipping, "")
    opened = chosen_post(run.corpus.id)
    evidence = {"corpus": str(run.corpus.id), "run": str(run.id), "view": "graph"}
    data = {
        "run": run.folder.name,
        "split": split,
        "fictional": run.corpus.fictional,
        "blurred": is_blurred(),
        "lambda": run.facts.rule.lambda_,
        "threshold": run.facts.rule.threshold,
        "marks": _marks(run),
        "choice": choice,
        "curve": [(lambda_, None if pd.isna(f1) else f1) for lambda_, f1 in branches.curve.items()],
        "retrained": list(retrained),
        "colours": _COLOURS,
        "typed": _typed(workspace, run),
        "evidence": evidence,
        "opened": posts.index.get_loc(opened) if opened in posts.index else None,
        "posts": {
            "rows": posts.index.tolist(),
            "ids": posts["post_id"].tolist(),
            "texts": texts.mask(texts.str.len() > _LONGEST_TEXT, texts.str[:_LONGEST_TEXT] + "…").tolist(),
            "labels": posts[LABEL].tolist(),
            "modelLabelled": (posts["label_source"] == "machine").tolist(),
            "pText": posts["p_text"].tolist(),
            "pGraph": posts["p_graph"].tolist(),
        },
    }
    mixer = _mount(key=_KEY, data=data, on_typed_change=lambda: None, on_explain_change=lambda: None)
    if asked := mixer.get("explain"):
        ids = {"post": str(int(asked["post"])), "lambda": f"{float(asked['lambda']):g}"}
        st.switch_page("pages/explain.py", query_params=evidence | ids)


def _marks(run: Run) -> list[dict[str, Any]]:
    """The paper's λ and the run's own, lowest first. They are one mark where they are the same."""
    own = run.facts.rule.lambda_ or 0.0
    chooser = "Validation" if run.blueprint and run.blueprint.recipe.decision.choose else "The recipe"
    names = {PAPER_LAMBDA: "The paper's λ", own: f"{chooser}'s choice"}
    if own == PAPER_LAMBDA:
        names[own] = f"Paper's and {chooser.lower()}'s λ"
    return [{"name": name, "lambda": lambda_} for lambda_, name in sorted(names.items())]


def _typed(workspace: Workspace, run: Run) -> dict[str, Any] | None:
    """The answer to the last typed post. It is kept for this session only, so that a rerun scores nothing."""
    typed = st.session_state.get(_KEY, {}).get("typed")
    if not typed:
        return None
    asked = (run.folder, typed["request"])
    if st.session_state.get("mixer_asked") != asked:
        st.session_state.update(mixer_answer=_score(workspace, run, typed["text"]), mixer_asked=asked)
    return {"request": typed["request"], **st.session_state["mixer_answer"]}


def _score(workspace: Workspace, run: Run, text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    try:
        check_text(workspace, text)
        post = predict_texts(run, [text]).iloc[0]
    except UserError as error:
        return {"note": str(error)}
    if post["status"] != OK:
        what = "judged" if post["status"].startswith(CANNOT_JUDGE) else "scored"
        return {"note": f"This post cannot be {what}. {why_no_answer(post['status'])}."}
    return {
        "scores": {"pText": float(post["p_text"]), "pGraph": float(post["p_graph"])},
        "note": "The run trained on this post." if post["trained_on"] else "",
    }
