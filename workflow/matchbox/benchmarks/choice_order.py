"""The order in which an item's choices are shown.

A benchmark gives its items in the source's order. A reordered item has its `choices` as they
were shown and its gold moved to match. Its `choice_order` holds the source's letter of each.
The choices at the places in `cross_references`, such as "Both A and B", get the new letters.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from matchbox.core.files import digest
from matchbox.core.request import Request
from matchbox.core.task import Item
from matchbox.graders.choice import LETTERS

_LETTERS_ONLY = re.compile(r"[A-Z](?:(?:, | or )[A-Z])*")
LONE_LETTER = re.compile(r"\b[A-Z]\b")
# "None of the above" makes sense only at the end.
_ABOUT_THOSE_ABOVE = re.compile(
    r"\b(?:all|none|both|neither|either|any) of (?:the )?(?:\w+ )?(?:above|preceding|foregoing)\b"
    r"|\b(?:all|none) the above\b|\b[A-J]\)? above\b",
    re.IGNORECASE,
)


def for_repeat(item: Item, repeat: int) -> Item:
    """The item as a model is asked it in this repeat. An item that is not shuffled is itself."""
    if not item.shuffle:
        return item
    choices = item.fields["choices"]
    last = [n for n, text in enumerate(choices) if _ABOUT_THOSE_ABOVE.search(text)]
    movable = (n for n in range(len(choices)) if n not in last)
    # Sorted by a hash, since the order is part of paid requests and `random` may change.
    drawn = sorted(movable, key=lambda n: digest(["choices", item.id, repeat, n]))
    return _reordered(item, [*drawn, *last])


def requests_of(item: Item, repeats: int, request: Callable[[Item], Request]) -> list[Request]:
    """One request for all repeats or, if the item is shuffled, one for each."""
    if not item.shuffle:
        return [request(item)]
    return [replace(request(for_repeat(item, n)), repeat=n) for n in range(repeats)]


def as_shown(item: Item, choices: Sequence[str]) -> Item:
    """The item with its own choices in this order, which an imported file shows."""
    if list(choices) == item.fields["choices"]:
        return item
    # Another harness moves a cross-reference as it is.
    fields = {name: value for name, value in item.fields.items() if name != "cross_references"}
    return _reordered(replace(item, fields=fields), _places(fields["choices"], choices))


def as_relettered(item: Item, shown: Sequence[str]) -> Item | None:
    """The item with these very choices, if they are its own as `for_repeat` would show them."""
    own, texts = item.fields["choices"], [text.strip() for text in shown]
    if not item.fields.get("cross_references") or texts == own:
        return None
    place = dict(zip(texts, LETTERS, strict=False))
    moved = _with_new_letters(item, {LETTERS[n]: place.get(t, "") for n, t in enumerate(own)})
    if sorted(moved) != sorted(texts):
        return None
    return _reordered(item, _places(moved, texts))


def unshuffled(item: Item) -> Item:
    """A reordered item with its choices under the source's letters again."""
    order = item.fields["choice_order"]
    return _reordered(item, _places(order, sorted(order)))


def in_source_order(item: Item, answer: str) -> str:
    """An extracted answer with the source's letters, so that repeats and rows can be compared.

    Letters inside a passage cannot be changed safely, so the order is added to it instead.
    """
    order = item.fields.get("choice_order", ())
    source_letter = dict(zip(LETTERS, order, strict=False))
    if is_letters(answer) or source_letter.keys().isdisjoint(LONE_LETTER.findall(answer.upper())):
        return _relettered(answer, source_letter)
    return f"{answer} (shown in the order {''.join(order)})"


def is_letters(answer: str) -> bool:
    return bool(_LETTERS_ONLY.fullmatch(answer))


def _places(own: Sequence[str], shown: Sequence[str]) -> list[int]:
    """Where each shown text stands among the own ones, of which some may be equal."""
    unplaced, order = dict(enumerate(own)), []
    for text in shown:
        order.append(next(n for n, each in unplaced.items() if each == text))
        del unplaced[order[-1]]
    return order


def _with_new_letters(item: Item, new_letter: dict[str, str]) -> list[str]:
    """The item's choices in their present order, with the cross-references rewritten."""
    either_case = new_letter | {old.lower(): new.lower() for old, new in new_letter.items()}
    choices = list(item.fields["choices"])
    for n in item.fields.get("cross_references", ()):
        choices[n] = re.sub(r"\w+", lambda word: either_case.get(word[0], word[0]), choices[n])
    return choices


def _reordered(item: Item, order: Sequence[int]) -> Item:
    source_letters = [LETTERS[n] for n in order]
    shown_letter = dict(zip(source_letters, LETTERS, strict=False))
    choices = _with_new_letters(item, shown_letter)
    fields = item.fields | {
        "choices": [choices[n] for n in order],
        "choice_order": source_letters,
        "answer": _relettered(item.fields["answer"], shown_letter),
    }
    if places := item.fields.get("cross_references"):
        fields["cross_references"] = sorted(map(order.index, places))
    if alternatives := item.fields.get("alternatives"):
        fields["alternatives"] = [_relettered(other, shown_letter) for other in alternatives]
    return Item(item.id, fields, item.slices)


def _relettered(answer: str, new_letter: dict[str, str]) -> str:
    if not new_letter or not is_letters(answer):
        return answer
    joint = " or " if " or " in answer else ", "
    return joint.join(sorted(new_letter.get(letter, letter) for letter in answer.split(joint)))
