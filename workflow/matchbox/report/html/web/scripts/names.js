// Put each plotted point's name where it covers least, with a leader line if that is far off.

const NAME_DISTANCES = [9, 22, 38, 56, 78, 104, 136];
const NAME_DIRECTIONS = [0, 6, 1, 11, 5, 7, 2, 10, 4, 8, 3, 9].map((hour) => (-hour * Math.PI) / 6);

function placeNames() {
  for (const field of document.querySelectorAll(".field")) {
    const { clientWidth: width } = field;
    if (width && width !== field.placedAt) placeNamesIn(field);
    field.placedAt = width || field.placedAt;
  }
}

function placeNamesIn(field) {
  const frame = field.getBoundingClientRect();
  const boxes = (selector) => [...field.querySelectorAll(selector)].map((mark) => mark.getBoundingClientRect());
  const taken = boxes(".dot");
  const strokes = [...boxes(".whisker"), ...[...field.querySelectorAll("path")].flatMap((path) => boxesAlong(path, frame))];
  const bounds = new DOMRect(frame.x, frame.y - 16, frame.width + 12, frame.height + 14);
  for (const point of field.querySelectorAll(".point")) {
    const [leader, , name] = point.children;
    const [origin, { width, height }] = [point, name].map((element) => element.getBoundingClientRect());
    const spots = NAME_DISTANCES.flatMap((distance) =>
      NAME_DIRECTIONS.map((angle) => {
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        const dx = distance * cos - (width * (1 - Math.sign(Math.round(10 * cos)))) / 2;
        const dy = distance * sin - (height * (1 - sin)) / 2;
        const box = new DOMRect(origin.x + dx, origin.y + dy, width, height);
        const hidden = overlap(box, taken) + width * height - overlap(box, [bounds]);
        return { distance, angle, dx, dy, box, cost: 100 * hidden + overlap(box, strokes) / 4 + distance };
      }),
    );
    const { distance, angle, dx, dy, box } = spots.reduce((best, spot) => (spot.cost < best.cost ? spot : best));
    taken.push(box);
    name.style.translate = `${dx}px ${dy}px`;
    Object.assign(leader.style, { width: `${distance > NAME_DISTANCES[0] ? distance : 0}px`, rotate: `${angle}rad` });
  }
}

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
