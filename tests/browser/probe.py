"""The real app.py and settings around a small page that gives the server's own tests something to guard."""

import shutil
import sys
from contextlib import contextmanager

from msd_core.locations import APP_FOLDER
from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.starting import cancel_job, list_jobs
from msd_core.workspace.contents.runs import delete_run, list_runs
from tests.browser.dashboard import Dashboard

POST = "I have told nobody at work"

_PAGE = f"""
import plotly.graph_objects as go
import streamlit as st

post = {POST!r}

def fail():
    try:
        float(post)
    except ValueError as error:
        raise KeyError(post) from error

@st.fragment
def fragment():
    if st.button("Fail in a fragment"):
        fail()

st.title("Probe")
st.text(f"corpus={{st.query_params.get('corpus')}}")
st.download_button("Download", post, "posts.txt")
if upload := st.file_uploader("Upload"):
    st.text(f"Received {{upload.size}} bytes")
st.dataframe({{"text": [post]}})
st.plotly_chart(go.Figure(go.Scatter(x=[0, 1], y=[0, 1])))
script = "export default c => {{ c.parentElement.querySelector('p').textContent = c.data }}"
st.components.v2.component("probe", html="<p></p>", js=script)(data="Component ran")
if st.button("Show an outside image"):
    st.markdown("![](http://outside.invalid/pixel.png)")
if st.button("Fail in the page"):
    fail()
st.button("Fail in a callback", on_click=fail)
fragment()
"""


def without_models(folder):
    """Settings under which no backbone is found, so that a new workspace's demo trains none."""
    return {"HF_HUB_CACHE": str(folder / "no-models")}


@contextmanager
def idle_dashboard(folder):
    """A server on a new workspace that has no run and no job."""
    with Dashboard(folder / "home", env=without_models(folder)) as dashboard:
        workspace = open_workspace(dashboard.home)
        for job in list_jobs(workspace):
            cancel_job(workspace, job.id)
        for run in list_runs(workspace):
            delete_run(workspace, run)
        yield dashboard


def probe_dashboard(folder):
    """A plain `streamlit run app.py` from another working folder, with every page replaced by the probe."""
    app = folder / "app"
    for name in (".streamlit", "pages"):
        shutil.copytree(APP_FOLDER / name, app / name)
    shutil.copy(APP_FOLDER / "app.py", app)
    for page in (app / "pages").glob("[!_]*.py"):
        page.write_text(_PAGE, encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        app / "app.py",
        "--server.port=0",
        "--server.headless=true",
    ]
    return Dashboard(folder / "home", env=without_models(folder), command=command, cwd=folder)
