"""Find the final boxed answer in a reply."""

import re
from dataclasses import dataclass

from matchbox.core.reasoning import split_reasoning

# Braces are matched only this many characters either side of the final box, so that a reply of
# millions of braces costs one pass of a regular expression.
REACH = 50_000

# Models echo the prompt's empty box, sometimes with a placeholder in it.
_BLANK = r"(?:[\s~.…]|\\[,;:! ]|\\(?:q?quad|[lc]?dots|cdot)\b|(?:\\text)?\{\s*+\})*+"
_OPENING = rf"\\(?:boxed|fbox|framebox)\s*+(?:\{{(?!{_BLANK}\}})|(?P<digits>\d++(?:\.\d++)?))"
_FINAL_BOX = re.compile(rf".*({_OPENING})", re.DOTALL)
_TOKEN = re.compile(rf"(?P<box>\\?{_OPENING})|\\.|[{{}}]", re.DOTALL)


@dataclass(frozen=True)
class Box:
    content: str
    before: str  # the text since the box before
    after: str  # the text up to the next box


def last_box(response: str) -> str | None:
    """The last non-empty balanced box outside the reasoning. An unclosed final box is no answer."""
    boxes = closing_boxes(response)
    return boxes[-1].content if boxes else None


def closing_boxes(response: str) -> list[Box]:
    """The final box, after those that come shortly before it."""
    _, text = split_reasoning(response)
    final = _FINAL_BOX.match(text)
    if not final:
        return []
    start = final.start(1)
    text = text[max(0, start - REACH) : start + REACH]
    spans = _outermost_boxes(text)
    if not spans or spans[-1].end <= min(start, REACH):
        return []
    ends = [0, *(span.end for span in spans)]
    starts = [*(span.start for span in spans), len(text)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    return [Box(text[span.inside].strip(), *gaps[i : i + 2]) for i, span in enumerate(spans)]


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    inside: slice


def _outermost_boxes(text: str) -> list[_Span]:
    spans: list[_Span] = []
    unclosed: list[re.Match[str] | None] = []  # None for a plain brace
    for token in _TOKEN.finditer(text):
        if token["digits"]:
            spans.append(_Span(*token.span(), slice(*token.span("digits"))))
        elif token["box"] or token[0] == "{":
            unclosed.append(token if token["box"] else None)
        elif token[0] == "}" and unclosed and (opening := unclosed.pop()):
            while spans and spans[-1].start > opening.start():
                spans.pop()
            spans.append(_Span(opening.start(), token.end(), slice(opening.end(), token.start())))
    return spans
