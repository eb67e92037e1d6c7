"""The figures' font. It ships with matplotlib, so no layout depends on a machine's fonts."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from matchbox.core.wording import code_point, one_line
from matchbox.report.paper.shapes import SIZE

FONT = Path(get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"


def spelled(text: str) -> str:
    """With its code for each character that the font lacks, so that names stay distinct."""
    return "".join(c if _font().get_char_index(ord(c)) else code_point(c) for c in text)


def width_of(text: str, size: float = SIZE) -> float:
    return size * sum(map(_advance, spelled(text)))


def wrapped(text: str, width: float, size: float = SIZE) -> list[str]:
    """Lines that fit, broken after a space or a hyphen where one is near."""
    lines = [""]
    for character in one_line(text):
        if character != " " and width_of(lines[-1] + character, size) > width:
            line = lines.pop()
            cut = max(map(line.rfind, " -_/")) + 1
            lines += [line[:cut], line[cut:]] if cut > len(line) / 2 else [line, ""]
        lines[-1] += character
    return [line.strip() for line in lines]


def write_subset(characters: str, path: Path) -> None:
    """Each PDF cuts its own font from this one, in a tenth of the time that the whole takes."""
    from fontTools import subset

    options = subset.Options(layout_features=[], hinting=False, glyph_names=True)
    options.drop_tables += ["FFTM", "GPOS", "GSUB", "GDEF", "MATH", "kern"]
    cutter = subset.Subsetter(options)
    cutter.populate(text=characters)
    with subset.load_font(FONT, options) as font:
        cutter.subset(font)
        font.save(path)


@cache
def _font() -> FT2Font:
    font = FT2Font(str(FONT))
    font.set_size(100, 72)
    return font


@cache
def _advance(character: str) -> float:
    """As a share of the font's size."""
    return _font().load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
