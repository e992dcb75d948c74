// Draws the HTML that markup.py has escaped, and keeps what the reader does until the server has it.
const POLL_MS = 700, RESEND_MS = 3000, TYPING_MS = 500, PATIENCE_MS = 10000;
const SAVED = ["agrees", "follow", "note"];

// On the window, so that requests outlive this component when the list is redrawn or left.
const shared = (window.msdCards ??= listen({ requests: [], number: 0, typing: new Map(), turn: 0 }));

function listen(state) {
    const unsaved = () => {
        for (const { save } of state.typing.values()) save();
        return state.list?.isConnected && state.requests.some(request => SAVED.includes(request.kind));
    };
    addEventListener("beforeunload", event => unsaved() && event.preventDefault());
    // Streamlit drops what is still on its way when the page changes, so a link waits for the save.
    const hold = event => {
        const link = event.target.closest?.("a[href]");
        if (!link || !event.isTrusted || opensElsewhere(event) || !unsaved()) return;
        event.preventDefault();
        event.stopPropagation();
        const until = Date.now() + PATIENCE_MS;
        const retry = () => (unsaved() && Date.now() < until ? setTimeout(retry, 30) : link.click());
        retry();
    };
    addEventListener("click", hold, true);
    return state;
}

const opensElsewhere = event => event.ctrlKey || event.metaKey || event.shiftKey;

function ask(element, kind, value) {
    const { reading, card } = element.msd;
    // From the clock, so that numbers still rise if the page is reloaded into the same session.
    const number = (shared.number = Math.max(shared.number + 1, Date.now()));
    shared.requests.push({ number, reading, row: card.row, flagged: card.flagged, kind, value });
    if (SAVED.includes(kind)) say(element, "Saving…");
    showState(element);
    shared.send();
}

function say(element, words) {
    const status = element.querySelector(".msd-saved");
    if (status) status.textContent = words;
}

const isAbout = (element, request) => request.reading === element.msd.reading && request.row === element.msd.card.row;

function stateOf(element) {
    const state = { ...element.msd.card };
    for (const request of shared.requests) if (isAbout(element, request)) state[request.kind] = request.value;
    return state;
}

const button = (element, action) => element.querySelector(`[data-do="${action}"]`);

function showState(element) {
    const state = stateOf(element), note = element.querySelector("textarea");
    const pressed = { agree: state.agrees === true, disagree: state.agrees === false, follow: state.follow };
    for (const [action, on] of Object.entries(pressed)) button(element, action)?.setAttribute("aria-pressed", on);
    if (!note) return;
    if (note !== document.activeElement && !shared.typing.has(note)) note.value = state.note;
    button(element, "note").textContent = state.note ? "Your note" : "Note";
}

function unfold(element, action, open) {
    const panel = element.querySelector(`.msd-${action}`);
    panel.hidden = !(open ?? panel.hidden);
    button(element, action).setAttribute("aria-expanded", !panel.hidden);
    return !panel.hidden;
}

function act(element, action, event) {
    const state = stateOf(element);
    if (action === "agree" || action === "disagree") {
        const agrees = action === "agree";
        ask(element, "agrees", state.agrees === agrees ? null : agrees);
        if (!agrees && state.agrees !== false) unfold(element, "note", true);
    } else if (action === "follow") {
        ask(element, "follow", !state.follow);
    } else if (action === "note") {
        if (unfold(element, "note")) element.querySelector("textarea").focus();
    } else if (action === "similar") {
        if (!unfold(element, "similar") || element.msd.card.parts.similar) return;
        element.querySelector(".msd-similar").textContent = "Looking for similar posts…";
        ask(element, "similar", true);
    } else if (action === "explain" && !opensElsewhere(event)) {
        // Through the server, which keeps the filters and the page for the way back.
        event.preventDefault();
        ask(element, "explain", true);
    }
}

function watchNote(element, note) {
    const save = () => {
        if (!shared.typing.has(note)) return;
        clearTimeout(shared.typing.get(note).timer);
        shared.typing.delete(note);
        ask(element, "note", note.value);
    };
    note.oninput = () => {
        clearTimeout(shared.typing.get(note)?.timer);
        shared.typing.set(note, { save, timer: setTimeout(save, TYPING_MS) });
        say(element, "Saving…");
    };
    note.onblur = save;
}

