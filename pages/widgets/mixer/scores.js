// The metrics, the confusion matrix and the count of flips.

function scoresView(root, { posts, threshold, split, fictional }) {
  const find = (id) => root.querySelector(`#${id}`);
  root.classList.toggle("thousands", posts.labels.length >= 1000);
  const textAlone = judge(posts, 0, threshold);
  for (const sample of root.querySelectorAll(".sample")) sample.textContent = `n = ${whole(posts.labels.length)} ${split} posts`;
  // The page's own note is out of sight in full screen.
  if (fictional) root.querySelector(".sample").append(", fictional");

  return (outcome) => {
    for (const metric of ["f1", "precision", "recall"]) {
      showNumber(find(metric), outcome[metric]);
      find(`${metric}-change`).textContent = signed(outcome[metric] - textAlone[metric]);
    }
    for (const row of [["tp", "fn"], ["fp", "tn"]]) {
      for (const cell of row) {
        showNumber(find(cell), outcome[cell], whole);
        find(cell).parentElement.style.setProperty("--share", outcome[cell] / (outcome[row[0]] + outcome[row[1]]) || 0);
      }
    }
    for (const kind of ["fixed", "broken"]) showNumber(find(kind), outcome[kind].length, whole);
  };
}
