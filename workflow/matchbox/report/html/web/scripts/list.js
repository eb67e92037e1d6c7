// One page of a list, in the order that the address asks for.
//
// answers.js, items.js and compare.js each make a listing from the state:
//   choices   its filters            noun      what it lists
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

const answerLabel = ({ label, extracted }) =>
  html("span", { class: extracted ? "label" : "label absent" }, sanitised(label));

function listPage({ columns, noun }, entries, state, opened) {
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
  const line = (entry) => html("tr", {}, columns.map((column) => html("td", { "data-title": column.title }, column.cell(entry))));
  return [
    html("div", { class: "pager" }, html("b", { id: "count", role: "status" }, range + counted(entries.length, noun)), turns("top")),
    html(
      "table",
      { class: `list ${state.place}` },
      html("thead", {}, html("tr", {}, columns.map((column) => listHeading(column, state.sort)))),
      html("tbody", {}, shown.map(line)),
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
