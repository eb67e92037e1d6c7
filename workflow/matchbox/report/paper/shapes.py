"""A figure as plain shapes, measured in points from its top left corner.

Laying figures out by hand spares the CPU that matplotlib's axes take, and a name can be
measured before room is made for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

COLUMN_WIDTH = 234.0  # 3.25 inches
SIZE, SMALL, LEADING = 7.0, 6.0, 8.5
INK, BLUE, GREY, PALE = "#000000", "#0b4f8a", "#666666", "#d4d4d4"


@dataclass(frozen=True)
class Text:
    x: float
    y: float  # of its middle
    text: str
    align: Literal["left", "center", "right"] = "left"
    size: float = SIZE
    colour: str = INK


@dataclass(frozen=True)
class Line:
    xs: Sequence[float]
    ys: Sequence[float]
    colour: str = INK
    width: float = 0.8
    dashes: str = "-"


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    colour: str = BLUE
    hollow: bool = False
    marker: str = "o"


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float
    fill: str = "white"
    hatch: str = ""

    def meets(self, other: "Box") -> bool:
        across = self.left < other.left + other.width and other.left < self.left + self.width
        return across and self.top < other.top + other.height and other.top < self.top + self.height


Shape = Text | Line | Dot | Box


@dataclass
class Drawing:
    """It grows downwards. Later shapes lie over earlier ones."""

    width: float = COLUMN_WIDTH
    height: float = 3.0
    shapes: list[Shape] = field(default_factory=list)

    def add(self, *shapes: Shape) -> None:
        self.shapes += shapes

    def next_line(self) -> float:
        """Make room for a line of text, and give its middle."""
        self.height += LEADING
        return self.height - LEADING / 2
