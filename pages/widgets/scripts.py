"""Run a few lines of our own JavaScript in the page."""

import streamlit as st


def run_script(name: str, script: str) -> None:
    """It takes no room, and runs again only when `script` changes. It must hold no text of users'."""
    with st.container(key=f"msd_script_{name}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
