"""Take the answer out of a reply, together with any rival that is offered beside it."""

import re

from matchbox.boxed import closing_boxes

_NEARBY = 80  # characters
_MAX_BOXES = 8
_MARKUP = re.compile(r"\\(?:text\w*|mathrm|q?quad|displaystyle|[()\[\],;! ])|[${}*~]")
_MAYBE = r"(?:,? ?(?:possibly|maybe|perhaps|else|alternatively|equivalently|it is|it could be),?)*"
_OR = re.compile(rf"(?:[^.]*\bor|\.? ?(?:or|alternatively,?)){_MAYBE}(?: ?\S{{1,12}} ?=)?", re.I)
_AND = re.compile(r",|,? ?and")
_RIVAL_BEFORE = re.compile(rf"(?:either|is|be) (-?\d+),? or{_MAYBE}$")
_RIVAL_AFTER = re.compile(rf"[,( ]*or{_MAYBE} (-?\d+) ?(?:\)|[.,;]?$|[.,;] )")


def extract_answer(response: str) -> str | None:
    """The final box. In "either [33] or [30]" it is both, so that the last can't win alone."""
    boxes = closing_boxes(response)[-_MAX_BOXES:]
    if not boxes:
        return None
    box = boxes.pop()
    answer = box.content
    if rival := _RIVAL_AFTER.match(_prose(box.after[:_NEARBY])):
        answer = _either(answer, rival[1])
    while boxes and len(box.before) <= _NEARBY:
        gap = _prose(box.before)
        if not (_OR.fullmatch(gap) or _AND.fullmatch(gap)):
            break
        box = boxes.pop()
        if box.content != answer:
            answer = (
                _either(box.content, answer) if _OR.fullmatch(gap) else f"{box.content}, {answer}"
            )
    if rival := _RIVAL_BEFORE.search(_prose(box.before[-_NEARBY:])):
        answer = _either(rival[1], answer)
    return answer


def _either(first: str, second: str) -> str:
    return rf"{first} \text{{ or }} {second}"


def _prose(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())
