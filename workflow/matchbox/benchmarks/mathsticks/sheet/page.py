"""Write a sheet: one offline page with a task's pictures and prompts, and no solution."""

import base64
import json
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from matchbox.benchmarks.interface import PlannedTask
from matchbox.benchmarks.mathsticks import items
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import places
from matchbox.benchmarks.mathsticks.generation.sampling import draw_pool, searched_census
from matchbox.benchmarks.mathsticks.pictures.gathering import gather_pictures
from matchbox.benchmarks.mathsticks.pictures.geometry import picture_size, place_centres
from matchbox.benchmarks.mathsticks.pictures.pixels import read_equation
from matchbox.benchmarks.mathsticks.pictures.styles import style_named
from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.benchmarks.mathsticks.sets.selection import Source, subset_of
from matchbox.benchmarks.mathsticks.settings import MathSticks
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, plain, write_text
from matchbox.core.request import Request, media_type

MAX_PUZZLES = 1000
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Question:
    """One puzzle as the page holds it."""

    id: str
    problem: str  # for the saved file; the page does not show it
    prompt: str
    picture: str | None  # a data URL
    places: list[str]
    centres: dict[str, tuple[float, float]]  # as shares of the picture's width and height


def write_sheet(output: Path, planned: PlannedTask, settings: MathSticks, source: Source) -> int:
    """Returns the number of puzzles. Nothing under results/ is read or written."""
    task, puzzles = planned.task, _puzzles(settings, source)
    with TemporaryDirectory() as folder:
        if task.regime != "symbolic":
            gather_pictures(puzzles, source, style_named(task.style).name, Path(folder))
        task = replace(task, options=task.options | {"pictures": folder})
        questions = [
            _question(puzzle, items.request(task, items.as_item(puzzle), planned.prompt.template))
            for puzzle in puzzles
        ]
    sheet = {
        "task": task.name,
        "title": task.title,
        "reading": task.regime == "read",
        "maxMoves": settings.max_moves,
        "questions": plain(questions),
    }
    # The browser keeps progress under this key, so that of another sheet is never taken for it.
    data = json.dumps(sheet | {"key": digest(sheet)[:16]}).replace("<", "\\u003c")
    page, style, script = (
        (_FOLDER / name).read_text(encoding="utf-8")
        for name in ("sheet.html", "sheet.css", "sheet.js")
    )
    write_text(output, Template(page).substitute(style=style, script=script, data=data))
    return len(questions)


def _puzzles(settings: MathSticks, source: Source) -> list[Puzzle]:
    """The very puzzles that a run with these settings asks."""
    criteria, seed, max_moves = settings.criteria, settings.seed, settings.max_moves
    if source.pool:
        pool = read_puzzles(source.pool, max_moves)
    else:
        sizes = settings.pool_per_level, settings.per_level
        pool = draw_pool(searched_census(max_moves), max_moves, criteria, seed, *sizes)
    per_level, limit = settings.asked_per_level, settings.limit
    puzzles = subset_of(pool, source.kind, criteria, seed, per_level, limit).puzzles
    if len(puzzles) > MAX_PUZZLES:
        raise MatchboxError(
            f"a sheet holds at most {MAX_PUZZLES:,} puzzles, and this set has {len(puzzles):,}; "
            "set `limit` to take a sample of them"
        )
    return puzzles


def _question(puzzle: Puzzle, request: Request) -> Question:
    equation = puzzle.problem
    question = Question(puzzle.id, equation, request.prompt, None, places(equation), {})
    if not request.pictures:
        return question
    data = request.pictures[0].read()
    url = f"data:{media_type(data)};base64,{base64.b64encode(data).decode()}"
    return replace(question, picture=url, centres=_centres(equation, data))


def _centres(equation: str, picture: bytes) -> dict[str, tuple[float, float]]:
    """Empty for a user's picture that is laid out in another way. Its moves must then be typed."""
    try:
        if read_equation(picture) != equation:
            return {}
    except MatchboxError:
        return {}
    width, height = picture_size(equation)
    return {place: (x / width, y / height) for place, (x, y) in place_centres(equation).items()}
