// The same operations, in the same order, as msd_core/evaluation/{decision,metrics}.py, so the results are equal to the bit.

function mix(pText, pGraph, lambda) {
  return lambda * pGraph + (1 - lambda) * pText;
}

function flag(probability, threshold) {
  return probability >= threshold;
}

/** The confusion counts and metrics at `lambda`, and the indices of the posts that flip against λ = 0. */
function judge({ labels, pText, pGraph }, lambda, threshold) {
  const counts = [0, 0, 0, 0];
  const fixed = [];
  const broken = [];
  for (let post = 0; post < labels.length; post++) {
    const flagged = flag(mix(pText[post], pGraph[post], lambda), threshold);
    counts[2 * labels[post] + Number(flagged)]++;
    if (flagged !== flag(pText[post], threshold)) (Number(flagged) === labels[post] ? fixed : broken).push(post);
  }
  const [tn, fp, fn, tp] = counts;
  const rates = { precision: tp / (tp + fp), recall: tp / (tp + fn), f1: (2 * tp) / (2 * tp + fp + fn) };
  return { lambda, tn, fp, fn, tp, ...rates, fixed, broken };
}

/** In the unit square of (p_text, p_graph): the corners of the flagged side, and the ends of its boundary. */
function flaggedSide(lambda, threshold) {
  const square = [[0, 0], [1, 0], [1, 1], [0, 1]];
  const corners = [];
  const ends = [];
  square.forEach((from, index) => {
    const to = square[(index + 1) % 4];
    const [start, end] = [from, to].map((corner) => mix(...corner, lambda));
    if (flag(start, threshold)) corners.push(from);
    if (flag(start, threshold) !== flag(end, threshold)) {
      const along = (threshold - start) / (end - start);
      const crossing = from.map((value, axis) => value + along * (to[axis] - value));
      corners.push(crossing);
      ends.push(crossing);
    }
  });
  return { corners, ends };
}
