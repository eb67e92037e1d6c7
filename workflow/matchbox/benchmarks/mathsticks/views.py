"""What the page shows of a puzzle, and of one answer to it."""

from base64 import b64encode
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import SIGNS, format_moves, read_board
from matchbox.benchmarks.mathsticks.board.solver import solve
from matchbox.benchmarks.mathsticks.pictures.geometry import (
    CELL_WIDTH,
    EQUALS_CENTRES,
    SIGN_CENTRE,
    is_upright,
    picture_size,
    place_centres,
)
from matchbox.benchmarks.mathsticks.replies.board_rule import replay
from matchbox.core.files import Json
from matchbox.core.task import Item, Task

ASSETS = [Path(__file__).with_name("views.js")]


def item_view(task: Task, item: Item) -> Json:
    record = item.fields
    picture = Path(task.options["pictures"], record["image"]).read_bytes()
    equation = record["problem"]
    listed = {solution.equation for solution in Puzzle.from_record(record).solutions}
    bars = {"=": EQUALS_CENTRES} | dict.fromkeys(SIGNS, (SIGN_CENTRE,))
    return {
        "label": equation,
        "equation": equation,
        "picture": "data:image/png;base64," + b64encode(picture).decode(),
        "size": picture_size(equation),
        "places": {
            place: (*centre, is_upright(place)) for place, centre in place_centres(equation).items()
        },
        "bars": [
            (cell * CELL_WIDTH + x, y)
            for cell, glyph in enumerate(equation)
            for x, y in bars.get(glyph, ())
        ],
        "solutions": [
            {"equation": s.equation, "moves": format_moves(s.moves), "listed": s.equation in listed}
            for s in solve(equation)
        ],
    }


def answer_view(task: Task, item: Item, reply: str, extracted: str) -> Json:
    if task.regime == "read":
        return {}
    equation = item.fields["problem"]
    played = replay(equation, reply)
    if played.lit is None:
        return {"moves": played.moves}
    shows = read_board(equation, played.lit)
    return {"moves": played.moves, "lit": sorted(played.lit), "shows": shows}
