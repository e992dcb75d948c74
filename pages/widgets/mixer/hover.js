// Shows the post under the pointer, and opens it on a click.

function nearestPost({ pText, pGraph }, { x, y, em }, pointerX, pointerY) {
  let [nearest, least] = [null, em ** 2];
  for (let post = 0; post < pText.length; post++) {
    const distance = (x(pText[post]) - pointerX) ** 2 + (y(pGraph[post]) - pointerY) ** 2;
    if (distance < least) [nearest, least] = [post, distance];
  }
  return nearest;
}

function hoverView(root, data, frame, explain) {
  const { x, y, em, width, height } = frame;
  const [area, tip] = [root.querySelector("#scatter"), root.querySelector("#tip")];
  const spotlight = draw(root.querySelector("#plane"), "circle", { class: "spotlight", r: 0 });
  let [post, lambda] = [null, 0];

  function show() {
    tip.hidden = post === null;
    area.style.cursor = tip.hidden ? "" : "pointer";
    place(spotlight, { r: tip.hidden ? 0 : 0.7 * em });
    if (tip.hidden) return;
    const [cx, cy] = [x(data.posts.pText[post]), y(data.posts.pGraph[post])];
    place(spotlight, { cx, cy });
    showPost(tip, data, post, lambda);
    tip.style.right = `${width - cx + em}px`;
    tip.style.top = `${Math.max(0, Math.min(cy - em, height - tip.offsetHeight))}px`;
  }

  area.onpointermove = (event) => {
    const { left, top } = area.getBoundingClientRect();
    post = nearestPost(data.posts, frame, event.clientX - left, event.clientY - top);
    show();
  };
  // A finger cannot hover, so its first touch of a post only shows it.
  area.onpointerdown = (event) => {
    const shown = post;
    area.onpointermove(event);
    area.onclick = () => post !== null && post === shown && explain(post);
  };
  area.onmouseleave = () => {
    post = null;
    show();
  };
  return (outcome) => {
    lambda = outcome.lambda;
    show();
  };
}
