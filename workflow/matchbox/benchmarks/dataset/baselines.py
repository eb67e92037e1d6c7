"""A data set's `random` baseline."""

from matchbox.core.files import digest
from matchbox.core.request import Request
from matchbox.core.task import Task


def answer(baseline: str, task: Task, request: Request, repeat: int) -> str:
    return f"A guess: \\boxed{{{int(digest([request.prompt, str(repeat)]), 16) % 10}}}"
