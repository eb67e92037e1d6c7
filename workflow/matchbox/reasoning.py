"""Tell a model's inline thinking from its answer."""

import re

_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (reasoning, answer).

    Some chat templates open the tag themselves, so a lone `</think>` ends reasoning that began at
    the start. A `<think>` that never closes runs to the end.
    """
    reasoning: list[str] = []
    answer: list[str] = []
    thinking = False
    start = 0
    for tag in _TAG.finditer(text):
        (reasoning if thinking else answer).append(text[start : tag.start()])
        if tag[1] and not thinking:
            reasoning += answer
            answer = []
        thinking = not tag[1]
        start = tag.end()
    (reasoning if thinking else answer).append(text[start:])
    return "".join(reasoning), "".join(answer)
