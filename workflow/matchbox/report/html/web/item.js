// One answer to one item.

// Laying out megabytes of text takes seconds, so the rest waits for a click.
const LONGEST_AT_ONCE = 30000;

const part = (title, ...content) => [html("h3", {}, title), content];
const code = (text) => html("code", {}, text);

function longText(text) {
  const block = html("pre", {}, text.slice(0, LONGEST_AT_ONCE));
  if (text.length <= LONGEST_AT_ONCE) return block;
  const label = `Show all ${text.length.toLocaleString("en")} characters`;
  const more = html("button", { type: "button" }, label);
  more.addEventListener("click", () => {
    block.textContent = text;
    more.remove();
  });
  return [block, more];
}

function puzzleParts(puzzle, answer, task) {
  const unseen = task.name === "mathsticks/symbolic" ? " (not shown to the model)" : "";
  const moves = answer.moves ?? [];
  const solutions = puzzle.solutions.map(({ equation, moves, listed }) =>
    html(
      "li",
      {},
      html("b", {}, equation),
      code(moves),
      !listed && html("span", { class: "tag" }, "not in the key"),
    ),
  );
  return [
    part(`Picture${unseen}`, pictureWithMoves(puzzle, moves)),
    answer.extracted &&
      html(
        "p",
        {},
        "The model's answer: ",
        code(answer.extracted),
        moves.length > 0 && html("small", {}, "A dashed ring is a stick lifted; a full one, laid."),
      ),
    answer.lit && part(`The board that results: ${answer.shows}`, resultingBoard(puzzle, answer)),
    part("Valid solutions", html("ul", { class: "solutions" }, solutions)),
  ];
}

function problemParts(problem, answer) {
  const formula = (title, nodes, source) =>
    html("div", {}, part(title, html("div", { class: "formula" }, typeset(nodes)), longText(source)));
  const title = problem.source ? `Problem (arXiv:${problem.source})` : "Problem";
  return [
    part(title, html("div", { class: "problem" }, typeset(problem.problem))),
    html(
      "div",
      { class: "pair" },
      formula("Gold answer", problem.goldTypeset, problem.gold),
      formula("Extracted answer", answer.extractedTypeset ?? ["None"], answer.extracted ?? ""),
    ),
  ];
}

function showAnswer(task, entry) {
  const block = JSON.parse(byId(`item-${entry.itemNumber}`).content.textContent);
  const answer = block.answers[entry.answerNumber];
  const where = [task.title, entry.item.group, entry.item.id, entry.repeat].filter(Boolean);
  byId("item-title").replaceChildren(task.models[entry.model], html("small", {}, where.join(" · ")));
  const article = html(
    "article",
    {},
    html("p", { class: "verdict" }, outcomeLabel(entry.outcome), answer.reason),
    (block.picture ? puzzleParts : problemParts)(block, answer, task),
    answer.reply && part("Reply", longText(answer.reply)),
    answer.reasoning &&
      html("details", {}, html("summary", {}, "Reasoning"), longText(answer.reasoning)),
    html("small", {}, answer.facts.join(" · ")),
  );
  byId("item-body").replaceChildren(article);
  byId("item").scrollTop = 0;
}
