// A post of the user's own. The server scores its two branches once; the mix then follows the slider.

function typedView(root, { typed, threshold }, send) {
  const [form, box, status, result] = ["", "-text", "-status", "-result"].map((part) => root.querySelector(`#typed${part}`));

  // `request` differs each time, so that sending the same text again is answered too.
  form.onsubmit = (event) => {
    event.preventDefault();
    form.dataset.awaited = Date.now();
    status.textContent = box.value.trim() ? "Scoring… The first post also loads the model." : "";
    result.hidden = true;
    send({ text: box.value, request: form.dataset.awaited });
  };
  box.onkeydown = (event) => {
    // Streamlit's shortcuts cannot see into a shadow root, and would take these keys for their own.
    event.stopPropagation();
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  };

  if (!form.dataset.awaited || form.dataset.awaited === typed?.request) {
    status.textContent = typed?.note ?? "";
    result.hidden = !typed?.scores;
  }
  if (!typed?.scores) return () => {};

  const { pText, pGraph } = typed.scores;
  showNumber(root.querySelector("#typed-p-text"), pText);
  showNumber(root.querySelector("#typed-p-graph"), pGraph);
  return ({ lambda }) => {
    const mixed = mix(pText, pGraph, lambda);
    showNumber(root.querySelector("#typed-mix"), mixed);
    const badge = root.querySelector("#verdict");
    badge.textContent = verdict(flag(mixed, threshold));
    badge.classList.toggle("flagged", flag(mixed, threshold));
  };
}
