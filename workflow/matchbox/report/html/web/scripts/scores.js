// The scores are in the page already. The address holds each table's order and each open fold.

const scoreTables = () => byId("scores").querySelectorAll(".sortable");
const scoreFolds = () => byId("scores").querySelectorAll("details");
const orderKey = (table) => `sort.${table.dataset.name}`;
const foldKey = (fold) => `open.${fold.dataset.name}`;

function showScores(state) {
  for (const table of scoreTables()) orderTable(table, state[orderKey(table)] ?? "");
  for (const fold of scoreFolds()) fold.open = foldKey(fold) in state;
  placeNames();
}

function orderTable(table, order) {
  if ((table.dataset.order ?? "") === order) return;
  table.dataset.order = order;
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) heading.ariaSort = directionOf(order, heading.dataset.column);
  const heading = headings.find((heading) => heading.ariaSort);
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return heading.classList.contains("number") ? parseFloat(cell.dataset.value) : cell.textContent;
  };
  const rows = sortedBy([...table.tBodies[0].rows], (row) => Number(row.dataset.position));
  table.tBodies[0].append(...(heading ? sortedBy(rows, key, readOrder(order).descending) : rows));
}

function operateScores() {
  // The place becomes this section, so that a pasted link opens at it.
  const change = (element, changes) =>
    go(addressWith({ place: element.closest("section").id, ...changes }), { replace: true, stay: true });
  byId("scores").addEventListener("click", (event) => {
    const heading = event.target.closest(".sortable thead th");
    const fold = event.target.closest("summary")?.parentElement;
    if (heading) {
      const [table, { column }] = [heading.closest("table"), heading.dataset];
      const largestFirst = heading.classList.contains("number") && !column.startsWith("Rank");
      change(table, { [orderKey(table)]: nextOrder(table.dataset.order, column, largestFirst) });
    } else if (fold) {
      event.preventDefault();
      change(fold, { [foldKey(fold)]: fold.open ? null : "" });
    }
  });
}
