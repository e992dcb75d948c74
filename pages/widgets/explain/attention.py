"""Attention: a heat map, and bertviz's head and model views."""

import numpy as np
import streamlit as st

from msd_core.explain.attention import Attention
from msd_core.figures.bertviz_views import View, bertviz_page, passage_length
from msd_core.figures.explanation import attention_figure
from msd_core.store.records import Run
from msd_core.workspace.explaining.explanations import attention_for
from msd_core.workspace.explaining.subjects import Subject
from pages.widgets.explain.choosing import words_allowed
from pages.widgets.explain.waiting import working
from pages.widgets.explain.why import CHART

_VIEWS = {"Heat map": None, "Head view": View.HEAD, "Model view": View.MODEL}
_HINTS = {
    View.HEAD: "Point at a word to see its lines. Each colour is a head: double-click one to keep it alone.",
    View.MODEL: "Each cell is a head of a layer. Click one to see its words.",
}
_WORDS_AT_FIRST = 40
_ALL = 0


def show_attention(run: Run, subject: Subject) -> None:
    st.caption(
        "Attention is not an explanation: it shows where the model looks, not what decides its answer."
    )
    question = hash((run.folder, subject.text))
    window_key = f"attention_window_{question}"
    attention = _attention(run, subject, (question, st.session_state.get(window_key, 0)))
    if attention is None:
        st.info("This run has no attention to show. Choose a language model's run.", icon=":material/info:")
        return
    if not words_allowed("attention"):
        return
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = _VIEWS[st.segmented_control("View", list(_VIEWS), default="Heat map", required=True)]
        if attention.windows > 1:
            parts = attention.windows
            st.selectbox(
                "Part", range(parts), format_func=lambda at: f"{at + 1} of {parts}", key=window_key, width=130
            )
        marks = st.toggle(
            "Full stops, commas and boundary tokens", help="Models park spare attention on these."
        )
    units = attention.units(words_only=not marks and bool(attention.is_word.any()))
    if view is None:
        _show_heat_map(attention, units)
    else:
        _show_bertviz(view, attention, units)
    if attention.divided:
        st.caption("Each part is read alone here, to fit in memory. The run itself reads longer stretches.")
    elif attention.windows > 1:
        st.caption("The model reads this post in parts, and no attention passes between them.")


def _attention(run: Run, subject: Subject, question: tuple[int, int]) -> Attention | None:
    """The latest is kept, for this visitor alone."""
    if st.session_state.get("attention", (None,))[0] != question:
        with working():
            st.session_state["attention"] = question, attention_for(run, subject, question[1])
    return st.session_state["attention"][1]


def _show_heat_map(attention: Attention, units: np.ndarray) -> None:
    layers, heads = attention.weights.shape[:2]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        rollout = st.toggle("Rollout", help="Follows attention from the input up through the layers.")
        layer = _number("Layer", layers, "All layers", disabled=False)
        head = _number("Head", heads, "All heads", disabled=rollout)
        first, last = 1, len(units)
        if last > _WORDS_AT_FIRST:
            first, last = st.slider("Words", 1, last, (1, _WORDS_AT_FIRST))
    if rollout:
        matrix, title = (
            attention.rollout[(layer or layers) - 1],
            f"Attention rollout, up to layer {layer or layers}",
        )
    else:
        matrix = attention.matrix(layer - 1 if layer else None, head - 1 if head else None)
        title = f"Attention: {f'layer {layer}' if layer else 'mean of layers'}, "
        title += f"head {head}" if head else "mean of heads"
    shown = units[first - 1 : last]
    figure = attention_figure(matrix[np.ix_(shown, shown)], _labels(attention, shown), first, title, _dark())
    st.plotly_chart(figure, config=CHART, key="attention_map")


def _show_bertviz(view: View, attention: Attention, units: np.ndarray) -> None:
    length, first = passage_length(view, *attention.weights.shape[:2]), 1
    if len(units) > length:
        first = st.slider(f"First of the {length} words shown", 1, len(units) - length + 1)
    shown = units[first - 1 : first - 1 + length]
    st.caption(
        f"Words {first:,} to {first + len(shown) - 1:,} of {len(units):,}, drawn by bertviz. A line's "
        f"strength is its share of a word's attention among these words. {_HINTS[view]}"
    )
    page = bertviz_page(
        view, attention.weights[:, :, shown[:, None], shown], _labels(attention, shown), _dark()
    )
    st.iframe(page, alt=f"The attention's {view} view")


def _number(label: str, count: int, every: str, disabled: bool) -> int:
    """From 1, or `_ALL`."""
    return st.selectbox(
        label,
        range(count + 1),
        format_func=lambda number: every if number == _ALL else str(number),
        disabled=disabled,
        key=f"attention_{label}_{count}",
        width=170,
    )


def _labels(attention: Attention, units: np.ndarray) -> list[str]:
    return [attention.labels[unit] for unit in units]


def _dark() -> bool:
    return st.context.theme.type == "dark"
