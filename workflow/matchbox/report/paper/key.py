"""What stands under a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matchbox.report.paper.shapes import SMALL, Box, Dot, Drawing, Line, Shape, Text
from matchbox.report.paper.typeface import width_of, wrapped

_SAMPLE_WIDTH = 15.0


def add_caption(drawing: Drawing, text: str) -> None:
    for line in wrapped(text, drawing.width - 4, SMALL):
        drawing.add(Text(drawing.width / 2, drawing.next_line(), line, "center", SMALL))


def add_key(drawing: Drawing, entries: Mapping[str, Sequence[Shape]]) -> None:
    """Entries flow like words. Each has a sample, up to 12 points wide, drawn from (0, 0)."""
    x, y = drawing.width, 0.0
    for name, sample in entries.items():
        indent = _SAMPLE_WIDTH if sample else 0
        if x + indent + width_of(name, SMALL) > drawing.width - 2:
            x, y = 2, drawing.next_line()
        drawing.add(*(_moved(shape, x, y) for shape in sample))
        for number, line in enumerate(wrapped(name, drawing.width - 4 - indent, SMALL)):
            y = drawing.next_line() if number else y
            drawing.add(Text(x + indent, y, line, size=SMALL))
        x += indent + width_of(name, SMALL) + 8


def _moved(shape: Shape, x: float, y: float) -> Shape:
    match shape:
        case Line():
            return replace(shape, xs=[x + at for at in shape.xs], ys=[y + at for at in shape.ys])
        case Box():
            return replace(shape, left=x + shape.left, top=y + shape.top)
        case Dot() | Text():
            return replace(shape, x=x + shape.x, y=y + shape.y)
