"""Read a condition, such as "if n is even" or "for n ≡ 1, 2 (mod 4)"."""

import re

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.parsing import parse
from matchbox.graders.maths.parse.variables import NUMBER_SETS
from matchbox.graders.maths.read.notation import is_symbol
from matchbox.graders.maths.read.substitutions import Rules
from matchbox.graders.maths.read.vocabulary import COPULAS, OTHERWISE, QUALIFIERS, words
from matchbox.graders.maths.tree import ALWAYS, Node, symbol

TESTS = ("relation", "all", "any", "not", "property")

_FILLERS = QUALIFIERS | COPULAS | words("all every each any a an that arbitrary number numbers")
_LETTERS = r"[^\W\dℕℤℚℝℂ](?: _ (?:\w|\{ \w \}))?"
_VARIABLES = rf'{_LETTERS}(?: (?:,|"and) {_LETTERS})*'
_SET = r"[ℕℤℚℝℂ](?: _ \{ [≥>≠] 0 \})?"
_LIST = r'(?:- )?[0-9]+(?: (?:, "or|,|"or) (?:- )?[0-9]+)+(?! [<>≤≥=∣])(?P<endless> , …)?'
_REWRITES = Rules(
    (r"\( \\mod (.+?) \)", r"\\pmod { \1 }"),
    (r"(≡|≢)([^≡≢]*?)\\mod", r"\1\2\\pmod"),
    (r"=(?=[^=]*\\pmod)", "≡"),
    # Kinds of number, named before their letters or after them
    (r'("even|"odd) "integers?', r"\1"),
    (r'"positive "integers?|"natural', "ℕ"),
    (r'"non-?negative "integers?', "ℤ _ { ≥ 0 }"),
    (r'"positive (?:"reals?|"constants?)', "ℝ _ { > 0 }"),
    (r'"non-?zero (?:"reals?|"constants?)', "ℝ _ { ≠ 0 }"),
    (r'"integers?', "ℤ"),
    (r'"rationals?', "ℚ"),
    (r'(?:"real )?"constants?|"reals?', "ℝ"),
    (rf"(?<![∈∉∖] )({_SET}) ({_VARIABLES})(?= [<>≤≥≠])", r"\2 ∈ \1 , \2"),
    (rf"(?<![∈∉∖] )({_SET}) ({_VARIABLES})(?!\S)", r"\2 ∈ \1"),
    (rf"^({_VARIABLES}) ({_SET})$", r"\1 ∈ \2"),
    (rf'^({_LETTERS}) (?:,|"and) ({_VARIABLES}) ([∈<>≤≥] [^,"]+)', lambda found: _for_each(found)),
    (r'^("even|"odd|"prime) (\S+)( [<>≤≥].*)?$', r"\2 \1 , \2\3"),
    (r" , [^\s\d…]$", ""),
    (r'(\S+) "not (?:"divisible "by|"multiple "of) (\S+)', r"\2 ∤ \1"),
    (r'(\S+) (?:"divisible "by|"multiple "of) (\S+)', r"\2 ∣ \1"),
    (r'"divides', "∣"),
    (r'"not "prime', '"composite'),
)


def read_condition(tokens: list[str]) -> Node:
    """What the grammar can't read is kept as prose, which is equal only to the same prose."""
    if OTHERWISE.intersection(tokens):
        return ALWAYS
    kept = [token for token in tokens if token not in _FILLERS]
    text = _REWRITES.apply(" ".join(kept).strip(",.; "))
    if re.fullmatch(_VARIABLES, text):  # for all n
        return ALWAYS
    text = re.sub(f"([=≠≡≢]) ({_LIST})", _as_set, text)
    try:
        test = parse(re.sub(r', (?="and|"or)', "", text).split())
    except UndecidableError:
        test = None
    if test and all(part.kind in TESTS for part in _parts(test)):
        return test
    return Node("prose", tuple(symbol(token) for token in kept if is_symbol(token)), text)


def conjuncts(condition: Node | None) -> list[Node]:
    if condition is None or condition.kind != "all":
        return [condition] if condition else []
    return [part for arg in condition.args for part in conjuncts(arg)]


def conjunction(parts: list[Node]) -> Node | None:
    return Node("all", tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def domains(condition: Node | None) -> dict[Node, str]:
    """The letters that range over a whole set of numbers, each with its set."""
    memberships = (part.args for part in conjuncts(condition) if part.text == "∈")
    return {letter: whole.text for letter, whole in memberships if whole.text in NUMBER_SETS}


def _for_each(found: re.Match[str]) -> str:
    """a, b ≥ 1"""
    letters = [found[1], *re.split(' (?:,|"and) ', found[2])]
    return " , ".join(f"{letter} {found[3]}" for letter in letters)


def _as_set(found: re.Match[str]) -> str:
    if found["endless"]:
        return f"≥ {found[2].partition(',')[0]}"
    relation = {"=": "∈", "≠": "∉"}.get(found[1], found[1])
    members = found[2].replace(', "or', ",").replace('"or', ",")
    return rf"{relation} \{{ {members} \}}"


def _parts(test: Node) -> list[Node]:
    if test.kind in ("all", "any"):
        return [part for arg in test.args for part in _parts(arg)]
    return [test]
