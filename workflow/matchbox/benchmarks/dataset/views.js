// A problem, its gold answer and the model's.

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

VIEWS.dataset = problemParts;
