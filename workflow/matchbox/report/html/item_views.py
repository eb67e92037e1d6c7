"""What the page shows of one item, and of one answer to it."""

from base64 import b64encode
from collections.abc import Iterator

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import SIGNS, format_moves, read_board
from matchbox.benchmarks.mathsticks.board.solver import solve
from matchbox.benchmarks.mathsticks.board_rule import replay
from matchbox.benchmarks.mathsticks.pictures.geometry import (
    CELL_WIDTH,
    EQUALS_CENTRES,
    SIGN_CENTRE,
    is_upright,
    picture_size,
    place_centres,
)
from matchbox.core.files import Json
from matchbox.core.wording import dollars
from matchbox.report.html.mathml import typeset_answer, typeset_prose


def puzzle_view(record: Json, picture: bytes) -> Json:
    equation = record["problem"]
    listed = {solution.equation for solution in Puzzle.from_record(record).solutions}
    bars = {"=": EQUALS_CENTRES} | dict.fromkeys(SIGNS, (SIGN_CENTRE,))
    return {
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


def problem_view(record: Json) -> Json:
    return {
        "problem": typeset_prose(record["problem"]),
        "gold": record["answer"],
        "goldTypeset": typeset_answer(record["answer"]),
        "source": record["source"],
    }


def answer_view(task: str, record: Json) -> Json:
    view = {
        "reason": record["reason"],
        "extracted": record["extracted"],
        "reply": record["response_raw"],
        "reasoning": record["reasoning"],
        "facts": list(_facts(record)),
    }
    if record["extracted"] is None or task == "mathsticks/read":
        return view
    if task == "arxivmath":
        return view | {"extractedTypeset": typeset_answer(record["extracted"])}
    played = replay(record["problem"], record["response_raw"])
    view["moves"] = played.moves
    if played.lit is not None:
        view |= {"lit": sorted(played.lit), "shows": read_board(record["problem"], played.lit)}
    return view


def _facts(record: Json) -> Iterator[str]:
    if usage := record["usage"]:
        yield f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    if record["cost_usd"] is not None:
        yield dollars(record["cost_usd"])
    if record["latency_s"] is not None:
        yield f"{record['latency_s']:.1f} s"
    labels = {"finish_reason": "finish:", "served_model": "served by", "answered_at": "at"}
    yield from (f"{label} {record[key]}" for key, label in labels.items() if record[key])
