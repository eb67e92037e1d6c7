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

// Put each plotted point's name where it covers least, and where no other point is as near to it.
// A name that cannot stand so has a leader line. With little room, points get numbers and a key.

const NAME_DISTANCES = [9, 22, 38, 56, 78, 104, 136];
const NAME_DIRECTIONS = [0, 6, 1, 11, 5, 7, 2, 10, 4, 8, 3, 9].map((hour) => (-hour * Math.PI) / 6);
const ROOM_FOR_NAMES = { width: 420, points: 16 };
const CLEARLY_FARTHER = 10; // pixels

function placeNames() {
  for (const field of document.querySelectorAll(".labelled .field")) {
    const { clientWidth: width } = field;
    if (!width || width === field.placedAt) continue;
    field.placedAt = width;
    const isCrowded = width < ROOM_FOR_NAMES.width || field.querySelectorAll(".point").length > ROOM_FOR_NAMES.points;
    field.parentElement.classList.toggle("numbered", isCrowded);
    if (!placeNamesIn(field) && !isCrowded) {
      field.parentElement.classList.add("numbered");
      placeNamesIn(field);
    }
  }
}

// Returns whether every name found a clear spot close to its point.
function placeNamesIn(field) {
  const frame = field.getBoundingClientRect();
  const boxes = (selector) => [...field.querySelectorAll(selector)].map((mark) => mark.getBoundingClientRect());
  const [taken, origins, sizes, whiskers] = [".dot", ".point", ".point > span", ".whisker"].map(boxes);
  const strokes = [...whiskers, ...[...field.querySelectorAll("path")].flatMap((path) => boxesAlong(path, frame))];
  const bounds = new DOMRect(frame.x, frame.y - 16, frame.width + 12, frame.height + 14);
  let isClear = true;
  field.querySelectorAll(".point").forEach(({ children: [leader, , name] }, n) => {
    const [origin, { width, height }] = [origins[n], sizes[n]];
    const spots = NAME_DISTANCES.flatMap((distance) =>
      NAME_DIRECTIONS.map((angle) => {
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        const dx = distance * cos - (width * (1 - Math.sign(Math.round(10 * cos)))) / 2;
        const dy = distance * sin - (height * (1 - sin)) / 2;
        const box = new DOMRect(origin.x + dx, origin.y + dy, width, height);
        const hidden = overlap(box, taken) + width * height - overlap(box, [bounds]);
        // The nearest names have no leader. The others must only not seem to be beside another point.
        const rivals = origins.filter((other) => other !== origin && gap(box, other) < NAME_DISTANCES[0] + CLEARLY_FARTHER).length;
        return { distance, angle, dx, dy, box, isClear: hidden < 1 && !rivals && distance <= NAME_DISTANCES[1], cost: 100 * hidden + 200 * rivals + overlap(box, strokes) / 4 + distance };
      }),
    );
    const chosen = spots.reduce((best, spot) => (spot.cost < best.cost ? spot : best));
    const { distance, angle, dx, dy, box } = chosen;
    isClear &&= chosen.isClear && !overlap(box, whiskers.toSpliced(n, 1));
    taken.push(box);
    name.style.translate = `${dx}px ${dy}px`;
    Object.assign(leader.style, { width: `${distance > NAME_DISTANCES[0] ? distance : 0}px`, rotate: `${angle}rad` });
  });
  return isClear;
}

const gap = (box, { x, y }) => Math.hypot(Math.max(box.left - x, x - box.right, 0), Math.max(box.top - y, y - box.bottom, 0));

function boxesAlong(path, frame) {
  return Array.from({ length: 100 }, (_, step) => {
    const { x, y } = path.getPointAtLength((path.getTotalLength() * step) / 100);
    return new DOMRect(frame.x + x * frame.width - 3, frame.y + y * frame.height - 3, 6, 6);
  });
}

function overlap(box, others) {
  const shared = (other, start, end) => Math.max(0, Math.min(box[end], other[end]) - Math.max(box[start], other[start]));
  return others.reduce((sum, other) => sum + shared(other, "left", "right") * shared(other, "top", "bottom"), 0);
}

// Paper neither unfolds nor scrolls, so every fold is opened and a wide table is cut into several.

const PRINTED_LINE = 112; // characters of a table that fit across A4 or Letter

function watchPrinting() {
  addEventListener("beforeprint", () => {
    for (const fold of scoreFolds()) fold.open = true;
    for (const fold of byId("reading").querySelectorAll(".request")) fold.open = true;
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
    // A browser does not repeat a button on later pages.
    for (const button of copy.querySelectorAll("button")) button.replaceWith(html("span", {}, [...button.childNodes]));
    for (const row of copy.rows) fill(row, [...row.cells].filter((_, column) => columns.includes(column)));
    return copy;
  });
}

// Lines break between words, and a very long word is broken too.
function printedWidth(table, column) {
  const words = [...table.rows].flatMap((row) => row.cells[column].textContent.split(" "));
  return 3 + Math.min(24, words.reduce((longest, word) => Math.max(longest, word.length), 0));
}
