"""A list of substitutions."""

import re
from collections.abc import Callable


class Rules:
    """Patterns with their replacements, applied in order."""

    def __init__(self, *rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> None:
        self._rules = [(re.compile(pattern, re.DOTALL), change) for pattern, change in rules]

    def apply(self, text: str) -> str:
        for pattern, change in self._rules:
            if pattern.search(text):  # far cheaper than a substitution that finds nothing
                text = pattern.sub(change, text)
        return text
