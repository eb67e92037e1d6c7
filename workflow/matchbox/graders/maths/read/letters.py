"""Tell what a run of letters is: an operator, a unit, a word, or a product of variables."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

from matchbox.graders.maths.read import notation
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.read.units import unit_named
from matchbox.graders.maths.read.vocabulary import SHORT_WORDS

_UNIT_LETTERS = names("m g s h l L N J W V K")
# Written close to a number, these are products: 2km, 3mg.
_ALSO_PRODUCTS = names("km mg ms ml dm mm hr in mi ha pa yd gm kj kw qt hz")
_SHOUTED = SHORT_WORDS | names("true false none even am pm usd eur gbp")


@dataclass(frozen=True)
class Surroundings:
    in_prose: bool  # inside \text{} or the like
    follows_amount: bool  # where a unit could stand
    before: str
    after: str


def read_letters(run: str, around: Surroundings) -> list[str]:
    word = [f'"{run.lower()}']
    if _is_unit(run, around) or (around.in_prose and run in ("area", "Area")):
        return word
    if token := notation.OPERATORS.get(run) or notation.GREEK.get(run):
        return [token]
    return word if _is_word(run, around) else list(run)


def _is_unit(run: str, around: Surroundings) -> bool:
    if not around.follows_amount or re.match(r"\s*[-+=_]|[({]|\\[{l]", around.after):
        return False
    if len(run) == 1:
        return around.in_prose and run in _UNIT_LETTERS
    if not unit_named(run.lower()) or (run == "sec" and re.match(r"\s*[\w^\\]", around.after)):
        return False
    is_apart = around.in_prose or around.before[-1:].isspace()
    return is_apart or (run.islower() and run not in _ALSO_PRODUCTS)


def _is_word(run: str, around: Surroundings) -> bool:
    if len(run) == 1:
        is_before_word = re.match(r" (?!(?:is|and|or|for|if|wins?)\b)[a-z]{2}", around.after)
        return run in "aAI" and around.in_prose and bool(is_before_word)
    if run.isupper():  # PQRS names points
        return run.lower() in _SHOUTED and (
            around.in_prose or len(run) > 2 or (run == "NO" and not around.before + around.after)
        )
    if around.in_prose:
        return True
    if around.after[:1] in ("^", "_"):
        return False
    is_apart = not around.before or around.before[-1].isspace() or around.before[-1] in "({$,"
    if not is_apart:
        return around.follows_amount and len(run) > 4 and _is_pronounceable(run)
    in_sentence = re.search(r"[a-z]{3} $", around.before) or re.match(r" [a-z]{4}", around.after)
    is_long = len(run) > 3 or (len(run) == 3 and run.istitle())
    return run.lower() in SHORT_WORDS or (bool(is_long or in_sentence) and _is_pronounceable(run))


def _is_pronounceable(run: str) -> bool:
    is_alphabet = len(run) > 2 and run in ascii_lowercase  # abcd
    return run[1:].islower() and bool(set(run.lower()) & set("aeiou")) and not is_alphabet
