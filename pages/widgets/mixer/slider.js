// The slider, its readout, and the marks that jump to a named λ.

function sliderView(root, { marks }, moveTo) {
  const slider = root.querySelector("#slider");
  slider.oninput = () => moveTo(slider.valueAsNumber);

  const buttons = marks.map(({ lambda, name }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${name}: ${lambda}` });
    button.classList.toggle("before", lambda > 0.7);
    button.style.left = `${100 * lambda}%`;
    button.onclick = () => moveTo(lambda);
    return button;
  });
  root.querySelector("#marks").replaceChildren(...buttons);

  return ({ lambda, f1 }) => {
    const graphShare = Math.round(100 * lambda);
    slider.value = lambda;
    slider.ariaValueText = `${decimal(lambda, 2)}, F1 ${decimal(f1)}`;
    showNumber(root.querySelector("#lambda"), lambda, (value) => decimal(value, 2));
    root.querySelector("#shares").textContent = `${100 - graphShare}% text + ${graphShare}% graph`;
  };
}
