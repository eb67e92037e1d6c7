// Order by a column. In the address an order is the column's name, then .up or .down.

const COLLATOR = new Intl.Collator("en", { numeric: true });

const readOrder = (order = "") => ({
  name: order.replace(/\.(up|down)$/, ""),
  descending: order.endsWith(".down"),
});

function nextOrder(order, column, largestFirst) {
  const { name, descending } = readOrder(order);
  return column + ((name === column ? !descending : largestFirst) ? ".down" : ".up");
}

function directionOf(order, column) {
  const { name, descending } = readOrder(order);
  return name !== column ? null : descending ? "descending" : "ascending";
}

// Those with no key stay last in either direction.
function sortedBy(things, key, descending) {
  const keyed = things.map((thing) => [key(thing), thing]);
  const isBlank = ([value]) => !value && value !== 0;
  const compare = ([a], [b]) => (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
  const filled = keyed.filter((pair) => !isBlank(pair)).sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  return [...filled, ...keyed.filter(isBlank)].map(([, thing]) => thing);
}
