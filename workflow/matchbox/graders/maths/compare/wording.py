"""Compare what is said in words: a value that is a word, and the words around a value."""

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.read.vocabulary import stem
from matchbox.graders.maths.tree import Node


def are_spelled(gold: Node, answer: Node) -> bool:
    """Whether the order of their letters matters, as in PQRS or "cat", and not in nk or abc."""
    if "text" in (gold.kind, answer.kind):
        return True
    a, b = _letters(gold), _letters(answer)
    if not a or sorted(a) != sorted(b) or a == b:
        return False
    is_word = len(a) > 2 and bool(set(a) & set("aeiou")) and max(a) > "e"
    return a.isupper() or (a.islower() and is_word)


def spelling_difference(gold: Node, answer: Node) -> str | None:
    a, b = spelling_of(gold), spelling_of(answer)
    if a and a == b:
        return None
    if "text" not in (gold.kind, answer.kind):
        raise UndecidableError("it has the same letters in another order")
    if max(len(a), len(b)) > 1:
        raise UndecidableError("it is prose, in other words than the gold answer's")
    return "the words differ"


def spelling_of(node: Node) -> tuple[str, ...]:
    words = node.text.split() if node.kind == "text" else _letters(node).lower().split()
    return tuple(map(stem, words))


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
    if not (_says_all(gold, answer) or _says_all(answer, gold)):
        raise UndecidableError("its words differ from the gold answer's")


def _is_measured(claim: Claim) -> bool:
    return bool(claim.unit) or claim.value.has({"percent", "degrees"})


def _says_all(one: Claim, other: Claim) -> bool:
    said = iter(dict.fromkeys(one.words + one.nouns))
    return all(word in said for word in dict.fromkeys(other.words + other.nouns))
