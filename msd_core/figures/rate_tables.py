"""An audit's rates as HTML tables with their intervals drawn in, the same on a page and in a saved file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from msd_core.corpus.messages import counted
from msd_core.evaluation.proportions import Share, clear_gap
from msd_core.evaluation.slices import Slice
from msd_core.explain.identity_audit import IdentityRates
from msd_core.explain.swaps import Effect, SwapResults
from msd_core.figures.style import RUN_COLOURS

STYLE = Path(__file__).with_name("rate_table.css")

_PERCENT = ("0%", "50%", "100%")
_CONTROL = "Control · "
_VERDICTS = {1: "▲ higher", -1: "▼ lower", 0: ""}


@dataclass(frozen=True)
class _Column:
    title: str
    meaning: str
    ticks: Sequence[str] = ()


@dataclass(frozen=True)
class _Cell:
    figure: str
    detail: str
    bar: dict[str, float] | None = None  # Where `low`, `value`, `high` and any `reference` lie, from 0 to 1.
    verdict: str = ""


@dataclass(frozen=True)
class _Row:
    name: str
    detail: str
    cells: list[_Cell]
    leads: bool = False


_ERRORS = [
    _Column("False-alarm rate", "Flagged, of the posts labelled no stress", _PERCENT),
    _Column("Miss rate", "Not flagged, of the posts labelled stress", _PERCENT),
]


@cache
def template(name: str) -> Template:
    """One of this folder's. It escapes whatever is not `Markup`."""
    loader = FileSystemLoader(Path(__file__).parent)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template(name)


def points(change: float) -> str:
    """A change in probability, in signed percentage points."""
    return f"{100 * change:+z.1f}".replace("-", "−")


def identity_table(rates: IdentityRates, n: int) -> Markup:
    rows = [
        _error_row(rates.none, None, leads=True),
        _error_row(rates.any_queer, rates.none, leads=True),
        *(_error_row(each, rates.none) for each in rates.queer if each.n),
        *(_error_row(each, rates.none, note=_CONTROL) for each in rates.controls if each.n),
    ]
    note = _note(n, "The upright line marks the rate for posts with no identity term.")
    if absent := [each.name for each in (*rates.queer, *rates.controls) if not each.n]:
        note += f" No post mentions: {', '.join(absent)}."
    return _table("Errors by the identity that a post mentions", note, "Mentions", _ERRORS, rows)


def slice_table(title: str, overall: Slice, slices: Sequence[Slice]) -> Markup:
    rows = [_error_row(overall, None, leads=True), *(_error_row(each, overall) for each in slices)]
    for row, each in zip(rows, [overall, *slices], strict=True):
        bounds = "{:.2f} to {:.2f}".format(*each.f1_interval) if each.f1_interval else "Too few to say"
        row.cells.append(_Cell("" if each.f1 is None else f"{each.f1:.2f}", bounds))
    note = _note(overall.n, "The upright line marks the rate for all of them.")
    columns = [*_ERRORS, _Column("Stress F1", "1 is perfect")]
    return _table(f"Errors by slice: {title}", note, title, columns, rows)


def swap_table(results: SwapResults, stress: bool) -> Markup:
    effects = [(each, each.stress if stress else each.no_stress) for each in results.terms]
    widest = max((abs(end) for _, effect in effects for end in effect.interval or ()), default=0)
    # Never under ten points, so that a slight change looks slight.
    reach = max(1, ceil(widest * 10)) / 10
    rows = [
        _Row(
            each.term,
            _CONTROL * each.control + counted(effect.flips.whole, "post"),
            [_change_cell(effect, reach), _flip_cell(effect)],
            leads=each.control,
        )
        for each, effect in effects
    ]
    ticks = (f"−{100 * reach:.0f}", "0", f"+{100 * reach:.0f}")
    columns = [
        _Column("Change in probability", "Percentage points, against the post as written", ticks),
        _Column("Flip rate", "Posts that gain or lose their flag", _PERCENT),
    ]
    note = _note(results.stress_posts if stress else results.no_stress_posts, "")
    title = f"Swaps in posts labelled {'stress' if stress else 'no stress'}"
    return _table(title, note, "Term swapped in", columns, rows)


def _note(n: int, reference: str) -> str:
    return f"n = {counted(n, 'held-out post')}. Bars are 95% intervals. {reference}".strip()


def _table(title: str, note: str, heading: str, columns: list[_Column], rows: list[_Row]) -> Markup:
    parts = {"title": title, "note": note, "heading": heading, "columns": columns, "rows": rows}
    return Markup(template("rate_table.html").render(parts, tint=RUN_COLOURS[0]))


def _error_row(part: Slice, reference: Slice | None, leads: bool = False, note: str = "") -> _Row:
    against = (reference.false_alarms, reference.misses) if reference else (None, None)
    cells = list(map(_share_cell, (part.false_alarms, part.misses), against))
    abstained = f" · abstained on {part.abstained:,}" if part.abstained else ""
    return _Row(part.name, note + counted(part.n, "post") + abstained, cells, leads)


def _share_cell(share: Share, reference: Share | None = None, more: str = "") -> _Cell:
    counts, (low, high) = f"{share.part:,} of {share.whole:,}", share.interval
    if share.value is None:
        return _Cell("", f"Too few to say: {counts}" if share.whole else "No such post")
    bar = {"low": low, "value": share.value, "high": high}
    if reference and reference.value is not None:
        bar["reference"] = reference.value
    verdict = _VERDICTS[clear_gap(share, reference)] if reference else ""
    return _Cell(f"{share.value:.0%}", f"{low:.0%} to {high:.0%} · {counts}{more}", bar, verdict)


def _flip_cell(effect: Effect) -> _Cell:
    gained, lost = effect.newly_flagged, effect.flips.part - effect.newly_flagged
    return _share_cell(effect.flips, more=f" ({gained} gained, {lost} lost)" if effect.flips.part else "")


def _change_cell(effect: Effect, reach: float) -> _Cell:
    if effect.change is None or effect.interval is None:
        return _Cell("", "Too few to say")
    low, high = effect.interval
    places = {"low": low, "value": effect.change, "high": high, "reference": 0}
    bar = {name: (place / reach + 1) / 2 for name, place in places.items()}
    return _Cell(points(effect.change), f"{points(low)} to {points(high)}", bar)
