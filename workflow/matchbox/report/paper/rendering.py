"""Drawings as PDF and SVG files, through matplotlib: the same bytes on every run."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text as Label
from matplotlib.transforms import Affine2D

from matchbox.core.files import replacing
from matchbox.report.paper.shapes import INK, Box, Dot, Drawing, Line, Shape, Text
from matchbox.report.paper.typeface import spelled, write_subset

_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "matchbox",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,  # names may hold $
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Helvetica", "Arial"],
    "hatch.linewidth": 0.4,
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None, "Producer": None}}
_HALF_A_CAPITAL = 0.36


def write_drawings(drawings: Mapping[Path, Drawing]) -> None:
    """Each in the format of its file's ending."""
    texts = {s.text for d in drawings.values() for s in d.shapes if isinstance(s, Text)}
    with TemporaryDirectory() as folder, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's matplotlibrc must not change results
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's viewer has other fonts
        font = Path(folder) / "font.ttf"
        write_subset(spelled("lp" + "".join(texts)), font)  # matplotlib measures lines by "lp"
        for path, drawing in drawings.items():
            figure = _figure(drawing, font, embedded=path.suffix == ".pdf")
            with replacing(path) as temporary:
                figure.savefig(temporary, metadata={"Creator": None, **_UNDATED[path.suffix]})


def _figure(drawing: Drawing, font: Path, embedded: bool) -> Figure:
    width, height = drawing.width, drawing.height + 2
    figure = Figure(figsize=(width / 72, height / 72))
    from_top = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
    for shape in drawing.shapes:
        artist = _artist(shape, font, embedded)
        artist.set_transform(from_top)
        artist.set_zorder(0)
        figure.add_artist(artist)
    return figure


def _artist(shape: Shape, font: Path, embedded: bool) -> Artist:
    match shape:
        case Text(x, y, text, align, size, colour):
            face = FontProperties(family=["sans-serif"], size=size, fname=font)
            shown = spelled(text) if embedded else text
            baseline = y + _HALF_A_CAPITAL * size
            return Label(x, baseline, shown, color=colour, ha=align, fontproperties=face)
        case Line(xs, ys, colour, width, dashes):
            return Line2D(xs, ys, color=colour, lw=width, ls=dashes, solid_capstyle="butt")
        case Dot(x, y, colour, hollow, marker):
            fill = "white" if hollow else colour
            return Line2D([x], [y], color=colour, marker=marker, ms=3.8, mew=0.8, mfc=fill)
        case Box(left, top, width, height, fill, hatch):
            return Rectangle((left, top), width, height, fc=fill, ec=INK, lw=0.3, hatch=hatch)
