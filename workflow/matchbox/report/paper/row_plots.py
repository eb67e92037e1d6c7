"""The figures that have a line for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matchbox.core.table import Cell
from matchbox.core.wording import percent
from matchbox.report.paper.key import add_caption, add_key
from matchbox.report.paper.shapes import (
    BLUE,
    GREY,
    INK,
    LEADING,
    PALE,
    SMALL,
    Box,
    Dot,
    Drawing,
    Line,
    Shape,
    Text,
)
from matchbox.report.paper.typeface import width_of, wrapped
from matchbox.report.tables.accuracy import Estimate
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.release_dates import Split

_MOST_ROWS = 30
_NAMES_SHARE = 0.42  # of the width, at most
_VALUES_WIDTH = 36.0
_ACCURACY = "Accuracy, with its 95% interval"
_BAND = " Hollow: incomplete; the band reaches its upper bound."
# Shade and hatching, so that outcomes differ without colour. No task has both of the first greys.
_FILLS = {
    "correct": (BLUE, ""),
    "wrong": ("#a0a0a0", ""),
    "false_equation": ("#a0a0a0", ""),
    "illegal_move": ("#e0e0e0", ""),
    "illegible": ("#a0a0a0", "||||||"),
    "undecided": ("#e0e0e0", "......"),
    "no_answer": ("white", "//////"),
    "truncated": ("white", "xxxxxx"),
    "refused": ("white", "------"),
    "unanswered": ("white", ""),
}


@dataclass(frozen=True)
class _Track:
    """Where 0% and 100% lie."""

    left: float
    right: float

    def at(self, share: float) -> float:
        return self.left + share * (self.right - self.left)


def accuracies(board: Leaderboard, drawing: Drawing) -> Drawing:
    top = drawing.height
    left, ys = _add_rows(drawing, board)
    track = _Track(left, drawing.width - _VALUES_WIDTH)
    _add_axis(drawing, [track], top)
    for row, y in zip(board.rows, ys, strict=False):
        estimate = Estimate.of(row)
        drawing.add(*_marks(estimate, track, y, GREY if row.kind == "baseline" else BLUE))
        drawing.add(Text(drawing.width - 1, y, estimate.text, "right"))
    if people := board.reference:
        drawing.add(Line([track.at(people.accuracy)] * 2, [top, ys[-1] + 5], INK, 0.6, "--"))
    dashed = f" Dashed: {people.name}, {percent(people.accuracy)} as published." if people else ""
    add_caption(drawing, f"{_ACCURACY}.{_gaps(board)}{dashed}{_cut(len(board.rows))}")
    return drawing


def group_accuracies(board: Leaderboard) -> Drawing:
    """A panel for each group, as many side by side as stay legible."""
    drawing, groups = Drawing(), list(board.group_columns.values())
    across = len(groups) if len(groups) <= 4 else 3
    for start in range(0, len(groups), across):
        left = _names_width(drawing, [board.name_cell(row) for row in board.rows])
        step = (drawing.width - left + 4) / across
        tracks = {
            group: _Track(left + n * step, left + (n + 1) * step - 10)
            for n, group in enumerate(groups[start : start + across])
        }
        headings = {group: wrapped(group, step - 2, SMALL) for group in tracks}
        for line in range(max(map(len, headings.values()))):
            y = drawing.next_line()
            for group, track in tracks.items():
                words = headings[group][line : line + 1]
                drawing.add(*(Text(track.at(0.5), y, w, "center", SMALL) for w in words))
        top = drawing.height
        _, ys = _add_rows(drawing, board)
        _add_axis(drawing, list(tracks.values()), top)
        for row, y in zip(board.rows, ys, strict=False):
            for group, track in tracks.items():
                estimate = Estimate.of_slice(row, board.grouping, group)
                drawing.add(*_marks(estimate, track, y, GREY if row.kind == "baseline" else BLUE))
    caption = f"Accuracy (%) by {board.grouping}, with its 95% interval."
    add_caption(drawing, caption + _gaps(board) + _cut(len(board.rows)))
    return drawing


def outcomes(board: Leaderboard) -> Drawing:
    drawing = Drawing()
    left, ys = _add_rows(drawing, board)
    track = _Track(left, drawing.width - 9)
    _add_axis(drawing, [track], 3)
    for row, y in zip(board.rows, ys, strict=False):
        start = track.left
        for outcome in (outcome for outcome in board.outcomes if row.outcomes[outcome]):
            width = track.at(row.outcomes[outcome] / row.total) - track.left
            drawing.add(Box(start, y - 3.5, width, 7, *_FILLS[outcome]))
            start += width
    add_caption(drawing, f"Share of the answers.{_cut(len(board.rows))}")
    add_key(drawing, {o.replace("_", " "): [Box(0, -3, 12, 6, *_FILLS[o])] for o in board.outcomes})
    return drawing


def release(splits: Sequence[Split]) -> Drawing:
    drawing = Drawing()
    left, ys = _add_names(drawing, [split.name for split in splits], least_height=2 * LEADING)
    track = _Track(left, drawing.width - _VALUES_WIDTH)
    _add_axis(drawing, [track], 3)
    for split, y in zip(splits, ys, strict=False):
        for side, at, colour, marker in (
            (split.before, y - 3.6, GREY, "s"),
            (split.after, y + 3.6, BLUE, "o"),
        ):
            drawing.add(*(_marks(side, track, at, colour, marker) if side else []))
            drawing.add(Text(drawing.width - 1, at, side.text if side else "–", "right"))
    gaps = any(side.unanswered for s in splits for side in (s.before, s.after) if side)
    add_caption(drawing, f"{_ACCURACY}.{_BAND * gaps}{_cut(len(splits))}")
    before, after = Dot(6, 0, GREY, marker="s"), Dot(6, 0)
    add_key(drawing, {"problems from before release": [before], "from after": [after]})
    return drawing


def _gaps(board: Leaderboard) -> str:
    return _BAND if "unanswered" in board.outcomes else ""


def _cut(rows: int) -> str:
    return f" The best {_MOST_ROWS} rows of {rows}." if rows > _MOST_ROWS else ""


def _marks(
    estimate: Estimate, track: _Track, y: float, colour: str, marker: str = "o"
) -> Iterator[Shape]:
    if estimate.unanswered:
        yield Line([track.at(estimate.accuracy), track.at(estimate.upper_bound)], [y, y], PALE, 5)
    yield Line([track.at(end) for end in estimate.ci95], [y, y], colour)
    yield Dot(track.at(estimate.accuracy), y, colour, estimate.unanswered > 0, marker)


def _add_rows(drawing: Drawing, board: Leaderboard) -> tuple[float, list[float]]:
    return _add_names(drawing, [board.name_cell(row) for row in board.rows])


def _names_width(drawing: Drawing, names: Sequence[Cell]) -> float:
    widths = [max(width_of(n.text), width_of(", ".join(n.tags), SMALL)) for n in names[:_MOST_ROWS]]
    return min(max(widths) + 0.1, _NAMES_SHARE * drawing.width) + 8


def _add_names(
    drawing: Drawing, names: Sequence[Cell], least_height: float = LEADING
) -> tuple[float, list[float]]:
    """Gives where the room beside them starts, and each one's middle."""
    left, middles = _names_width(drawing, names), []
    for name in names[:_MOST_ROWS]:
        lines = wrapped(name.text, left - 8)
        tags = wrapped(", ".join(name.tags), left - 8, SMALL) if name.tags else []
        tall = 7.2 * len(lines + tags)
        middles.append(drawing.height + (max(tall, least_height) + 3) / 2)
        ys = (middles[-1] - tall / 2 + 7.2 * (n + 0.5) for n in range(len(lines + tags)))
        drawing.add(*(Text(left - 6, next(ys), line, "right") for line in lines))
        drawing.add(*(Text(left - 6, next(ys), tag, "right", SMALL, GREY) for tag in tags))
        drawing.height += max(tall, least_height) + 3
    return left, middles


def _add_axis(drawing: Drawing, tracks: Sequence[_Track], top: float) -> None:
    bottom, y = drawing.height, drawing.next_line() + 1
    for track in tracks:
        narrow = track.right - track.left < 90
        for share in (0, 0.5, 1) if narrow else (0, 0.25, 0.5, 0.75, 1):
            drawing.add(Line([track.at(share)] * 2, [top, bottom], PALE, 0.4))
            if not narrow:
                drawing.add(Text(track.at(share), y, percent(share, 0), "center", SMALL))
        if narrow:
            drawing.add(Text(track.left - 2, y, "0", "left", SMALL))
            drawing.add(Text(track.right + 1, y, "100", "right", SMALL))
    drawing.height += 2