function step(element, event) {
    const next = { ArrowDown: element.nextElementSibling, ArrowUp: element.previousElementSibling }[event.key];
    if (!next || !(event.target === element || event.target.dataset.do)) return;
    event.preventDefault();
    (button(next, event.target.dataset.do) ?? next).focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
}

function build(card, data) {
    const template = document.createElement("template");
    template.innerHTML = card.html;
    const element = template.content.firstElementChild, note = element.querySelector("textarea");
    element.msd = { parts: {} };
    element.onclick = event => {
        const action = event.target.closest("[data-do]")?.dataset.do;
        if (action) act(element, action, event);
    };
    element.onkeydown = event => step(element, event);
    if (note) watchNote(element, note);
    if (note && card.note && !data.blurred) unfold(element, "note", true);
    return element;
}

function fill(element, parts) {
    for (const [name, html] of Object.entries(parts)) {
        if (element.msd.parts[name] === html) continue;
        const part = element.querySelector(`[data-part="${name}"]`);
        part.innerHTML = element.msd.parts[name] = html;
        // A long post scrolls within its card: let the keyboard do so, and start at its sentence.
        for (const text of element.querySelectorAll(".msd-text"))
            if (text.scrollHeight > text.clientHeight + 1) text.tabIndex = 0;
        const sentence = name === "text" && part.querySelector(".msd-sentence");
        if (sentence && !part.scrollTop && !part.matches(":hover, :focus") && sentence.offsetTop > part.clientHeight - 40)
            part.scrollTop = sentence.offsetTop - 60;
    }
}

function draw(list, data) {
    const drawn = [...list.children];
    const elements = data.cards.map(card => {
        const same = ({ msd }) => msd.reading === data.reading && msd.card.row === card.row && msd.card.html === card.html;
        const element = drawn.find(same) ?? build(card, data);
        Object.assign(element.msd, { reading: data.reading, card });
        return element;
    });
    if (elements.length !== drawn.length || elements.some((element, place) => element !== drawn[place]))
        list.replaceChildren(...elements);
    for (const element of elements) fill(element, element.msd.card.parts);
    return elements;
}

export default ({ data, parentElement, setStateValue }) => {
    const list = (shared.list = parentElement.querySelector(".msd-cards"));
    shared.send = () => setStateValue("outbox", { requests: shared.requests, sent: Date.now() });
    const done = shared.requests.filter(request => request.number <= data.acknowledged);
    shared.requests = shared.requests.filter(request => request.number > data.acknowledged);

    const elements = draw(list, data);
    for (const element of elements) {
        const saved = requests => requests.filter(request => isAbout(element, request) && SAVED.includes(request.kind));
        const refusal = saved(done).map(request => data.refused[request.number]).find(Boolean);
        const unsaved = saved(shared.requests).length || shared.typing.has(element.querySelector("textarea"));
        if (refusal) say(element, `Not saved. ${refusal}`);
        else if (saved(done).length && !unsaved) say(element, "Saved");
        showState(element);
    }
    if (data.turn !== shared.turn && (shared.turn = data.turn) && elements.length) {
        const opened = elements.find(element => element.msd.card.row === data.turnedTo);
        (opened ?? elements[0]).focus({ preventScroll: true });
        if (opened) opened.scrollIntoView({ block: "center" });
        else list.closest('[data-testid="stMain"]').scrollTo(0, 0);
    }

    // Each answer changes `data.heard` and so comes back here. A busy server is therefore asked less often.
    let timer;
    const poll = wait => {
        timer = shared.timer = setTimeout(() => {
            if (!list.isConnected) return;
            // A poll that crossed the change of page would call the server back to this one.
            const leaving = shared.requests.some(({ kind, number }) => kind === "explain" && Date.now() - number < PATIENCE_MS);
            if (!leaving && (data.waiting || shared.requests.length)) shared.send();
            poll(RESEND_MS);
        }, wait);
    };
    clearTimeout(shared.timer);
    poll(POLL_MS);
    return () => clearTimeout(timer);
};
