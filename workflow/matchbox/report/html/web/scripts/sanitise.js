// The only place where data is parsed as HTML. It is parsed where nothing runs or loads, and
// then only what is listed here is copied to the page.

const KEPT = {
  "http://www.w3.org/1999/xhtml": {
    tags: /^(p|br|hr|h[1-6]|em|strong|code|pre|blockquote|[ou]l|li|table|thead|tbody|t[rhd]|span)$/,
    attributes: /^(class|style|start)$/,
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
const KEPT_CLASS = /^(scrolls (displayed|inline)|undefined)$/;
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
