"""A run's errors as icon arrays, in HTML: a hundred posts, of which so many are right."""

from pathlib import Path

from msd_core.evaluation.bands import Band
from msd_core.evaluation.proportions import Share
from msd_core.evaluation.trust import Estimate, Outcomes
from msd_core.figures.style import BROKEN, FIXED, NEUTRAL

ICON_STYLES = Path(__file__).with_name("icons.css")


def in_hundred(share: float) -> int:
    """Never rounded to none or to all."""
    return int(share * 100) if share in (0, 1) else min(max(round(share * 100), 1), 99)


def trust_arrays(outcomes: Outcomes, prevalence: float | None) -> str:
    """Styled by `ICON_STYLES`. With no `prevalence`, stress is as common as in the test posts."""
    return _row(_flags(outcomes, prevalence) + _misses(outcomes))


def call_array(band: Band, flagged: bool, stress: Share) -> str:
    """How a post's call has fared: `stress` counts the test posts with that call. Styled by `ICON_STYLES`."""
    call = f"“{band.lower()}”"
    if stress.value is None:
        few = f"Too few test posts were called {call} ({stress.whole:,}) to say how often that is right."
        return _row(f'<p class="msd-array">{few}</p>')
    showing = in_hundred(stress.value)
    kinds = [(showing, "minority stress"), (100 - showing, "no minority stress")]
    return _row(
        _array(
            f"This post is called {call}. Of 100 such posts, about {showing} "
            f"{'shows' if showing == 1 else 'show'} minority stress",
            dict(zip(("dot", "cross"), kinds if flagged else kinds[::-1], strict=True)),
            f"{_range(Estimate(stress.value, *stress.interval))}. In the test posts, {stress.part:,} of "
            f"{stress.whole:,} did. The crosses go against the model's answer for this post.",
        )
    )


def _row(arrays: str) -> str:
    colours = f"--right:{FIXED};--wrong:{BROKEN};--neither:{NEUTRAL}"
    return f'<div class="msd-arrays" style="{colours}">{arrays}</div>'


def _flags(outcomes: Outcomes, prevalence: float | None) -> str:
    estimate, flags = outcomes.right_share(prevalence), outcomes.found + outcomes.false_alarms
    if estimate is None:
        why = "The test posts are not of both kinds" if flags else "No test post is flagged"
        return f'<p class="msd-array">{why}, so how many flags are right is unknown.</p>'
    right = in_hundred(estimate.value)
    common = in_hundred(outcomes.stress / outcomes.posts if prevalence is None else prevalence)
    return _array(
        f"Of 100 flagged posts, about {right} {'is' if right == 1 else 'are'} right",
        {"dot": (right, "minority stress"), "cross": (100 - right, "false alarms")},
        f"{_range(estimate)}, where {common} in 100 posts show minority stress. "
        f"In the test posts, {outcomes.found:,} of {flags:,} flags were right.",
    )


def _misses(outcomes: Outcomes) -> str:
    estimate = outcomes.missed_share
    if estimate is None:
        return '<p class="msd-array">No test post shows stress, so how many are missed is unknown.</p>'
    missed = in_hundred(estimate.value)
    unanswered = min(in_hundred(outcomes.stress_unanswered / outcomes.stress), 100 - missed)
    kinds = {"dot": (100 - missed - unanswered, "found"), "cross": (missed, "missed")}
    silent = f" and {outcomes.stress_unanswered:,} got no answer" if outcomes.stress_unanswered else ""
    # In the heading too, or a run that refuses the hard posts would seem to miss none.
    also = f" and {unanswered} {'gets' if unanswered == 1 else 'get'} no answer" if silent else ""
    return _array(
        f"Of 100 posts with minority stress, about {missed} {'is' if missed == 1 else 'are'} missed{also}",
        kinds | ({"box": (unanswered, "no answer")} if silent else {}),
        f"{_range(estimate)}. In the test posts, {outcomes.missed:,} of {outcomes.stress:,} "
        f"were missed{silent}.",
    )


def _range(estimate: Estimate) -> str:
    return f"It could be {in_hundred(estimate.low)} to {in_hundred(estimate.high)}"


def _array(title: str, kinds: dict[str, tuple[int, str]], detail: str) -> str:
    icons = "".join(f'<i class="msd-icon {shape}"></i>' * count for shape, (count, _) in kinds.items())
    legend = "".join(
        f'<li><i class="msd-icon {shape}"></i>{count} {words}</li>' for shape, (count, words) in kinds.items()
    )
    return (
        f'<figure class="msd-array"><div class="msd-icons" aria-hidden="true">{icons}</div>'
        f"<figcaption><strong>{title}</strong><ul>{legend}</ul><small>{detail}</small></figcaption></figure>"
    )
