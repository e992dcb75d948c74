"""Numbers and codes, in words."""

SKIP_REASONS = {
    "empty": "It has no text",
    "deleted": "It was deleted or removed",
    "spreadsheet_error": "A spreadsheet replaced it with an error",
    "too_long": "It is too long",
    "duplicate": "It repeats another row's id and text",
    "copy_of_test_post": "Its text is in your test set",
}


def duration(seconds: float) -> str:
    """As roughly as an estimate deserves."""
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"


def percent(share: float) -> str:
    """Never rounded to a certainty."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
