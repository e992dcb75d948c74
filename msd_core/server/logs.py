"""Keeps posts out of the server's log."""

import logging
from typing import Any

from msd_core.errors import without_message


def withhold_exception_messages() -> None:
    """Log exceptions without their messages.

    Streamlit's loggers each have a handler of their own, so only the record factory sees every record.
    """
    make_record = logging.getLogRecordFactory()

    def make_private_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and (error := record.exc_info[1]):
            record.exc_info, record.exc_text = None, without_message(error)
        return record

    logging.setLogRecordFactory(make_private_record)
