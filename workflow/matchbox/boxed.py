"""Find the final boxed answer in a reply."""

import re

from matchbox.reasoning import split_reasoning

_TOKEN = re.compile(r"\\boxed\s*\{|\\.|[{}]", re.DOTALL)


def last_box(response: str) -> str | None:
    """The last non-empty balanced box outside the reasoning. An unclosed final box is no answer."""
    _, answer = split_reasoning(response)
    found = None
    depth = start = 0
    for token in _TOKEN.finditer(answer):
        if token[0].startswith("\\boxed"):
            start = start if depth else token.end()
            depth += 1
        elif depth and token[0] in "{}":
            depth += 1 if token[0] == "{" else -1
            if not depth:
                found = answer[start : token.start()].strip() or found
    return None if depth else found
