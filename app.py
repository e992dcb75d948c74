"""The dashboard's entry point, for `msd` and for `streamlit run app.py`."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

import streamlit as st
from starlette.middleware import Middleware
from threadpoolctl import threadpool_limits

from msd_core.errors import UserError
from msd_core.locations import ASSETS
from msd_core.server.access import Access
from msd_core.server.addresses import is_public_demo, remember_url
from msd_core.server.gate import AccessGate
from msd_core.server.headers import SecurityHeaders
from msd_core.server.link import opened_in_browser, own_url, print_link
from msd_core.server.logs import withhold_exception_messages
from msd_core.store.workspace import open_workspace
from msd_core.workspace.background.demo import start_demo
from msd_core.workspace.warming import warm_up
from pages.widgets.carrying import carrying
from pages.widgets.links import link_to
from pages.widgets.navigation import pages_for, script_of
from pages.widgets.reruns import as_whole_page
from pages.widgets.sidebar import show_sidebar
from pages.widgets.visitor import current_workspace
from pages.widgets.warming import give_way

ICON = ASSETS / "icon.svg"
SIDEBAR_WIDTH = 240

workspace = open_workspace()
access = Access(workspace)
address = st.get_option("server.address") or "0.0.0.0"


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    st.logo(ICON, size="large")
    st.html(ASSETS / "contrast.css")
    page = st.navigation(pages_for(current_workspace()), expanded=True)
    st.set_page_config(page_title=f"{page.title} · Minority stress dashboard")
    show_sidebar()
    give_way()
    if page.visibility == "hidden":
        st.title(page.title)
        st.info("Your access does not include this page.", icon=":material/lock:")
        link_to("home", "Go to Home")
    else:
        with carrying(script_of(page)):
            page.run()


def show_error(error: Exception) -> bool:
    """Stand in for Streamlit's error box. Only a UserError's message is known to quote no post."""
    st.error("This page could not be shown.", icon=":material/error:")
    if isinstance(error, UserError):
        st.text(str(error))
    else:
        st.text(f"It stopped on an unexpected {type(error).__name__}. The dashboard's terminal shows where.")
    # A developer who asks Streamlit for the details gets its box as well.
    return st.get_option("client.showErrorDetails") == "none"


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    start_demo(workspace)
    warm_up(workspace, is_public_demo())
    url = own_url(
        address,
        st.get_option("server.port"),
        base_path=st.get_option("server.baseUrlPath"),
        tls=bool(st.get_option("server.sslCertFile")),
    )
    # A full disk must not keep the dashboard from opening.
    with suppress(UserError):
        remember_url(workspace, url)
    link = print_link(url, access.token, address)
    with nullcontext() if st.get_option("server.headless") else opened_in_browser(link):
        yield


withhold_exception_messages()
# Threads that spin while they wait for each other take far longer whenever a job or another tab has a core.
threadpool_limits(1, "blas")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Below this level Uvicorn logs each WebSocket's URL, query included.
logging.getLogger("uvicorn.error").setLevel(logging.WARNING)

app = st.App(
    main,
    middleware=[
        Middleware(SecurityHeaders),
        Middleware(AccessGate, access=access, address=address, widen=as_whole_page),
    ],
    lifespan=lifespan,
    on_script_error=show_error,
)
