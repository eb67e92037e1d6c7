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

const VIEWS = {}; // by benchmark package

function showAnswer(task, entry) {
  const block = JSON.parse(byId(`item-${entry.itemNumber}`).content.textContent);
  const answer = block.answers[entry.answerNumber];
  const where = [task.title, entry.item.group, entry.item.id, entry.repeat].filter(Boolean);
  byId("item-title").replaceChildren(task.models[entry.model], html("small", {}, where.join(" · ")));
  const article = html(
    "article",
    {},
    html("p", { class: "verdict" }, outcomeLabel(entry.outcome), answer.reason),
    VIEWS[task.package](block, answer, task),
    answer.reply && part("Reply", longText(answer.reply)),
    answer.reasoning &&
      html("details", {}, html("summary", {}, "Reasoning"), longText(answer.reasoning)),
    html("small", {}, answer.facts.join(" · ")),
  );
  byId("item-body").replaceChildren(article);
  byId("item").scrollTop = 0;
}
