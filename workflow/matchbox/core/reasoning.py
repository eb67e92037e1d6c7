"""Tell a model's inline thinking from its answer."""

import re

_BLOCK = re.compile(r"<think(?:ing)?>(.*?)(?:</think(?:ing)?>|\Z)", re.IGNORECASE | re.DOTALL)
_UP_TO_LONE_END = re.compile(r"(.*)</think(?:ing)?>", re.IGNORECASE | re.DOTALL)


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (reasoning, answer).

    Some chat templates open the tag themselves, so a lone `</think>` ends reasoning that began at
    the start. A `<think>` that never closes runs to the end.
    """
    parts = _BLOCK.split(text)
    reasoning, answer = "".join(parts[1::2]), "".join(parts[::2])
    if opening := _UP_TO_LONE_END.match(answer):
        return opening[1] + reasoning, answer[opening.end() :]
    return reasoning, answer
