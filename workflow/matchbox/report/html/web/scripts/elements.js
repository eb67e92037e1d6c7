// Small helpers for building the page. Strings always become text.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);

const present = (children) => children.flat(Infinity).filter(Boolean);

function html(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...present(children));
const spaced = (name) => name.replaceAll("_", " ");
const figure = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const warning = (text) => html("p", { class: "warning" }, text);
const swatch = (outcome, title) => html("i", { class: `fill ${outcome}`, title });

const outcomeLabel = (outcome) =>
  html("span", { class: "outcome", title: index.meanings[outcome] }, swatch(outcome), spaced(outcome));

const tag = (text) =>
  html("span", { class: text.startsWith("incomplete") ? "tag incomplete" : "tag" }, text);

const REVIEWERS = { judge: "judged", override: "overridden" };
const verdictLabel = ({ outcome, by }) => [outcomeLabel(outcome), by in REVIEWERS && [" ", tag(REVIEWERS[by])]];

// Beside one answer, it does not matter that others of the row are missing.
const rowName = ({ model, tags }) => [
  model,
  tags.filter((text) => !text.startsWith("incomplete")).map((text) => [" ", tag(text)]),
];
const repeatName = ({ row, repeat }) => row.repeats > 1 && `repeat ${repeat + 1}`;
