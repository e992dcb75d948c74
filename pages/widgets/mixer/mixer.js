// The entry point. A view draws what is fixed, and returns the function that updates it for a new λ.

// Where each run's slider stands. It is kept here, in the browser alone, so that no rerun can move it.
const lambdas = new Map();
const observers = new WeakMap();

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".mixer");
  let views = [];

  const lambda = () => lambdas.get(data.run) ?? data.lambda;
  const explain = (post) => setTriggerValue("explain", { post: data.posts.rows[post], lambda: lambda() });

  function update() {
    const outcome = judge(data.posts, lambda(), data.threshold);
    for (const view of views) view(outcome);
  }

  function moveTo(value) {
    lambdas.set(data.run, value);
    update();
  }

  for (const [name, colour] of Object.entries(data.colours)) root.style.setProperty(`--${name}`, colour);
  root.querySelector("#test-mark").hidden = data.split !== "test";
  root.querySelector("#retrained-key").hidden = !data.retrained.length;
  root.querySelector("#opened-key").hidden = data.opened === null;
  root.querySelector("#choice").textContent = data.choice;
  const present = root.querySelector("#present");
  present.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
  root.onfullscreenchange = () => (present.textContent = document.fullscreenElement ? "Leave full screen" : "Full screen");

  const panels = [
    sliderView(root, data, moveTo),
    scoresView(root, data),
    typedView(root, data, (post) => setStateValue("typed", post)),
    ...["fixed", "broken"].map((kind) => flipsView(root, data, kind, explain)),
  ];
  // The charts are drawn in pixels. An observer also fires when it starts, which gives the first drawing.
  const observer = new ResizeObserver(() => {
    views = [...panels, curveView(root, data), scatterView(root, data, explain)];
    update();
  });
  views = panels;
  update();
  observers.get(root)?.disconnect();
  observers.set(root, observer);
  for (const plot of root.querySelectorAll(".plot")) observer.observe(plot);
  return () => observer.disconnect();
}
