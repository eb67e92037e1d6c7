"""A data set's `random` baseline: one of the letters that the request offers, or else a digit."""

import re

from matchbox.core.files import digest
from matchbox.core.request import Request
from matchbox.core.task import Task
from matchbox.graders.choice import LETTERS

_AS_WE_LETTER = re.compile(r"(?:^|(?<=\s)(?=A))([A-Z])\. ", re.MULTILINE)
_AS_OTHERS_DO = re.compile(r"(?<![\w\\])([A-Z])[.):]")


def answer(baseline: str, task: Task, request: Request, repeat: int) -> str:
    guesses = "0123456789"
    if task.options["has_choices"]:
        guesses = _offered(_AS_WE_LETTER.findall(request.prompt)) or guesses
    elif task.options["grader"] == "choice":
        guesses = _offered(_AS_OTHERS_DO.findall(request.prompt)) or LETTERS[:4]
    # Problems may differ in their pictures alone.
    seen = [request.prompt, str(repeat), *(picture.sha256 for picture in request.pictures)]
    return f"A guess: \\boxed{{{guesses[int(digest(seen), 16) % len(guesses)]}}}"


def _offered(labels: list[str]) -> str:
    """The last run of A, B, C and so on. Earlier ones may be the examples of a prompt."""
    offered = run = ""
    for label in labels:
        if label == "A":
            run = label
        elif run and LETTERS.startswith(run + label):
            offered = run = run + label
    return offered
