// The list of answers: its filters, its pages, and stepping through it in the dialog.

const PAGE_SIZE = 15;
const index = JSON.parse(byId("index").textContent);
const filters = byId("filters").elements;
const loaded = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
const view = { task: null, entries: [], matches: [], page: 0, opened: 0 };

// Keeps the choice where the new options have it too.
function offer(select, options) {
  const chosen = select.selectedOptions[0]?.text;
  select.replaceChildren(
    new Option("All", ""),
    ...options.map(([value, text]) => new Option(text, value, false, text === chosen)),
  );
}

function chooseTask() {
  const task = (view.task = index.tasks[filters.task.value]);
  view.entries = task.entries.map(([itemNumber, model, repeat, answerNumber, outcome, answer]) => ({
    itemNumber,
    answerNumber,
    item: index.items[itemNumber],
    model,
    repeat: task.repeated && `repeat ${repeat + 1}`,
    outcome,
    answer,
  }));
  const distinct = (pick) => [...new Set(view.entries.map(pick))];
  byId("grouping").textContent = task.grouping;
  offer(filters.model, [...task.models.entries()]);
  offer(filters.group, distinct((entry) => entry.item.group).map((group) => [group, group]));
  offer(filters.outcome, distinct((entry) => entry.outcome).sort().map((o) => [o, outcomeName(o)]));
}

function applyFilters() {
  const [model, group, outcome] = ["model", "group", "outcome"].map((name) => filters[name].value);
  const words = filters.search.value.trim().toLowerCase();
  const text = ({ item, answer }) => `${item.id} ${item.label} ${answer}`.toLowerCase();
  view.matches = view.entries.filter(
    (entry) =>
      (!model || entry.model === Number(model)) &&
      (!group || entry.item.group === group) &&
      (!outcome || entry.outcome === outcome) &&
      (!words || text(entry).includes(words)),
  );
  showPage(0);
}

function answerRow(entry, position) {
  const where = [entry.item.group, entry.item.id, entry.repeat].filter(Boolean).join(" · ");
  const opener = html("button", { type: "button" }, entry.item.label);
  const row = html(
    "tr",
    {},
    html("td", {}, opener, html("small", {}, where)),
    html("td", {}, view.task.models[entry.model]),
    html("td", {}, outcomeLabel(entry.outcome)),
    html("td", {}, code(entry.answer)),
  );
  row.addEventListener("click", () => openAnswer(position));
  return row;
}

function showPage(page) {
  view.page = page;
  const start = page * PAGE_SIZE;
  const shown = view.matches.slice(start, start + PAGE_SIZE);
  const [end, total] = [start + shown.length, view.matches.length];
  byId("answers").tBodies[0].replaceChildren(...shown.map((e, n) => answerRow(e, start + n)));
  byId("count").textContent = total ? `${start + 1} to ${end} of ${total}` : "No answer matches.";
  // Unlike `disabled`, this leaves a button its focus.
  byId("previous-page").ariaDisabled = page === 0;
  byId("next-page").ariaDisabled = end === total;
}

function turnPage(step) {
  if (view.matches[(view.page + step) * PAGE_SIZE]) showPage(view.page + step);
}

async function openAnswer(position) {
  const [task, entry] = [view.task, view.matches[position]];
  if (!entry) return;
  // While the file loads, an item's block is whole once the next has begun.
  if (!byId(`item-${entry.itemNumber + 1}`)) await loaded;
  view.opened = position;
  showAnswer(task, entry);
  byId("previous-item").ariaDisabled = position === 0;
  byId("next-item").ariaDisabled = position === view.matches.length - 1;
  if (!byId("item").open) byId("item").showModal();
}

for (const [direction, step, key] of [["previous", -1, "ArrowLeft"], ["next", 1, "ArrowRight"]]) {
  byId(`${direction}-page`).addEventListener("click", () => turnPage(step));
  byId(`${direction}-item`).addEventListener("click", () => openAnswer(view.opened + step));
  byId("item").querySelector("header").addEventListener("keydown", (event) => {
    if (event.key === key) openAnswer(view.opened + step);
  });
}
byId("item").addEventListener("click", (event) => {
  if (event.target === byId("item")) byId("item").close(); // on the backdrop
});
byId("item").addEventListener("close", () => {
  showPage(Math.floor(view.opened / PAGE_SIZE));
  byId("answers").querySelectorAll("button")[view.opened % PAGE_SIZE]?.focus();
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", (event) => {
  if (event.target === filters.task) chooseTask();
  applyFilters();
});

filters.task.append(...index.tasks.map((task, number) => new Option(task.title, number)));
chooseTask();
applyFilters();
