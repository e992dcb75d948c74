// The lists of fixed and broken posts.

const FLIPS_PER_PAGE = 10;

function flipsView(root, data, kind, explain) {
  const [list, none, more] = ["ul", "p.quiet", "button"].map((part) => root.querySelector(`#${kind}-posts > ${part}`));
  let [limit, latest] = [FLIPS_PER_PAGE, null];
  // By post, since an item of the list holds another post once the slider moves.
  const revealed = new Set();

  function show(outcome) {
    latest = outcome;
    const flipped = outcome[kind];
    const shown = flipped.slice(0, limit);
    while (list.children.length > shown.length) list.lastChild.remove();
    while (list.children.length < shown.length) {
      const item = list.appendChild(document.createElement("li"));
      item.append(...["b", "p", "small"].map((tag) => Object.assign(document.createElement(tag), { dir: "auto" })));
      item.append(Object.assign(document.createElement("a"), { textContent: "Why? See the graph's evidence" }));
      item.append(Object.assign(document.createElement("button"), { textContent: "Show text" }));
    }
    shown.forEach((post, place) => {
      const [item, reveal] = [list.children[place], list.children[place].lastChild];
      showPost(item, data, post, outcome.lambda, revealed.has(post));
      linkEvidence(item.querySelector("a"), post, outcome.lambda);
      reveal.hidden = !data.blurred || revealed.has(post);
      reveal.onclick = item.querySelector("p").onclick = () => {
        revealed.add(post);
        show(latest);
      };
    });
    none.hidden = flipped.length > 0;
    more.hidden = flipped.length <= limit;
    more.textContent = `Show more (${whole(flipped.length - shown.length)} left)`;
  }

  function linkEvidence(link, post, lambda) {
    link.href = `explain?${new URLSearchParams({ ...data.evidence, post: data.posts.rows[post], lambda })}`;
    // A plain click stays in this session. With a key held, the browser opens the address as it would.
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      explain(post);
    };
  }

  root.querySelector(`#to-${kind}`).onclick = () => list.parentElement.scrollIntoView({ behavior: "smooth", block: "end" });
  more.onclick = () => {
    limit += 5 * FLIPS_PER_PAGE;
    show(latest);
  };
  return show;
}
