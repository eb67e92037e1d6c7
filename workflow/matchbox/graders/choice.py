"""Grade the answer to a multiple-choice problem. Choices are lettered from A."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from matchbox.core.verdict import Verdict
from matchbox.graders.final_box import closing_boxes
from matchbox.graders.stated_answer import stated_answer, undressed

LETTERS = ascii_uppercase

_LETTER = r"(?:(?:option|choice|answer):? )?[(\[]?([A-Za-z])[)\]]?"
_ALONE = re.compile(rf"{_LETTER}\.?", re.IGNORECASE | re.ASCII)
_WITH_TEXT = re.compile(rf"{_LETTER}(?:(?<=[)\]])|[.:,]| [-–—]| ) ?(.+)", re.IGNORECASE | re.ASCII)
_SEVERAL = re.compile(r"\(?[A-Z]\)?(?:(?:[,;/& ]|or|and)*+\(?[A-Z]\)?)++\.?")
_RIVAL = r"[\s,*$(]*+(?:\\[()\[\]][\s,]*+)?"
_MAYBE = r"(?:(?:possibly|maybe|perhaps|else|option) )*"
_RIVAL_AFTER = re.compile(rf"{_RIVAL}or {_MAYBE}[*$(]*([A-Z])\b(?! [a-z])")
_RIVAL_BEFORE = re.compile(rf"\b([A-Z])[*$)]*,? or {_MAYBE}{_RIVAL}$")


def lettered(choices: Sequence[str]) -> str:
    """As a prompt shows them."""
    return "\n".join(f"{letter}. {text}" for letter, text in zip(LETTERS, choices, strict=False))


def letter_alone(text: str) -> str | None:
    """B, for `B`, `b`, `(B)`, `B.` and the like."""
    found = _ALONE.fullmatch(undressed(text))
    return found[1].upper() if found else None


def letters_with_text(text: str, choices: Sequence[str]) -> list[str]:
    """Of the choices that read just so."""
    pairs = zip(LETTERS, map(_comparable, choices), strict=False)
    wanted = _comparable(text)
    return [letter for letter, choice in pairs if choice == wanted]


def letter_with_its_text(text: str, choices: Sequence[str]) -> str | None:
    """B, for `B. Paris` if that is choice B."""
    if found := _WITH_TEXT.fullmatch(undressed(text)):
        letter, rest = found[1].upper(), found[2]
        spellings = {rest, rest.removeprefix("(").removesuffix(")")}
        if any(letter in letters_with_text(spelling, choices) for spelling in spellings):
            return letter
    return None


def grade_choice(gold: str, choices: Sequence[str], reply: str) -> Verdict:
    """`gold` is a letter. `choices` is empty if they stand in the problem's text or picture."""
    answer = stated_answer(reply, most_words=1)
    if answer is None:
        return Verdict("no_answer", "the reply does not end on a complete, non-empty box")
    meant = _meant(answer, choices)
    if len(meant) == 1 and (rivals := _rivals(reply) - set(meant)):
        return Verdict("wrong", "names several choices", " or ".join(sorted({*meant, *rivals})))
    if meant == [gold]:
        return Verdict("correct", "the gold choice", gold)
    if len(meant) == 1:
        return Verdict("wrong", f"not the gold choice, {gold}", meant[0])
    if not meant and _SEVERAL.fullmatch(undressed(answer)):
        return Verdict("wrong", "names several choices", answer)
    return Verdict("undecided", "can't tell: it is not one choice's letter or text", answer)


def _meant(answer: str, choices: Sequence[str]) -> list[str]:
    """The letters of the choices that an answer could stand for."""
    by_text, letter = letters_with_text(answer, choices), letter_alone(answer)
    if letter is None:
        return by_text or list(filter(None, [letter_with_its_text(answer, choices)]))
    # The prompt asks for a capital, so `b` is more likely a choice's text, if one reads so.
    is_label = letter in LETTERS[: len(choices)] and not undressed(answer).islower()
    return [letter] if is_label or not by_text else by_text


def _rivals(reply: str) -> set[str]:
    """Letters that are offered just outside the final box, as in `[A] or B`."""
    boxes = closing_boxes(reply)
    if not boxes:
        return set()
    found = _RIVAL_AFTER.match(boxes[-1].after[:80]), _RIVAL_BEFORE.search(boxes[-1].before[-80:])
    return {rival[1] for rival in found if rival}


def _comparable(text: str) -> str:
    return undressed(undressed(text).removesuffix("."))
