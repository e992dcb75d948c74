"""The real app.py and settings around a small page that gives the server's own tests something to guard."""

import shutil
import sys

from msd_core.locations import APP_FOLDER
from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.demo import start_demo
from msd_core.workspace.background.starting import cancel_job, list_jobs
from tests.browser.dashboard import SERVE, Dashboard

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


def without_demo_runs(home):
    """Cancel the demo's jobs before a server can start them: each would take seconds of the processor."""
    workspace = open_workspace(home)
    start_demo(workspace)
    for job in list_jobs(workspace):
        cancel_job(workspace, job.id)
    return home


def idle_dashboard(folder, command=SERVE):
    """A server that starts no job, on the workspace "home" in `folder`."""
    return Dashboard(without_demo_runs(folder / "home"), without_models(folder), command)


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
    return Dashboard(without_demo_runs(folder / "home"), without_models(folder), command, cwd=folder)
