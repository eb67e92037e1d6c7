// Build the page's elements. Strings always become text, and only `sanitised` parses markup.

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
const FORMATS = [0, 1, 2, 3, 4].map(
  (decimals) => new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay: "negative" }),
);
const figure = (number) => FORMATS[0].format(number);
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// As wording.py rounds: cut to twelve digits, and then a half goes up.
const rounded = (number, decimals) => FORMATS[decimals].format(number.toPrecision(12));
const percent = (share) => `${rounded(100 * share, 1)}%`;
const dollars = (amount) => (amount > 0 && amount < 0.00005 ? "<$0.0001" : `$${rounded(amount, amount >= 0.1 ? 2 : 4)}`);

const small = (text) => text && html("small", {}, text);
const note = (...content) => html("p", { class: "notes" }, content);
const warning = (text) => html("p", { class: "warning" }, text);
const swatch = (outcome, title) => html("i", { class: `fill ${outcome}`, title });

// Each fact is a label and its content. One with no content is left out.
function factList(facts) {
  const fact = ([label, content]) => [html("dt", {}, label), html("dd", { class: content.includes("\n") && "verbatim" }, content)];
  return html("dl", {}, facts.filter(([, content]) => content).map(fact));
}

const outcomeLabel = (outcome) =>
  html("span", { class: "outcome", title: index.meanings[outcome] }, swatch(outcome), spaced(outcome));

const tag = (text) =>
  html("span", { class: text.startsWith("incomplete") ? "tag incomplete" : "tag" }, text);

const REVIEWERS = { judge: "judged", override: "overridden" };
const JUDGE_MARKS = { "not judged": "not judged", "no clear verdict": "judge unsure" };

function verdictLabel({ outcome, by, traits }) {
  const mark = REVIEWERS[by] ?? JUDGE_MARKS[traits.judge?.[0]];
  return [outcomeLabel(outcome), mark && [" ", tag(mark)]];
}

const answerLabel = ({ label, extracted }) => html("span", { class: extracted ? "label answer" : "label absent" }, sanitised(label));

// Beside one answer, it does not matter that others of the row are missing.
const rowName = ({ model, tags }, name = model) => [
  name,
  tags.filter((text) => !text.startsWith("incomplete")).map((text) => [" ", tag(text)]),
];
const rowLink = (row) => rowName(row, html("a", { href: setupAddress(row) }, row.model));
const repeatName = ({ row, repeat }) => row.repeats > 1 && `${row.kind === "people" ? "answer" : "repeat"} ${repeat + 1}`;

// The only place where data is parsed as HTML. It is parsed where nothing runs or loads, and
// then only what is listed here is copied to the page.

const KEPT = {
  "http://www.w3.org/1999/xhtml": {
    tags: /^(p|br|hr|h[1-6]|em|strong|code|pre|[ou]l|li|table|thead|tbody|t[rhd]|span)$/,
    attributes: /^(class|style)$/,
  },
  "http://www.w3.org/1998/Math/MathML": {
    tags: /^m(?!action|glyph)[a-z]+$/,
    attributes:
      /^(class|style|display(style)?|scriptlevel|mathvariant|notation|stretchy|symmetric|largeop|form|accent(under)?|movablelimits|linethickness|(min|max)size|[lr]space|width|height|depth|voffset|(column|row)span)$/,
  },
  "http://www.w3.org/2000/svg": {
    tags: /^(svg|g|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|title)$/,
    attributes:
      /^(viewBox|d|[cdr]?[xy][12]?|r|points|width|height|transform|opacity|(fill|stroke|font)(-[a-z]+)?|text-anchor|dominant-baseline)$/,
  },
};
const KEPT_CLASS = /^(scrolls (displayed|inline)|undefined|marker)$/;
// Not colours, which one theme or the other would make illegible.
const KEPT_STYLE = /^(text-align|justify-items|math-[a-z]+|font-(weight|style|family)|(padding|border)[a-z-]*):[\w .,-]*$/;
const HUGE_LENGTH = /(?<![.\d])\d{3,}(\.\d*)?[a-z]/;
const DEEPEST = 80;

function sanitised(markup) {
  const inert = document.createElement("template");
  inert.innerHTML = markup;
  return [...inert.content.childNodes].map((node) => keptCopy(node, DEEPEST));
}

function keptCopy(node, depthLeft) {
  const kept = KEPT[node.namespaceURI];
  if (!depthLeft || !kept?.tags.test(node.localName)) return node.textContent;
  const copy = document.createElementNS(node.namespaceURI, node.localName);
  for (const { name, value } of node.attributes) {
    if (kept.attributes.test(name) && keptValue(name, value)) copy.setAttribute(name, keptValue(name, value));
  }
  for (const child of node.childNodes) copy.append(keptCopy(child, depthLeft - 1));
  return copy;
}

function keptValue(name, value) {
  if (name === "class") return KEPT_CLASS.test(value) && value;
  if (name === "style") return value.split(";").filter((rule) => KEPT_STYLE.test(rule.trim())).join(";");
  return !/url|\\/i.test(value) && (name === "d" || !HUGE_LENGTH.test(value)) && value;
}
