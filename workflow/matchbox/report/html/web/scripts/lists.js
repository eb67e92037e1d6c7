// One page of a list, in the order that the address asks for.
//
// answers.js, items.js and compare.js each make a listing from the state:
//   tasks     those that it covers
//   choices   its filters
//   noun      what it lists
//   entries   {item, answers, shown}: search reads `answers`, and the reader opens at `shown`
//   columns   {name, cell, key}: a column with a `key` can sort
//   summary   anything above the list, given the entries that match
//   shows     a last condition, which the summary's counts are taken without

const PAGE_SIZE = 25;

function inOrder({ entries, columns }, sort) {
  const { name, descending } = readOrder(sort);
  const key = columns.find((column) => column.name === name)?.key;
  return key ? sortedBy(entries, key, descending) : entries;
}

function spansTasks() {
  const { place, task } = currentState();
  return place === "answers" && !task && index.tasks.length > 1;
}

function openingAddress({ item, opened }) {
  const task = spansTasks() && item.task.name;
  return addressWith({ ...OPENED, page: null, item: item.id, in: task, ...opened });
}

const ITEM_COLUMN = {
  name: "Item",
  key: ({ item }) => item.id,
  cell: (entry) => [
    html("a", { href: openingAddress(entry), class: "label" }, sanitised(entry.item.label), !entry.item.label && entry.item.id),
    html("small", {}, present([spansTasks() && entry.item.task.title, whereItIs(entry.item)]).join(" · ")),
  ],
};

