"""Progress for the page's waits."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from msd_core.errors import UserError
from msd_core.models.progress import Listener, Update


@contextmanager
def working() -> Iterator[Listener]:
    """Shows nothing for what is known already."""
    place = st.empty()
    with place.container():
        bar = st.empty()

        def listen(update: Update) -> None:
            bar.progress(min(update.fraction, 1.0), update.stage)

        try:
            with st.spinner("Working. A run's first post takes longer, while its model loads."):
                yield listen
        except UserError:
            place.empty()
            raise
    place.empty()
