// Paper neither unfolds nor scrolls, so every fold is opened and a wide table is cut into several.

const PRINTED_LINE = 112; // characters of a table that fit across A4 or Letter

function watchPrinting() {
  addEventListener("beforeprint", () => {
    for (const fold of scoreFolds()) fold.open = true;
    for (const table of scoreTables()) table.after(...printedTables(table));
  });
  addEventListener("afterprint", () => {
    for (const table of document.querySelectorAll("table.printed")) table.remove();
    if (!byId("scores").hidden) showScores(currentState());
  });
}

// Each has the rows' names, and as many of the other columns as fit.
function printedTables(table) {
  const headings = [...table.tHead.rows[0].cells];
  const names = headings.findIndex((heading) => heading.classList.contains("fixed"));
  const widths = headings.map((_, column) => printedWidth(table, column));
  const groups = [[names]];
  for (const column of [...headings.keys()].filter((column) => column !== names)) {
    const used = groups.at(-1).reduce((sum, other) => sum + widths[other], widths[column]);
    if (used > PRINTED_LINE) groups.push([names]);
    groups.at(-1).push(column);
  }
  return groups.map((columns) => {
    const copy = table.cloneNode(true);
    copy.classList.replace("sortable", "printed");
    for (const row of copy.rows) fill(row, [...row.cells].filter((_, column) => columns.includes(column)));
    return copy;
  });
}

// Lines break between words, and a very long word is broken too.
function printedWidth(table, column) {
  const words = [...table.rows].flatMap((row) => row.cells[column].textContent.split(" "));
  return 3 + Math.min(24, words.reduce((longest, word) => Math.max(longest, word.length), 0));
}
