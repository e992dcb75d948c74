"""Wait for a moment at which redrawing the page disturbs nobody."""

import streamlit as st

_SCRIPT = """
const PAUSE_MS = 2000;
let lastTouch = -PAUSE_MS, pressed = false;
for (const name of ["keydown", "input", "pointerup", "drop"])
    addEventListener(name, () => { lastTouch = performance.now() }, true);
for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel"])
    addEventListener(name, event => { pressed = event.buttons > 0 }, true);

const timers = new WeakMap();

export default ({ data, parentElement, setTriggerValue }) => {
    const stop = () => clearInterval(timers.get(parentElement));
    const check = () => {
        const choosing = document.querySelector('[role="combobox"][aria-expanded="true"]');
        if (pressed || choosing || performance.now() - lastTouch < PAUSE_MS) return;
        stop();
        setTriggerValue("idle", true);
    };
    stop();
    if (data.asking) timers.set(parentElement, setInterval(check, 150));
    return stop;
};
"""

_watcher = st.components.v2.component("idle_watcher", js=_SCRIPT)


def is_idle(asking: bool) -> bool:
    """While `asking`, rerun the fragment and answer True once nobody is typing, dragging or choosing.

    Call it before there is anything to ask, too: it knows only of what happens while it is on the page.
    """
    asked = st.session_state["idle_asked"] = st.session_state.get("idle_asked", 0) + 1 if asking else 0
    # The count changes the data at every poll, so an answer that was lost is given again.
    return bool(_watcher(key="idle_watcher", data={"asking": asked}, on_idle_change=lambda: None).idle)
