"""One imported answer, whichever tool wrote it."""

from dataclasses import dataclass, replace

from matchbox.core.reply import Reply
from matchbox.core.user_files import Row
from matchbox.models.apis.endings import reread

MAX_REPEATS = 1000


@dataclass(frozen=True)
class Prediction:
    row: Row
    id: str | None
    repeat: int | None  # None: its place among the item's answers says
    reply: Reply | None
    error: str | None = None
    prompt: str | None = None  # a harness's ids are its own, so its answers are joined by this
    model: str | None = None
    temperature: str = ""


def usable(
    reply: Reply, error: str | None, *, finished: bool = False
) -> tuple[Reply | None, str | None]:
    """The reply as we would keep it, or why there is none. `finished` vouches for an empty one."""
    said, failure = " ".join(reply.text.split()), " ".join((error or "").split())
    if failure and (said in failure or failure in said[: len(failure) + 40]):
        return None, error
    if (read := reread(reply)) is None:
        return None, error or f"the reply broke off with {reply.finish_reason!r}"
    read = replace(read, text=reply.text, reasoning=reply.reasoning)
    if read.ending in ("complete", "unknown") and not (finished or said or reply.reasoning.strip()):
        return None, error or "the reply was empty"
    return read, error
