// Draws a session. Whatever people or models wrote is set as text, never as markup.

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function made(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

// A live region reads out every write, changed or not.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function drawStatus(root, session) {
  const { moves, stalled } = session.outbox;
  const saved = root.querySelector("#saved");
  saved.dataset.state = stalled ? "stalled" : moves.length ? "saving" : "saved";
  const waiting = `${session.data.problem || "No answer from the dashboard."} ${counted(moves.length, "action")} kept in this tab: leave it open`;
  write(saved, stalled ? waiting : moves.length ? "Saving…" : "All saved");
}

function draw(root, session, text) {
  const { data, pause, refusals } = session;
  const part = (selector) => root.querySelector(selector);
  const card = pause ? null : session.card;
  root.dataset.row = card?.row ?? "";
  write(part("#place"), card ? `Post ${card.number.toLocaleString("en")} of ${data.total.toLocaleString("en")}` : counted(data.total, "post"));
  Object.assign(part("#progress"), { max: data.total || 1, value: data.coded + data.skipped });
  const verb = data.ruling ? "settled" : data.labelling ? "labelled" : "coded";
  write(part("#tally"), `${data.coded.toLocaleString("en")} ${verb}${data.skipped ? `, ${data.skipped} skipped` : ""}`);
  write(part("#post-id"), card?.id ? `Post id ${card.id}` : "");
  drawStatus(root, session);

  part("#refusal").hidden = !refusals.length;
  write(part("#refusal span"), `${counted(refusals.length, "action")} could not be saved. ${[...new Set(refusals)].join(" ")}`);
  part("#withheld").hidden = !data.withheld;
  write(part("#withheld"), `Kept from you for now, so that your own coding stays blind: ${counted(data.withheld, "post")}.`);

  part("#desk").hidden = !card;
  part("#pause").hidden = !!card;
  part("footer").hidden = ["closed", "empty"].includes(pause);
  for (const command of ["next", "skip", "words"]) part(`[data-command=${command}]`).disabled = !card;
  part("[data-command=undo]").disabled = !session.undos.length;
  if (card) return drawCard(part, session, card, text);
  const [title, advice] = pauseWords(session);
  write(part("#pause h2"), title);
  write(part("#pause p"), advice);
}

function pauseWords({ pause, data, outbox }) {
  const left = data.total - data.coded;
  if (pause === "closed") return ["This round has been closed", "Its codes can no longer change."];
  if (pause === "empty") return data.ruling ? ["Nothing to settle", "Posts appear here when their coders disagree, or all skip them."] : ["No posts", "None of this round's posts is open to you."];
  if (pause === "waiting") return ["Fetching the post…", "Category keys do nothing until it is on screen."];
  if (pause === "gone") return ["That post is no longer in this queue", "Press G to go on."];
  if (outbox.moves.length) return ["End of the queue", "Saving your last codes…"];
  if (left) return ["End of the queue", `${counted(left, "post")} skipped or left open. Press G to go to the first.`];
  if (data.ruling) return ["Every disagreement is settled", "Press ← to look back over them."];
  return ["All done, and saved", `${data.labelling ? "Labels reach the corpus once the round is closed. " : ""}Press ← to look back over them.`];
}

function drawCard(part, session, card, text) {
  const { data } = session;
  const code = session.codeOf(card);
  const names = (keys) => data.categories.filter(({ key }) => keys.includes(key)).map(({ name }) => name).join(", ");
  part("#tags").replaceChildren(
    ...card.tags.map(([words, colour]) => {
      const tag = made("bdi", words, "tag");
      tag.style.setProperty("--dot", `var(--${colour})`);
      return tag;
    }),
  );
  text.show(card, code.spans, card.others.flatMap((other) => other.spans));
  part("#marking").hidden = !text.pick || text.dragging;
  part("#reason").hidden = !card.reason;
  write(part("#reason p"), card.reason);
  part("#others").replaceChildren(
    ...card.others.map((other) => {
      const item = made("li");
      item.append(made("b", other.name), `: ${other.skipped ? "skipped" : names(other.categories)}`, made("small", other.note));
      return item;
    }),
  );
  for (const name of ["note", "paraphrase"]) {
    const field = part(`#${name}`);
    if (field.getRootNode().activeElement !== field) field.value = code[name];
    field.maxLength = data.limits.note;
  }
  part("#paraphrasing").hidden = data.labelling;
  part("#quoting").hidden = !card.quoting;
  write(part("#quoting"), `This paraphrase repeats the post word for word, and a search for ${data.limits.quote} words in a row can find its writer. It stays out of the error table until you reword it.`);
  write(part("#question"), data.labelling ? "What does this post show?" : "Why did the model get it wrong?");
  drawCategories(part("#categories"), data, code, card.others);

  const chosen = code.skipped ? "skipped" : names(code.categories);
  const lacking = data.labelling && chosen && !code.skipped && !session.isComplete(code) ? ". It still needs a yes or a no for stress." : "";
  write(part("#state"), chosen ? `${session.unsaved(card.row) ? "Saving" : "Saved"}: ${chosen}${lacking}` : "Press every key that applies, then Enter.");
}

// The buttons are made once for each codebook, so that an answer from the server never swallows a click.
function drawCategories(list, data, code, others) {
  if (list.dataset.codebook !== String(data.codebook)) {
    list.dataset.codebook = data.codebook;
    list.replaceChildren(
      ...data.categories.map(({ key, name, shortcut, retired, definition, example }) => {
        const button = made("button");
        button.append(made("kbd", retired ? "–" : shortcut), made("bdi", retired ? `${name} (retired)` : name));
        button.append(made("small", "", "votes"), made("small", definition, "definition"));
        button.dataset.category = key;
        button.title = example ? `${definition}\nFor example: ${example}` : definition;
        return button;
      }),
    );
  }
  data.categories.forEach(({ key, retired }, index) => {
    const [button, chosen] = [list.children[index], code.categories.includes(key)];
    const voters = others.filter((other) => other.categories.includes(key));
    button.setAttribute("aria-pressed", chosen);
    button.hidden = retired && !chosen && !voters.length;
    write(button.querySelector(".votes"), voters.map((voter) => voter.name).join(", "));
  });
}
