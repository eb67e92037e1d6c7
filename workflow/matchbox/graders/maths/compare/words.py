"""Compare what is said in words: a value that is a word, and the words around a value."""

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.read.vocabulary import stem
from matchbox.graders.maths.tree import Node

_REORDERING = {"permutation", "order", "cyclic", "symmetric", "versa"}


def spelling_difference(gold: Node, answer: Node) -> str | None:
    a, b = spelling_of(gold), spelling_of(answer)
    if a and a == b:
        return None
    if max(len(a), len(b)) > 1:
        raise UndecidableError("it is prose, in other words than the gold answer's")
    return "the words differ"


def has_prose(node: Node) -> bool:
    """A sentence with a comma in it parses as a list, but cannot be refused as one."""
    return any(part.kind == "text" and len(spelling_of(part)) > 1 for part in node.walk())


def check_figures(gold: Node, answer: Node) -> None:
    """Raise where equal values may not be arithmetic at all: PQRS and PRQS, 3 × 4 and 2 × 6."""
    a, b = _letters(gold), _letters(answer)
    is_word = len(a) > 2 and a.islower() and set(a) & set("aeiou") and max(a) > "e"  # not abc
    if a and b and a != b and (a.isupper() or is_word):
        raise UndecidableError("it has the same letters in another order")
    theirs, ours = _figures(gold), _figures(answer)
    if theirs and ours and gold.kind == answer.kind and sorted(theirs) != sorted(ours):
        raise UndecidableError("it has other figures, which come to the same as arithmetic")


def spelling_of(node: Node) -> tuple[str, ...]:
    words = node.text.split() if node.kind == "text" else _letters(node).lower().split()
    return tuple(map(stem, words))


def _figures(node: Node) -> list[str]:
    """Those of a range, a score, a size or a date, which look like arithmetic left undone."""
    parts = [part for part in node.walk() if part.kind not in (node.kind, "negate")]
    is_undone = node.kind in ("add", "multiply") or (
        node.kind == "divide" and len(parts) > 2 and node.args[1].kind == "number"
    )
    return (
        [part.text for part in parts] if is_undone and all(p.is_whole_number for p in parts) else []
    )


def _letters(node: Node) -> str:
    is_run = node.kind == "multiply" and all(arg.kind == "symbol" for arg in node.args)
    letters = "".join(arg.text for arg in node.args) if is_run else ""
    return letters if letters.isascii() and len(letters) == len(node.args) else ""


def check_words(gold: Claim, answer: Claim) -> None:
    """Raise unless one says all that the other says: "3 red balls" may stand for "3 balls"."""
    for one, other in ((gold, answer), (answer, gold)):
        if (
            _is_measured(one)
            and not _is_measured(other)
            and not set(other.nouns) <= {*one.words, *one.nouns}
        ):
            raise UndecidableError("one has a unit, and the other counts something else")
    if gold.is_plural and _REORDERING & (
        {*gold.words, *gold.nouns} ^ {*answer.words, *answer.nouns}
    ):
        raise UndecidableError("only one of them allows other orders")
    if not (_says_all(gold, answer) or _says_all(answer, gold)):
        raise UndecidableError("its words differ from the gold answer's")


def _is_measured(claim: Claim) -> bool:
    return bool(claim.unit) or claim.value.has({"percent", "degrees"})


def _says_all(one: Claim, other: Claim) -> bool:
    said = iter(dict.fromkeys(one.words + one.nouns))
    return all(word in said for word in dict.fromkeys(other.words + other.nouns))
