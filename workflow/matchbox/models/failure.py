"""What a failed call means: try again, give up on the item, or stop the model."""

from dataclasses import dataclass
from typing import Literal

from matchbox.core.reply import Usage

Kind = Literal[
    "transient",  # try again
    "throttled",  # try again, more slowly
    "quota",  # as throttled, but it may be for good
    "silent",  # the wait ran out, and would again
    "item",  # this request is refused
    "no_pictures",  # every request with a picture is refused
    "fatal",  # every request is refused
]


@dataclass(frozen=True)
class Failure:
    kind: Kind
    cause: str
    advice: str = "Run again: only what is missing is asked."
    retry_after_s: float | None = None
    usage: Usage | None = None  # what was billed all the same
    cut_off: bool = False  # it may have been billed, and no usage says for how much


@dataclass(frozen=True)
class Fault:
    """An error as the endpoint reported it, under any status."""

    status: int
    body: object
    usage: Usage | None = None
    retry_after_s: float | None = None
    cut_off: bool = False


def disk_failure(error: OSError) -> Failure:
    cause = f"the store cannot be written: {error.strerror}"
    return Failure("fatal", cause, "Free some disk space or change `store`, and run again.")
