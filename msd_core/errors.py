"""The one error that users are meant to read, and how any other is reported."""

import traceback


class UserError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy, and quotes no post."""


def without_message(error: BaseException) -> str:
    """Where an error was raised and its type, but not its message, in which libraries quote values."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    name = type(error).__name__
    return f"Traceback (most recent call last):\n{frames}{name} (message withheld: it may quote a post)"


def reason_for(error: Exception) -> str:
    """What users may read of an error."""
    return (
        str(error) if isinstance(error, UserError) else f"It stopped on an unexpected {type(error).__name__}."
    )
