// The scatter's points. They go on canvases, since thousands of SVG elements would stall a drag.

function sizedContext(canvas, width, height) {
  canvas.width = Math.ceil(width * devicePixelRatio);
  canvas.height = Math.ceil(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** A function that stamps one symbol, which `paint` draws once in a square from −1 to 1. */
function stamp(radius, paint) {
  const symbol = document.createElement("canvas");
  const context = sizedContext(symbol, 2 * radius, 2 * radius);
  context.transform(radius, 0, 0, radius, radius, radius);
  paint(context);
  // On whole pixels and at its own size, a symbol is copied and not resampled.
  const size = symbol.width / devicePixelRatio;
  const corner = (centre) => Math.round((centre - radius) * devicePixelRatio) / devicePixelRatio;
  return (target, x, y) => target.drawImage(symbol, corner(x), corner(y), size, size);
}

function filled(colour, outline) {
  return (context) => {
    context.fillStyle = colour;
    context.fill(new Path2D(outline));
  };
}

const DISC = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0";
const TRIANGLE = "M0-1L1 .8H-1Z";

function sign(colour, strokes) {
  return (context) => {
    filled(colour, DISC)(context);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 0.28, lineCap: "round", lineJoin: "round" });
    context.stroke(new Path2D(strokes));
  };
}

/** Paint every post once. Returns a function that repaints only the signs on the posts that flip. */
function paintPoints(root, { posts, colours }, { x, y, em, width, height }) {
  const { labels, pText, pGraph } = posts;
  const crowding = Math.min(1, (300 / labels.length) ** 0.28);
  const points = sizedContext(root.querySelector("#points"), width, height);
  const symbols = [
    stamp(0.25 * em * crowding, filled(colours["no-stress"], DISC)),
    stamp(0.34 * em * crowding, filled(colours.stress, TRIANGLE)),
  ];
  points.globalAlpha = 0.4 + 0.4 * crowding;
  labels.forEach((label, post) => symbols[label](points, x(pText[post]), y(pGraph[post])));

  const signs = sizedContext(root.querySelector("#flip-signs"), width, height);
  const radius = 0.5 * em * Math.max(crowding, 0.45);
  const tick = stamp(radius, sign(colours.fixed, "M-.45 .05L-.12 .4L.48-.35"));
  const cross = stamp(radius, sign(colours.broken, "M-.38-.38L.38 .38M.38-.38L-.38 .38"));
  // A crowd gets one sign to a cell. More would only cover each other, and slow the drag.
  const cell = Math.max(1, 3 * radius * (1 - crowding));
  return ({ fixed, broken }) => {
    const taken = new Set();
    signs.clearRect(0, 0, width, height);
    // In the order of the posts, so that neither kind is favoured.
    for (let f = 0, b = 0; f < fixed.length || b < broken.length; ) {
      const isFixed = (fixed[f] ?? Infinity) < (broken[b] ?? Infinity);
      const post = isFixed ? fixed[f++] : broken[b++];
      const [across, down] = [x(pText[post]), y(pGraph[post])];
      const spot = Math.floor(across / cell) * Math.ceil(height) + Math.floor(down / cell);
      if (!taken.has(spot)) (isFixed ? tick : cross)(signs, across, down);
      taken.add(spot);
    }
  };
}
