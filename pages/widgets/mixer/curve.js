// F1 against λ, with a marker that follows the slider.

/** Round ticks around `values`. They span at least 0.1, so that a change of one post does not look like a cliff. */
function f1Ticks(values) {
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = Math.max(0.01, (0.1 - (most - least)) / 2);
  const [low, high] = [Math.max(0, least - margin), Math.min(1, most + margin)];
  const step = [0.02, 0.05, 0.1, 0.2].find((candidate) => (high - low) / candidate <= 6);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function curveView(root, { curve, retrained, marks }) {
  const svg = root.querySelector("#curve");
  const defined = curve.filter(([, f1]) => f1 !== null);
  const extremes = retrained.flatMap(([, mean, spread]) => [mean - (spread ?? 0), mean + (spread ?? 0)]);
  const ticks = f1Ticks([...defined.map(([, f1]) => f1), ...extremes]);
  const { x, y, em, left, right, top, bottom } = drawAxes(svg, unitAxis("λ, the graph's share"), { title: "Stress-class F1", ticks, digits: 2 });

  for (const { lambda } of marks) draw(svg, "line", { class: "guide", x1: x(lambda), x2: x(lambda), y1: top, y2: bottom });
  marks.forEach(({ lambda, name }, row) => {
    const side = lambda > 0.5 ? -1 : 1;
    const at = { x: x(lambda) + side * 0.35 * em, y: bottom - (0.4 + 1.1 * row) * em };
    draw(svg, "text", { ...at, class: "note", "text-anchor": side > 0 ? "start" : "end" }, name);
  });
  draw(svg, "polyline", { class: "remixed", points: defined.map(([lambda, f1]) => [x(lambda), y(f1)]).join(" ") });
  for (const [lambda, mean, spread] of retrained) {
    const point = draw(svg, "g", { class: "retrained" });
    draw(point, "title", {}, `Retrained at λ = ${lambda}: F1 ${decimal(mean)}${spread === null ? "" : ` ± ${decimal(spread)}`}`);
    if (spread !== null) draw(point, "line", { x1: x(lambda), x2: x(lambda), y1: y(mean - spread), y2: y(mean + spread) });
    draw(point, "rect", { x: x(lambda) - 0.28 * em, y: y(mean) - 0.28 * em, width: 0.56 * em, height: 0.56 * em });
  }

  const marker = draw(svg, "circle", { class: "marker", r: 0.48 * em });
  const callout = draw(svg, "text", { class: "callout", "text-anchor": "middle" });
  return ({ lambda, f1 }) => {
    const height = Number.isNaN(f1) ? bottom : y(f1);
    place(marker, { cx: x(lambda), cy: height });
    place(callout, { x: Math.min(Math.max(x(lambda), left + 1.3 * em), right - em), y: height - 0.85 * em });
    callout.textContent = decimal(f1);
  };
}
