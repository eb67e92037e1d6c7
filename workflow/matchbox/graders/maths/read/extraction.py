"""Take the answer out of a reply, together with any rival that is offered beside it."""

import re

from matchbox.graders.final_box import Box, closing_boxes
from matchbox.graders.maths.read.units import unit_named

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
_SECOND_THOUGHTS = re.compile(
    r"\b(?:or|if|no|not|but|wait|actually|instead|rather|wrong|mistake|error|oops|sorry|correct\w*"
    r"|re(?:check|comput|do|vis)\w*|alternatively|maybe|perhaps|final\w*|hence|therefore|thus|so)\b",
    re.I,
)
_NAME_BEFORE = re.compile(
    r"(?:(?:^|(?<=[ ,;])(?<![-+/] ))(?P<name>\\?[A-Za-z]+(?:_\w)?) ?="
    r"|\b(?P<word>(?i:m(?:in|ax)\w*|least|greatest|smallest|largest))(?: value)?(?: is|:))$"
)
_UNIT_WORDS = re.compile(
    r"(?:square |cubic )?(?!in\b)(?P<unit>[a-z]{2,}|m\b)(?:\^ ?[23])?(?:(?:/| per )[a-z]+)?"
)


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


def extract_parts(response: str) -> str | None:
    """The closing boxes as the parts of one answer, each with the name that stands before it."""
    boxes = closing_boxes(response)[-_MAX_BOXES:]
    first = len(boxes) - 1
    while first > 0 and _continues(boxes[first].before):
        first -= 1
    parts = [_named(box) for box in boxes[first:]]
    is_hedged = parts[1:] and (
        _RIVAL_AFTER.match(boxes[-1].after[:_NEARBY])
        or (first and _OR.fullmatch(_prose(boxes[first].before[:_NEARBY])))
    )
    return ", ".join(parts) if len(parts) > 1 and not is_hedged else None


def unit_after_box(response: str) -> str:
    """The unit in "[8] minutes", as it would be written inside the box."""
    words = _UNIT_WORDS.match(
        _prose(closing_boxes(response)[-1].after[:_NEARBY].partition("\n")[0])
    )
    return rf" \text{{ {words[0]}}}" if words and unit_named(words["unit"]) else ""


def _continues(gap: str) -> bool:
    """Whether the box after this text adds to the one before it, and does not replace it."""
    return len(gap) <= _NEARBY and not _SECOND_THOUGHTS.search(_prose(gap))


def _named(box: Box) -> str:
    found = _NAME_BEFORE.search(_prose(box.before[-_NEARBY:]))
    if "=" in box.content:
        return box.content
    if not found:  # after "a + b =" it is the value of something, though not of a name
        is_of_more = _prose(box.before[-_NEARBY:]).endswith("=")
        return f"? = {box.content}" if is_of_more else box.content
    return (
        rf"{found['name']} = {box.content}"
        if found["name"]
        else rf"\text{{{found['word']}}} = {box.content}"
    )


def _label(content: str) -> str:
    return content.rpartition("=")[0].partition("=")[0].strip()


def _either(first: str, second: str) -> str:
    return rf"{first} \text{{ or }} {second}"


def _prose(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())