async function listPage({ columns, noun }, entries, state, opened, search) {
  if (!entries.length) return html("p", { id: "count", class: "empty", role: "status" }, `No ${noun} matches.`);
  const pages = Math.ceil(entries.length / PAGE_SIZE);
  const asked = opened >= 0 ? pageOf(opened) : Math.trunc(state.page) || 1;
  const page = Math.min(Math.max(asked, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const shown = entries.slice(start, start + PAGE_SIZE);
  const range = pages > 1 ? `${figure(start + 1)} to ${figure(start + shown.length)} of ` : "";
  const turns = (end) =>
    pages > 1 && [
      turn(`previous-page-${end}`, "Previous", page > 1 && page - 1),
      turn(`next-page-${end}`, "Next", page < pages && page + 1),
    ];
  const lines = [];
  for (const entry of shown) {
    const hit = search && (await firstHit(entry, search));
    // An item that was found by a reply opens at that reply.
    const opening = hit?.answer && !entry.shown.includes(hit.answer) && hit.answer.item === entry.item ? { ...entry, opened: openedAt(hit.answer) } : entry;
    const cell = (column, n) => html("td", { "data-title": column.title }, column.cell(opening), n === 0 && hit?.excerpt);
    lines.push(html("tr", {}, columns.map(cell)));
  }
  return [
    html("div", { class: "pager" }, html("b", { id: "count", role: "status" }, range + counted(entries.length, noun)), turns("top")),
    html(
      "table",
      { class: `list ${state.place}` },
      html("thead", {}, html("tr", {}, columns.map((column) => listHeading(column, state.sort)))),
      html("tbody", {}, lines),
    ),
    html("div", { class: "pager" }, html("small", {}, "In an open item, ← and → step through this list."), turns("end")),
  ];
}

const pageOf = (position) => Math.floor(position / PAGE_SIZE) + 1;

function turn(id, text, page) {
  const onclick = async () => {
    if (!page) return;
    await go(listAddress({ page: page > 1 && page }));
    byId("matches").scrollIntoView({ block: byId("matches").getBoundingClientRect().top < 0 ? "start" : "nearest" });
  };
  // Unlike `disabled`, this leaves a button its focus.
  return html("button", { type: "button", id, onclick, "aria-disabled": String(!page) }, text);
}

function listHeading({ name, title = name, key }, sort) {
  if (!key) return html("th", { scope: "col" }, title);
  const onclick = () => go(listAddress({ sort: nextOrder(sort, name, false) }));
  const button = html("button", { type: "button", id: `sort-${name}`, onclick }, title);
  return html("th", { scope: "col", "aria-sort": directionOf(sort, name) }, button);
}

// The controls above a list, and the conditions that they put in the address.

const SLICE = "slice.";
const DATED = { before: "Dated before", after: "Dated after", around: "Dated either side of" };

function itemFilter(state) {
  const slices = Object.keys(state).filter((key) => key.startsWith(SLICE));
  const ids = state.ids && new Set(chosenIds(state.ids));
  return ({ id, slices: own, month }) =>
    (!ids || ids.has(id)) &&
    slices.every((key) => own[key.slice(SLICE.length)] === state[key]) &&
    (!state.before || (month && month < state.before)) &&
    (!state.after || (month && month > state.after)) &&
    (!state.around || (month && month !== state.around));
}

function chosenIds(text) {
  try {
    return [...JSON.parse(text)];
  } catch {
    throw new UnknownAddress("This link's list of items is damaged. It may have been cut short.");
  }
}

// Each of `options` is [value, text]. A value that only the address names is offered too, so that
// no condition applies unseen.
function choice(state, key, label, options, changesFor = (value) => ({ [key]: value })) {
  const chosen = state[key] ?? null;
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const onchange = ({ target }) => go(listAddress(changesFor(all[target.selectedIndex][0])));
  const select = html(
    "select",
    { name: key, class: chosen !== null && all[0][0] === null && "narrowed", onchange },
    all.map(([value, text]) => new Option(text, value ?? "", false, value === chosen)),
  );
  return html("label", {}, html("span", {}, label), select);
}

const anyOf = (values, text = (value) => value) => [
  [null, "All"],
  ...[...new Set(values)].map((value) => [value, text(value)]),
];

// Of the other conditions, it keeps those that the new task can meet, and those that `kept` gives.
function taskChoice(state, all, kept = () => ({})) {
  const options = [...(all ? [all] : []), ...index.tasks.map(({ name, title }) => [name, title])];
  return choice(state, "task", "Task", options, (name) => {
    const tasks = index.tasks.filter((task) => !name || task.name === name);
    const applies = ([key, value]) => {
      if (key.startsWith(SLICE)) return tasks.some((task) => task.slices[key.slice(SLICE.length)]?.includes?.(value));
      if (key === "ids" || key === "tasks" || key in DATED || key in TRAITS) return false;
      return key !== "model" || tasks.some((task) => task.rows.some((row) => row.model === value));
    };
    const dropped = Object.entries(state).filter((setting) => !applies(setting));
    return { ...Object.fromEntries(dropped.map(([key]) => [key, null])), task: name, ...kept(name) };
  });
}

function itemChoices(state, task) {
  const slices = Object.entries(task?.slices ?? {}).filter(([, values]) => values.length > 1);
  const offered = new Map(slices.sort(([a], [b]) => (b === task.grouping) - (a === task.grouping)));
  for (const key of Object.keys(state).filter((key) => key.startsWith(SLICE))) {
    if (!offered.has(key.slice(SLICE.length))) offered.set(key.slice(SLICE.length), []);
  }
  return [
    [...offered].map(([name, values]) => choice(state, SLICE + name, spaced(name), anyOf(values))),
    Object.entries(DATED).map(([key, label]) => state[key] && choice(state, key, label, anyOf([]))),
    state.ids && choice(state, "ids", "Items", anyOf([state.ids], (ids) => `${chosenIds(ids).length} chosen`)),
  ];
}

// The search box is kept, since a new one would lose the caret.
function showFilters(state, choices) {
  const form = byId("filters");
  const focused = form.contains(document.activeElement) && document.activeElement.name;
  if (!form.elements.q) form.append(searchBox());
  const search = form.elements.q;
  for (const label of form.querySelectorAll("label:has(select)")) label.remove();
  search.parentElement.before(...present(choices));
  if (search.value !== (state.q ?? "")) search.value = state.q ?? "";
  if (focused) form.elements[focused]?.focus();
}

function searchBox() {
  const oninput = ({ target }) =>
    go(listAddress({ q: target.value || null, text: null }), { replace: Boolean(currentState().q) });
  const placeholder = "Ids, problems and replies";
  const input = html("input", { name: "q", type: "search", maxlength: 1000, placeholder, oninput });
  return html("label", { class: "search" }, html("span", {}, "Search"), input);
}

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
