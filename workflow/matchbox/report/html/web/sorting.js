// A click on a heading sorts by its column. Blank cells stay last in either direction.

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("number");
  const current = heading.getAttribute("aria-sort");
  const largestFirst = numeric && !heading.textContent.startsWith("Rank");
  const descending = current ? current === "ascending" : largestFirst;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return numeric ? cell.dataset.value : cell.textContent;
  };
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const rows = [...table.tBodies[0].rows];
  const filled = rows.filter(key).sort((a, b) => (descending ? -1 : 1) * compare(key(a), key(b)));
  table.tBodies[0].append(...filled, ...rows.filter((row) => !key(row)));
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
