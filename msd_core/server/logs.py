"""Keeps posts out of the server's log."""

import logging
import traceback
from typing import Any


def withhold_exception_messages() -> None:
    """Log where an exception was raised and its type, but not its message, in which libraries quote values.

    Streamlit's loggers each have a handler of their own, so only the record factory sees every record.
    """
    make_record = logging.getLogRecordFactory()

    def make_private_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and (error := record.exc_info[1]):
            frames = "".join(traceback.format_tb(error.__traceback__))
            record.exc_info = None
            record.exc_text = (
                f"Traceback (most recent call last):\n{frames}"
                f"{type(error).__name__} (message withheld: it may quote a post)"
            )
        return record

    logging.setLogRecordFactory(make_private_record)
