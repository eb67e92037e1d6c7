"""Evaluate models on MathSticks and ArXiv-Math. The names in `__all__` are the public library."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from matchbox.errors import MatchboxError

if TYPE_CHECKING:
    from matchbox.launcher import run
    from matchbox.maths.grading import grade_boxed
    from matchbox.sticks.drawing import render
    from matchbox.sticks.grading import grade_moves
    from matchbox.sticks.solver import solve

__version__ = "0.1.0"
__all__ = ["MatchboxError", "grade_boxed", "grade_moves", "render", "run", "solve"]

# Loaded on first use, so that `import matchbox` costs nothing.
_HOMES = {
    "grade_boxed": "maths.grading",
    "grade_moves": "sticks.grading",
    "render": "sticks.drawing",
    "run": "launcher",
    "solve": "sticks.solver",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'matchbox' has no attribute {name!r}")
    return getattr(import_module(f"matchbox.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
