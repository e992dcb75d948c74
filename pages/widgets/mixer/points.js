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
  return (target, x, y) => target.drawImage(symbol, x - radius, y - radius, 2 * radius, 2 * radius);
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
  const tick = stamp(0.5 * em * crowding, sign(colours.fixed, "M-.45 .05L-.12 .4L.48-.35"));
  const cross = stamp(0.5 * em * crowding, sign(colours.broken, "M-.38-.38L.38 .38M.38-.38L-.38 .38"));
  return ({ fixed, broken }) => {
    signs.clearRect(0, 0, width, height);
    // In the order of the posts, so that in a crowd neither kind hides the other.
    for (let f = 0, b = 0; f < fixed.length || b < broken.length; ) {
      const [symbol, post] = (fixed[f] ?? Infinity) < (broken[b] ?? Infinity) ? [tick, fixed[f++]] : [cross, broken[b++]];
      symbol(signs, x(pText[post]), y(pGraph[post]));
    }
  };
}
