// Shows the post under the pointer.

function nearestPost({ pText, pGraph }, { x, y, em }, pointerX, pointerY) {
  let [nearest, least] = [null, em ** 2];
  for (let post = 0; post < pText.length; post++) {
    const distance = (x(pText[post]) - pointerX) ** 2 + (y(pGraph[post]) - pointerY) ** 2;
    if (distance < least) [nearest, least] = [post, distance];
  }
  return nearest;
}

function hoverView(root, data, frame) {
  const { x, y, em, width, height } = frame;
  const [area, tip] = [root.querySelector("#scatter"), root.querySelector("#tip")];
  const spotlight = draw(root.querySelector("#plane"), "circle", { class: "spotlight", r: 0 });
  let [post, lambda] = [null, 0];

  function show() {
    tip.hidden = post === null;
    place(spotlight, { r: tip.hidden ? 0 : 0.7 * em });
    if (tip.hidden) return;
    const [cx, cy] = [x(data.posts.pText[post]), y(data.posts.pGraph[post])];
    place(spotlight, { cx, cy });
    showPost(tip, data, post, lambda);
    tip.style.right = `${width - cx + em}px`;
    tip.style.top = `${Math.max(0, Math.min(cy - em, height - tip.offsetHeight))}px`;
  }

  area.onpointermove = area.onpointerdown = (event) => {
    const { left, top } = area.getBoundingClientRect();
    post = nearestPost(data.posts, frame, event.clientX - left, event.clientY - top);
    show();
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
