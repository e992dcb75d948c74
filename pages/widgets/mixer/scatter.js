// p_text against p_graph. The posts stay still, and the decision boundary turns about (threshold, threshold).

function scatterView(root, data, explain) {
  const { threshold, typed } = data;
  const svg = root.querySelector("#plane");
  const frame = drawAxes(svg, unitAxis("Text branch: probability of stress"), unitAxis("Graph branch: probability of stress"));
  const { x, y, em, right, top } = frame;
  const pixels = (corners) => corners.map(([pText, pGraph]) => [x(pText), y(pGraph)]).join(" ");

  const side = draw(svg, "polygon", { class: "flagged-side" });
  draw(svg, "line", { class: "guide", x1: x(threshold), x2: x(threshold), y1: y(0), y2: y(1) });
  draw(svg, "text", { class: "note", x: x(threshold) + 0.3 * em, y: y(0) - 0.4 * em }, "λ = 0");
  const boundary = draw(svg, "polyline", { class: "boundary" });
  // Above the plot, since confident posts pile up in its corner.
  draw(svg, "text", { class: "callout", x: right, y: top - 0.55 * em, "text-anchor": "end" }, `Flagged: mix ≥ ${threshold}`);
  if (typed?.scores) {
    const { pText, pGraph } = typed.scores;
    const point = draw(svg, "g", { id: "typed-point", transform: `translate(${x(pText)} ${y(pGraph)})` });
    draw(point, "path", { class: "typed-point", d: `M0 ${-0.7 * em}L${0.7 * em} 0L0 ${0.7 * em}L${-0.7 * em} 0Z` });
    const [offset, anchor] = pText > 0.5 ? [-em, "end"] : [em, "start"];
    draw(point, "text", { class: "callout", x: offset, y: (pGraph > 0.9 ? 0.9 : 0.35) * em, "text-anchor": anchor }, "Your post");
  }
  if (data.opened !== null) {
    const [cx, cy] = [x(data.posts.pText[data.opened]), y(data.posts.pGraph[data.opened])];
    draw(svg, "circle", { id: "opened-point", class: "spotlight", cx, cy, r: 0.75 * em });
  }
  const layers = [paintPoints(root, data, frame), hoverView(root, data, frame, explain)];

  return (outcome) => {
    const { corners, ends } = flaggedSide(outcome.lambda, threshold);
    place(side, { points: pixels(corners) });
    place(boundary, { points: pixels(ends) });
    for (const update of layers) update(outcome);
  };
}
