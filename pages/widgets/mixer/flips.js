// The lists of fixed and broken posts.

const FLIPS_PER_PAGE = 10;

function flipsView(root, data, kind) {
  const [list, none, more] = ["ul", "p.quiet", "button"].map((part) => root.querySelector(`#${kind}-posts > ${part}`));
  let [limit, latest] = [FLIPS_PER_PAGE, null];

  function show(outcome) {
    latest = outcome;
    const flipped = outcome[kind];
    const shown = flipped.slice(0, limit);
    while (list.children.length > shown.length) list.lastChild.remove();
    while (list.children.length < shown.length) {
      const item = list.appendChild(document.createElement("li"));
      item.append(...["b", "p", "small"].map((tag) => Object.assign(document.createElement(tag), { dir: "auto" })));
    }
    shown.forEach((post, row) => showPost(list.children[row], data, post, outcome.lambda));
    none.hidden = flipped.length > 0;
    more.hidden = flipped.length <= limit;
    more.textContent = `Show more (${whole(flipped.length - shown.length)} left)`;
  }

  more.onclick = () => {
    limit += 5 * FLIPS_PER_PAGE;
    show(latest);
  };
  return show;
}
