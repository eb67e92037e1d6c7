"""Read a condition, such as "if n is even" or "for n ≡ 1, 2 (mod 4)"."""

import re

from matchbox.graders.maths.compare.regions import TESTS
from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.parsing import parse
from matchbox.graders.maths.read.cleanup import is_symbol
from matchbox.graders.maths.read.vocabulary import COPULAS, OTHERWISE, QUALIFIERS, words
from matchbox.graders.maths.tree import ALWAYS, Node, symbol

_FILLERS = QUALIFIERS | COPULAS | words("all every each any a an that integer integers number")
_LIST = r'(?:- )?[0-9]+(?: (?:, "or|,|"or) (?:- )?[0-9]+)+(?! [<>≤≥=∣])(?P<endless> , …)?'
_REWRITES = [
    (r"\( \\mod (.+?) \)", r"\\pmod { \1 }"),
    (r"(≡|≢)([^≡≢]*?)\\mod", r"\1\2\\pmod"),
    (r"=(?=[^=]*\\pmod)", "≡"),
    (r'^("even|"odd|"prime) (\S+)( [<>≤≥].*)?$', r"\2 \1 , \2\3"),
    (r" , [^\s\d…]$", ""),
    (r'(\S+) "not (?:"divisible "by|"multiple "of) (\S+)', r"\2 ∤ \1"),
    (r'(\S+) (?:"divisible "by|"multiple "of) (\S+)', r"\2 ∣ \1"),
    (r'"divides', "∣"),
    (r'"not "prime', '"composite'),
]


def read_condition(tokens: list[str]) -> Node:
    """What the grammar can't read is kept as prose, which is equal only to the same prose."""
    if OTHERWISE.intersection(tokens):
        return ALWAYS
    kept = [token for token in tokens if token not in _FILLERS]
    text = " ".join(kept).strip(",.; ")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(f"([=≠≡≢]) ({_LIST})", _as_set, text)
    try:
        test = parse(re.sub(r', (?="and|"or)', "", text).split())
    except UndecidableError:
        test = None
    if test and all(part.kind in TESTS for part in _parts(test)):
        return test
    return Node("prose", tuple(symbol(token) for token in kept if is_symbol(token)), text)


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
