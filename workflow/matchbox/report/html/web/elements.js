// Everything is built from elements and text nodes, so no data is ever parsed as HTML.

const byId = (id) => document.getElementById(id);

const builder = (namespace) => (tag, attributes, ...children) => {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
};
const html = builder("http://www.w3.org/1999/xhtml");
const svg = builder("http://www.w3.org/2000/svg");
const mathml = builder("http://www.w3.org/1998/Math/MathML");

// Nodes are those of mathml.py, where the tags of MathML all start with m.
function typeset(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tag, attributes, children] = node;
    return (tag.startsWith("m") ? mathml : html)(tag, attributes, typeset(children));
  });
}

const outcomeName = (outcome) => outcome.replace("_", " ");

const outcomeLabel = (outcome) =>
  html("span", { class: "outcome" }, html("i", { class: `fill ${outcome}` }), outcomeName(outcome));
