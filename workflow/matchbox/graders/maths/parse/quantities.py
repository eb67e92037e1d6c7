"""Read a value with the words around it, as in "it takes exactly 2 hours"."""

import re
from dataclasses import replace
from itertools import takewhile

from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.formulas import formula_or_unread
from matchbox.graders.maths.read.brackets import find
from matchbox.graders.maths.read.notation import is_symbol
from matchbox.graders.maths.read.phrases import ORDINALS, SCALES
from matchbox.graders.maths.read.units import Unit, base_unit, unit_named
from matchbox.graders.maths.read.vocabulary import (
    ANNOUNCERS,
    INTRODUCTIONS,
    MODIFIERS,
    PROPERTIES,
    gist,
    is_word,
    stem,
    words,
)
from matchbox.graders.maths.tree import Node, branch, number, quotient, scaled, symbol

_MAX_TAIL = 12  # tokens after a value
_EVERY_NUMBER = words("all any every integer integers number numbers")
_CLOCK = re.compile(r'(\d\d?)(?:(?: : |\.)(\d\d))?(?: : (\d\d))? "(am|pm|oclock)')
_DIGITS_IN_NOUN = re.compile(r'("genus|"degree|"rank|"order|"dimension) (?:- )?([0-9]+)(?= ")')
_POWER_WORDS = [
    (re.compile(r"\\frac \{ ([^{}]+) \} \{ ((?:[^{}]|\{ \d \})+) \}"), r"\1 / \2"),
    (re.compile(r'(?:"square|"sq)(?: \.)? ("\S+)|("\S+) "squared'), r"\1\2 ^ 2"),
    (re.compile(r'(?:"cubic|"cu) ("\S+)|("\S+) "cubed'), r"\1\2 ^ 3"),
    (re.compile(r'("[$€£¥]) (?:("\S+illion) )?"(?:dollar|euro|pound|usd|yuan)s?'), r"\1 \2"),
]
_FACTOR = re.compile(
    r' *(?:(/|"per|"an?|"each|"every) |[*.] )?"(\S+)(?: \^ (?:\{ )?(- )?(\d)(?: \})?)?'
)
_FRACTION_WORD = re.compile("(?:if|ix|[^g]h|en|ed|and|ur|on|in)ths?$")  # fifths, tenths


def read_quantity(tokens: list[str]) -> Claim:
    """Words that might change the value are left in it, so that it stays unread."""
    said = [token for token in tokens if token not in _EVERY_NUMBER]
    letters = [token for token in said if is_symbol(token)]
    if len(said) == len(letters) + 1 <= 2 and (kind := PROPERTIES.intersection(said)):  # all odd n
        return replace(_in_words(list(kind)), names=tuple(map(symbol, letters)))
    if all(map(is_word, tokens)):
        return _in_words(tokens)
    lead = _introduction(tokens)
    rest = tokens[len(lead) :]
    if clock := _CLOCK.fullmatch(" ".join(rest)):
        digits = (number(part or "00") for part in clock.groups()[:3])
        return Claim(Node("clock", tuple(digits), clock[4]), words=gist(lead))
    return replace(_measured(rest) or Claim(formula_or_unread(rest)), words=gist(lead))


def _in_words(tokens: list[str]) -> Claim:
    """In "Marta wins", the value is Marta."""
    said = [token for token in tokens if token not in ('"the', '"a', '"an', '"it')] or tokens
    verb = said[1:][-1:] if said[-1] == '"wins' else []
    text = " ".join(token[1:] for token in said[: len(said) - len(verb)])
    place, *nouns = text.split(" ") if said[0][1:] in ORDINALS else re.split("[ -]", text)
    if place in ORDINALS and not nouns[1:]:  # fourth quadrant
        return Claim(number(ORDINALS[place]), nouns=gist(nouns), words=gist(verb))
    text = text.replace("-", " ")
    value = quotient(number(1), number(2)) if text == "half" else Node("text", text=text)
    return Claim(value, words=gist(verb))


def _introduction(tokens: list[str]) -> list[str]:
    lead = list(takewhile(is_word, tokens))
    announced = max((i + 1 for i, word in enumerate(lead) if word in ANNOUNCERS), default=0)
    harmless = INTRODUCTIONS.issuperset(lead[announced:]) and not MODIFIERS.intersection(lead)
    return lead if harmless else []


def _measured(tokens: list[str]) -> Claim | None:
    """A value, then its scale, unit and nouns."""
    if not (said := set(filter(is_word, tokens))):
        return None
    starts = find(tokens, said)
    starts += [
        place for place in find(tokens, {r"\frac"}) if "".join(tokens[place + 2 :])[:1] == '"'
    ]
    end = min(starts, default=0)
    if not end or len(tokens) - end > _MAX_TAIL:
        return None
    text = _DIGITS_IN_NOUN.sub(r"\1-\2", " ".join(tokens[end:]))
    for pattern, replacement in _POWER_WORDS:
        text = pattern.sub(replacement, text)
    claim, place = Claim(formula_or_unread(tokens[:end])), 0
    while found := _FACTOR.match(text, place):
        if not (longer := _with_word(claim, found)):
            return None
        claim, place = longer, found.end()
    rest = text[place:].split()
    return _plus(claim, _measured(rest)) if rest else claim


def _with_word(claim: Claim, found: re.Match[str]) -> Claim | None:
    per, word, minus, digit = found.groups()
    power = int(digit or 1) * (-1 if minus else 1) * (-1 if per else 1)
    is_preposition = word == "in" and found.string[found.end() :].startswith(' "')
    unit = None if is_preposition else unit_named(word)
    if word in SCALES and power == 1 and not claim.nouns:
        return replace(claim, value=scaled(claim.value, SCALES[word]))
    is_count = word == "times" and found.end() == len(found.string)
    is_noun = is_count or (f'"{word}' not in MODIFIERS and re.search("[aeiouy]", word))
    if not unit and (not is_noun or _FRACTION_WORD.search(word)):
        return None
    if not unit and (power == 1 or per in ('"a', '"an', '"each', '"every')):
        return replace(claim, nouns=(*claim.nouns, *gist([f'"{word}'])))
    if per and not (claim.unit or claim.nouns):  # 8 per vertex
        return None
    factor = unit or base_unit(stem(word))
    return replace(claim, unit=(claim.unit or Unit()).times(factor, power))


def _plus(large: Claim, small: Claim | None) -> Claim | None:
    """2 hours 30 minutes."""
    if not (small and large.unit and small.unit) or large.unit.dimensions != small.unit.dimensions:
        return None
    ratio = small.unit.scale / large.unit.scale
    total = branch("add", large.value, scaled(small.value, ratio))
    return replace(large, value=total, nouns=large.nouns + small.nouns) if ratio < 1 else None
