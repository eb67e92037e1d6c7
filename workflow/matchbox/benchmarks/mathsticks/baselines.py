"""Two stand-ins for a model. Like a model, they see only the request and reply with text."""

from random import Random

from matchbox.benchmarks.mathsticks.board.rules import (
    RELEASE_MAX_MOVES,
    SIGNS,
    format_moves,
    lit_places,
    places,
)
from matchbox.benchmarks.mathsticks.board.solver import solve
from matchbox.benchmarks.mathsticks.pictures.pixels import read_equation
from matchbox.benchmarks.mathsticks.prompts import described_equation
from matchbox.core.errors import MatchboxError
from matchbox.core.request import Request
from matchbox.core.task import Task


def answer(baseline: str, task: Task, request: Request, repeat: int) -> str:
    seen = task.regime, request.prompt, request.pictures[0].read() if request.pictures else None
    seed, max_moves = task.options["seed"], task.options["max_moves"]
    if baseline == "pixel-solver":
        return solve_picture(*seen, max_moves)
    return random_reply(*seen, f"{seed}/{request.id}/{repeat}", max_moves)


def solve_picture(
    regime: str, prompt: str, png: bytes | None, max_moves: int = RELEASE_MAX_MOVES
) -> str:
    """Read the board from the picture alone, whatever the prompt gives away, and solve it."""
    if png is None:
        raise MatchboxError(f"pixel-solver needs a picture, and the {regime} regime sends none")
    try:
        equation = read_equation(png)
    except MatchboxError as error:
        return _give_up(error)
    if regime == "read":
        return _reply("I read the picture.", equation)
    solutions = solve(equation, max_moves)
    if not solutions:
        return f"The picture shows {equation}, which has no solution."
    words = f"The picture shows {equation}, which can become {solutions[0].equation}."
    return _reply(words, format_moves(solutions[0].moves))


def random_reply(
    regime: str, prompt: str, png: bytes | None, seed: str, max_moves: int = RELEASE_MAX_MOVES
) -> str:
    """Move one stick to an empty place, or up to three if allowed. In `read`, guess an equation."""
    random = Random(seed)
    if regime == "read":
        a, b, c = (random.randrange(100) for _ in range(3))
        return _reply("I guess.", f"{a}{random.choice(list(SIGNS))}{b}={c}")
    try:
        equation = described_equation(prompt) if png is None else read_equation(png)
    except MatchboxError as error:
        return _give_up(error)
    lit = lit_places(equation)
    empty = [place for place in places(equation) if place not in lit]
    if not empty:
        return "The board has no empty place."
    count = min(random.randint(1, 3), len(empty)) if max_moves == 3 else 1
    moves = zip(random.sample(sorted(lit), count), random.sample(empty, count), strict=True)
    words = "I move a stick at random." if count == 1 else "I move sticks at random."
    return _reply(words, format_moves(moves))


def _reply(words: str, answer: str) -> str:
    return f"{words}\n\n\\boxed{{{answer}}}"


def _give_up(error: MatchboxError) -> str:
    """One odd request costs a baseline that item, not the run."""
    return f"I cannot answer: {error}."
