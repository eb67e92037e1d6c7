"""A puzzle's key, to and from the fields of a record in the release's format."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from matchbox.benchmarks.mathsticks.board.rules import (
    RELEASE_MAX_MOVES,
    IllegalMove,
    Move,
    format_moves,
    is_true,
    parse_equation,
    play,
    read_board,
)
from matchbox.benchmarks.mathsticks.board.solver import Solution
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json

Option = tuple[Move, ...]

# The release calls the number of moves a mode.
_MODES = (1, 2, 3)
KEY_FIELDS = (*(f"mode_{mode}_solution" for mode in _MODES), "option_answer")
_SPACED = str.maketrans({sign: f" {sign} " for sign in "-+="})
_MOVE = re.compile(r"\s*Move\(\s*(\w+)\s*,\s*(\w+)\s*\)\s*")


def key_fields(solutions: Sequence[Solution], options: Sequence[Option], max_moves: int) -> Json:
    modes = _MODES[:max_moves]
    listed = {
        f"mode_{mode}_solution": [_write_solution(s) for s in solutions if len(s.moves) == mode]
        for mode in modes
    }
    return {
        "solution_num": [len(entries) for entries in listed.values()],
        **listed,
        "option_answer": {
            f"mode_{mode}": [_write_option(option) for option in options if len(option) == mode]
            for mode in modes
        },
    }


def max_moves_of(record: Json) -> int:
    """A three-move key has a list for three moves, even an empty one."""
    options = record.get("option_answer")
    lists = record.get("mode_3_solution"), isinstance(options, dict) and options.get("mode_3")
    return 3 if any(isinstance(found, list) for found in lists) else RELEASE_MAX_MOVES


def read_solutions(problem: str, record: Json) -> tuple[Solution, ...]:
    solutions = []
    for mode in _MODES:
        field = f"mode_{mode}_solution"
        for stated, texts in _entries(record, field, "solution", "moves"):
            found = [_MOVE.fullmatch(text) for text in _texts(texts, mode, f"{field} moves")]
            if not all(found):
                raise MatchboxError(f"{field} moves must read like 'Move(A5, A0)': {texts!r:.60}")
            solution = played(problem, tuple((move[1], move[2]) for move in found if move))
            if solution.equation != parse_equation(stated):
                raise MatchboxError(
                    f"{field} lists {stated}, but its moves give {solution.equation}"
                )
            solutions.append(solution)
    return tuple(solutions)


def read_options(record: Json) -> tuple[Option, ...]:
    by_mode = record.get("option_answer")
    if by_mode is None:
        return ()
    if not isinstance(by_mode, dict) or not by_mode.keys() <= {f"mode_{mode}" for mode in _MODES}:
        raise MatchboxError(f"option_answer must hold mode_1 and mode_2: {by_mode!r:.60}")
    return tuple(
        tuple(zip(*(_texts(side, mode, f"mode_{mode} places") for side in sides), strict=True))
        for mode in _MODES
        for sides in _entries(by_mode, f"mode_{mode}", "pick", "place")
    )


@lru_cache(maxsize=64)  # a key lists the same moves twice: as a solution, and as an option
def played(problem: str, moves: Option) -> Solution:
    """The solution that a key's moves stand for."""
    try:
        shown = read_board(problem, play(problem, moves, len(moves)))
    except IllegalMove as error:
        raise MatchboxError(f"the key lists {format_moves(moves):.60}, but {error}") from None
    if not is_true(shown):
        raise MatchboxError(f"the key lists {format_moves(moves)}, which gives {shown}")
    return Solution(shown, moves)


def _write_solution(solution: Solution) -> Json:
    return {
        "solution": solution.equation.translate(_SPACED),
        "moves": [format_moves([move]) for move in solution.moves],
    }


def _write_option(option: Option) -> Json:
    pick, place = (list(side) if len(side) > 1 else side[0] for side in zip(*option, strict=True))
    return {"pick": pick, "place": place}


def _entries(holder: Json, field: str, *names: str) -> Iterator[list[Any]]:
    """The named values of each object in a list that may be absent."""
    entries = holder.get(field)
    if entries is None:
        return
    if not isinstance(entries, list):
        raise MatchboxError(f"{field} must be a list: {entries!r:.60}")
    for entry in entries:
        if not isinstance(entry, dict) or not entry.keys() >= set(names):
            raise MatchboxError(f"each of {field} needs {' and '.join(names)}: {entry!r:.60}")
        yield [entry[name] for name in names]


def _texts(value: Any, count: int, what: str) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if len(texts) != count or not all(isinstance(text, str) for text in texts):
        raise MatchboxError(f"{what} must be {count} string(s): {value!r:.60}")
    return texts
