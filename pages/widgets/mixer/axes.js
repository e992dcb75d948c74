// The frame that both charts are drawn in.

function place(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function draw(parent, tag, attributes, text = "") {
  const element = place(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Clear `svg` and draw axes, each given as {title, ticks, digits}. Returns the scales and the font size. */
function drawAxes(svg, across, up) {
  const em = parseFloat(getComputedStyle(svg).fontSize);
  const { width, height } = svg.getBoundingClientRect();
  const [left, right, top, bottom] = [3.6 * em, width - 0.7 * em, 0.9 * em, height - 3 * em];
  const scale = ({ ticks }, from, to) => (value) => from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
  const [x, y] = [scale(across, left, right), scale(up, bottom, top)];

  svg.replaceChildren();
  for (const tick of across.ticks) {
    draw(svg, "line", { class: "gridline", x1: x(tick), x2: x(tick), y1: top, y2: bottom });
    draw(svg, "text", { x: x(tick), y: bottom + 1.35 * em, "text-anchor": "middle" }, decimal(tick, across.digits));
  }
  for (const tick of up.ticks) {
    draw(svg, "line", { class: "gridline", x1: left, x2: right, y1: y(tick), y2: y(tick) });
    draw(svg, "text", { x: left - 0.6 * em, y: y(tick) + 0.3 * em, "text-anchor": "end" }, decimal(tick, up.digits));
  }
  const title = { class: "axis-title", "text-anchor": "middle" };
  draw(svg, "text", { ...title, x: (left + right) / 2, y: height - 0.45 * em }, across.title);
  draw(svg, "text", { ...title, transform: `translate(${0.7 * em} ${(top + bottom) / 2}) rotate(-90)` }, up.title);
  return { x, y, em, width, height, left, right, top, bottom };
}

function unitAxis(title) {
  return { title, ticks: [0, 0.2, 0.4, 0.6, 0.8, 1], digits: 1 };
}
