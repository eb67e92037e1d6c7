"""The labels' characters as pen strokes, so that no picture depends on a font or its renderer."""

from itertools import pairwise

Point = tuple[float, float]

WIDTH = 10
HEIGHT = 16
_CURVE_STEPS = 6
# SVG paths on a grid of WIDTH by HEIGHT: M moves, L draws a line, Q a curve with one control point.
_PATHS = {
    "A": "M -0.7,16 L 5,0 L 10.7,16 M 1.4,11 L 8.6,11",
    "B": "M 0.5,7.5 L 5,7.5 Q 9.2,7.5 9.2,3.7 Q 9.2,0 5,0 L 0.5,0 L 0.5,16 L 5.3,16"
    " Q 10,16 10,11.7 Q 10,7.5 5,7.5",
    "C": "M 10,1.5 Q 8.5,0 6.2,0 Q -0.3,0 -0.3,8 Q -0.3,16 6.2,16 Q 8.5,16 10,14.5",
    "D": "M 0,0 L 0,16 L 3.3,16 Q 10.5,16 10.5,8 Q 10.5,0 3.3,0 L 0,0",
    "E": "M 9.5,0 L 1,0 L 1,16 L 9.5,16 M 1,7.7 L 8.5,7.7",
    "F": "M 9.7,0 L 1.2,0 L 1.2,16 M 1.2,8 L 8.7,8",
    "G": "M 9.8,1.2 Q 8.3,0 6,0 Q -1,0 -1,8 Q -1,16 5.8,16 Q 8.5,16 10.3,14.7 L 10.3,8.5 L 6,8.5",
    "0": "M 5,0 Q 0.5,0 0.5,8 Q 0.5,16 5,16 Q 9.5,16 9.5,8 Q 9.5,0 5,0",
    "1": "M 1.2,3.2 L 5.5,0 L 5.5,16 M 1.2,16 L 9.5,16",
    "2": "M 0.8,2.2 Q 2.2,0 4.9,0 Q 9,0 9,4.2 Q 9,6.7 6,9.9 L 0.6,16 L 9.5,16",
    "3": "M 0.9,1.4 Q 2.5,0 4.8,0 Q 8.8,0 8.8,3.7 Q 8.8,7.6 3.7,7.6 Q 9.4,7.6 9.4,11.8"
    " Q 9.4,16 4.6,16 Q 2.2,16 0.5,14.6",
    "4": "M 7.5,16 L 7.5,0 L -0.2,11.5 L 10.2,11.5",
    "5": "M 8.8,0 L 1.7,0 L 1.2,7 Q 2.8,6.2 4.6,6.2 Q 9.4,6.2 9.4,11 Q 9.4,16 4.4,16"
    " Q 2.2,16 0.6,14.8",
    "6": "M 8.5,0.6 Q 7.5,0 6.1,0 Q 0.5,0 0.5,9 Q 0.5,16 5.1,16 Q 9.6,16 9.6,11.2"
    " Q 9.6,6.6 5.3,6.6 Q 2.3,6.6 0.6,9.2",
}


def strokes(character: str) -> list[tuple[Point, Point]]:
    """The straight lines that the pen draws."""
    lines: list[tuple[Point, Point]] = []
    for path in _PATHS[character].split("M")[1:]:
        words = iter(path.split())
        points = [_point(next(words))]
        for command in words:
            target = _point(next(words))
            points += (
                [target] if command == "L" else _curve(points[-1], target, _point(next(words)))
            )
        lines += pairwise(points)
    return lines


def _point(word: str) -> Point:
    x, y = word.split(",")
    return float(x), float(y)


def _curve(start: Point, control: Point, end: Point) -> list[Point]:
    steps = (step / _CURVE_STEPS for step in range(1, _CURVE_STEPS + 1))
    return [_between(_between(start, control, t), _between(control, end, t), t) for t in steps]


def _between(a: Point, b: Point, t: float) -> Point:
    return a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t
