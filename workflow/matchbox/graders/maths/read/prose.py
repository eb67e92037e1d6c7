"""Take harmless words off a value, as in "it has exactly 12 edges"."""

import re
from itertools import takewhile

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.read.brackets import find
from matchbox.graders.maths.read.vocabulary import (
    ANNOUNCERS,
    INTRODUCTIONS,
    MODIFIERS,
    SHARP,
    WEAKENERS,
    is_word,
)

_MAX_NOUN_WORDS = 6
# Digits that belong to the noun: cm², genus-2 curves.
_DIGITS_IN_NOUN = re.compile(
    r' \^ (?:[23]|\{ [23] \})$|(?:"genus|"degree|"rank|"order|"dimension) (?:- )?[0-9]+(?= ")'
)


def without_words(tokens: list[str]) -> list[str]:
    """Words that might change the value are left in, where they fail to parse."""
    return _without_nouns(_without_introduction(tokens))


def check_wording(tokens: list[str], harmful: frozenset[str] = frozenset()) -> None:
    """Raise if a label or a qualifier weakens the value, as "a lower bound" does."""
    weakening = WEAKENERS - {'"bound'} if SHARP.intersection(tokens) else WEAKENERS
    if find(tokens, weakening | harmful):
        raise UndecidableError("its words deny or weaken the value")


def _without_introduction(tokens: list[str]) -> list[str]:
    lead = list(takewhile(is_word, tokens))
    announced = max((i + 1 for i, word in enumerate(lead) if word in ANNOUNCERS), default=0)
    harmless = INTRODUCTIONS.issuperset(lead[announced:]) and not MODIFIERS.intersection(lead)
    return tokens[len(lead) :] if harmless else tokens


def _without_nouns(tokens: list[str]) -> list[str]:
    end = next(iter(find(tokens, set(filter(is_word, tokens)))), 0)
    nouns = _DIGITS_IN_NOUN.sub("", " ".join(tokens[end:])).split()
    harmless = len(nouns) <= _MAX_NOUN_WORDS and all(map(_is_noun, nouns))
    return tokens[:end] if end and harmless else tokens


def _is_noun(token: str) -> bool:
    is_fraction = re.search("(?:if|ix|[^g]h|en|ed|and|ur|on|in)ths?$", token)  # fifths, tenths
    return is_word(token) and token not in MODIFIERS and not is_fraction
