"""What one reply earns."""

import re

from matchbox.benchmarks.mathsticks.replies.board_rule import grade_moves
from matchbox.benchmarks.mathsticks.replies.transcription import grade_reading
from matchbox.core.verdict import Verdict
from matchbox.graders.final_box import closing_boxes
from matchbox.graders.reply_text import reply_text

# One amount for every legal attempt. If a legible board paid more, a policy would learn to swap
# two sticks, which leaves every digit as it was.
PARTIAL_CREDIT = 0.1
_LEGAL_ATTEMPTS = ("illegible", "false_equation", "wrong", "undecided")
_OR = re.compile(r"\b(?:or|alternatively)\b", re.IGNORECASE)
_LONGEST_LINK = 40  # between two boxes; a longer text is more work, not an offer


def puzzle_credit(
    equation: str, reply: object, max_moves: int, regime: str | None, partial_credit: bool
) -> float:
    text = reply_text(reply)
    is_reading = regime == "read"
    verdict = (
        grade_reading(equation, text) if is_reading else grade_moves(equation, text, max_moves)
    )
    return 0.0 if _offers_two_boxes(text) else _credit(verdict, partial_credit)


def problem_credit(gold: object, reply: object, partial_credit: bool) -> float:
    from matchbox.graders.boxed import grade_boxed

    return _credit(grade_boxed(gold, reply), partial_credit)


def _credit(verdict: Verdict, partial_credit: bool) -> float:
    if verdict.correct:
        return 1.0
    return PARTIAL_CREDIT if partial_credit and verdict.outcome in _LEGAL_ATTEMPTS else 0.0


def _offers_two_boxes(text: str) -> bool:
    """The board rule plays the last box alone, but training should not teach "this or that"."""
    boxes = closing_boxes(text)[-2:]
    if len({box.content for box in boxes}) < 2:
        return False
    return len(boxes[1].before) <= _LONGEST_LINK and bool(_OR.search(boxes[1].before))
