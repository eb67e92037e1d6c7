"""Take the answer out of a reply, together with any rival that is offered beside it."""

import re

from matchbox.graders.final_box import closing_boxes

_NEARBY = 80  # characters
_MAX_BOXES = 8
_MARKUP = re.compile(r"\\(?:text\w*|mathrm|q?quad|displaystyle|[()\[\],;! ])|[${}*~]")
_MAYBE = r"(?:,? ?(?:possibly|maybe|perhaps|else|alternatively|equivalently|it is|it could be),?)*"
_OR = re.compile(rf"(?:[^.]*\bor|\.? ?(?:or|alternatively,?)|/){_MAYBE}(?: ?\S{{1,12}} ?=)?", re.I)
_AND = re.compile(r",|,? ?and")
# A rival outside a box is a whole number or a formula. A decimal is taken for an approximation.
_RIVAL = r"(?:(-?\d+)|\$([^$.]+)\$|\\\(([^.]+?)\\\))"
_EDGE = r"(?:[\s,*$]|\\[()\[\]])*"
_RIVAL_BEFORE = re.compile(rf"\b(?:either|is|be) {_RIVAL},? or{_MAYBE}{_EDGE}$")
_RIVAL_AFTER = re.compile(rf"{_EDGE}\(?or{_MAYBE} {_RIVAL}(?:\)|[.,;]?(?:\n|$)|[.,;] | if| dep)")


def extract_answer(response: str) -> str | None:
    """The final box. In "either [33] or [30]" it is both, so that the last can't win alone."""
    boxes = closing_boxes(response)[-_MAX_BOXES:]
    if not boxes:
        return None
    box = boxes.pop()
    answer = box.content
    if rival := _RIVAL_AFTER.match(box.after[:_NEARBY]):
        answer = _either(answer, "".join(rival.groups("")))
    while boxes and len(box.before) <= _NEARBY:
        gap, previous = _prose(box.before), boxes.pop()
        if _OR.fullmatch(gap):
            answer = _either(previous.content, answer)
        elif not _AND.fullmatch(gap) or _label(previous.content) != _label(box.content):
            break
        elif previous.content != answer:
            answer = f"{previous.content}, {answer}"
        box = previous
    if rival := _RIVAL_BEFORE.search(box.before[-_NEARBY:]):
        answer = _either("".join(rival.groups("")), answer)
    return answer


def _label(content: str) -> str:
    return content.rpartition("=")[0].partition("=")[0].strip()


def _either(first: str, second: str) -> str:
    return rf"{first} \text{{ or }} {second}"


def _prose(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())
