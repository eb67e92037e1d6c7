// Draw on a puzzle's picture, and draw the board that moves leave. Units are the picture's pixels.

const RING_RADIUS = 27;
const HALF_STICK = 68;
const MOST_MOVES_DRAWN = 8;

function canvas(puzzle, label, ...shapes) {
  const viewBox = `0 0 ${puzzle.size.join(" ")}`;
  return svg("svg", { viewBox, class: "board", role: "img", "aria-label": label }, shapes);
}

// A curve that bows to one side, so that it clears the sticks between two places in a line.
function arrow(from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const bow = Math.min(0.35, 130 / Math.hypot(dx, dy));
  const control = [from[0] + dx / 2 + dy * bow, from[1] + dy / 2 - dx * bow];
  const heading = ([x, y]) => Math.atan2(control[1] - y, control[0] - x);
  const off = (point, distance) => [
    point[0] + distance * Math.cos(heading(point)),
    point[1] + distance * Math.sin(heading(point)),
  ];
  const d = `M${off(from, RING_RADIUS)} Q${control} ${off(to, RING_RADIUS + 20)}`;
  const transform = `translate(${off(to, RING_RADIUS)}) rotate(${(heading(to) * 180) / Math.PI})`;
  return [
    svg("path", { d, class: "halo" }),
    svg("path", { d, class: "arrow" }),
    svg("path", { d: "M0,0 L30,-15 L30,15 Z", transform, class: "arrowhead" }),
  ];
}

function pictureWithMoves(puzzle, moves) {
  const ring = (centre, kind) =>
    centre && svg("circle", { cx: centre[0], cy: centre[1], r: RING_RADIUS, class: kind });
  // A reply may name a place that the board does not have.
  const centre = (place) => Object.hasOwn(puzzle.places, place) && puzzle.places[place];
  const marks = moves.slice(0, MOST_MOVES_DRAWN).map((move) => {
    const [from, to] = move.map(centre);
    return [ring(from, "lifted"), ring(to, "laid"), from && to && from !== to && arrow(from, to)];
  });
  const [width, height] = puzzle.size;
  const picture = svg("image", { href: puzzle.picture, width, height });
  return canvas(puzzle, `The puzzle ${puzzle.equation}`, picture, marks);
}

function resultingBoard(puzzle, answer) {
  const stick = ([x, y, upright], kind) => {
    const [dx, dy] = upright ? [0, HALF_STICK] : [HALF_STICK, 0];
    return svg("path", { d: `M${x - dx},${y - dy} L${x + dx},${y + dy}`, class: kind });
  };
  const kindAt = (place) => {
    const moved = answer.moves.some((move) => move.includes(place));
    if (answer.lit.includes(place)) return moved ? "stick moved" : "stick";
    return moved ? "gap moved" : "gap";
  };
  return canvas(
    puzzle,
    `The board shows ${answer.shows}`,
    Object.entries(puzzle.places).map(([place, centre]) => stick(centre, kindAt(place))),
    puzzle.bars.map((bar) => stick(bar, "stick")),
  );
}

function puzzleParts(puzzle, answer, task) {
  const unseen = task.name === "mathsticks/symbolic" ? " (not shown to the model)" : "";
  const moves = answer.moves ?? [];
  const solutions = puzzle.solutions.map(({ equation, moves, listed }) =>
    html(
      "li",
      {},
      html("b", {}, equation),
      code(moves),
      !listed && html("span", { class: "tag" }, "not in the key"),
    ),
  );
  return [
    part(`Picture${unseen}`, pictureWithMoves(puzzle, moves)),
    answer.extracted &&
      html(
        "p",
        {},
        "The model's answer: ",
        code(answer.extracted),
        moves.length > 0 && html("small", {}, "A dashed ring is a stick lifted; a full one, laid."),
      ),
    answer.lit && part(`The board that results: ${answer.shows}`, resultingBoard(puzzle, answer)),
    part("Valid solutions", html("ul", { class: "solutions" }, solutions)),
  ];
}

VIEWS.mathsticks = puzzleParts;
