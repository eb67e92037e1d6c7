"""Find the value in a statement such as "the limit is c^* = 1/3 ≈ 0.33"."""

from dataclasses import dataclass

from matchbox.maths import vocabulary
from matchbox.maths.binding import bind_alone
from matchbox.maths.brackets import find, is_enclosed, split
from matchbox.maths.clauses import INEQUALITIES, Clause, read_cases
from matchbox.maths.cleanup import is_number
from matchbox.maths.conditions import read_condition
from matchbox.maths.limits import UndecidableError
from matchbox.maths.parsing import parse
from matchbox.maths.points import free_variables
from matchbox.maths.tree import Node, branch, subtraction, symbol
from matchbox.maths.vocabulary import COPULAS, INTRODUCTIONS, is_word

_LINKS = COPULAS | {"=", "≈", "∼", "≍", "≡", ":", "∈"}
_MAX_NOUN_WORDS = 6


@dataclass(frozen=True)
class Chain:
    value: Node
    label: tuple[str, ...] = ()
    restatements: tuple[Node, ...] = ()  # other links, which must not contradict the value
    equation: Node | None = None  # left side minus right side, if there are just two


def read_chain(tokens: list[str]) -> Chain:
    if find(tokens, INEQUALITIES | {r"\pmod"}):
        return Chain(_condition(tokens))
    links = split(tokens, _LINKS)
    if len(links) > 1 and INTRODUCTIONS.issuperset(links[-1][1]):  # 5 is the answer
        links.pop()
    if not links:
        raise UndecidableError("it states no value")
    links = _without_approximation(links)
    relation, last = links[-1]
    value = _value(last)
    if relation == "≍":
        value = branch("run", symbol("Θ"), Node("brackets", (value,), "()"))
    if len(links) == 1:
        return Chain(value)
    for _, link in links[:-1]:
        _check_label(link)
    earlier = [tree for _, link in links[:-1] if (tree := _formula(link))]
    restatements = [tree for tree in earlier if _is_restatement(tree, value)]
    if restatements and value.kind == "number" and "." in value.text:  # 1/3 = 0.333
        value, restatements[-1] = restatements[-1], value
    is_equation = len(links) == 2 and earlier and relation == "="
    return Chain(
        value,
        tuple(links[0][1]),
        tuple(restatements) if relation == "=" or relation in COPULAS else (),
        subtraction(earlier[0], _value(last)) if is_equation else None,
    )


def piecewise(rows: list[Clause], values: list[Node]) -> Node:
    cases = [
        branch("row", v, read_condition(r.condition)) for r, v in zip(rows, values, strict=True)
    ]
    # "Otherwise" is the empty condition, and is tried last wherever it is written.
    return branch("cases", *sorted(cases, key=lambda case: case.args[1] == branch("all")))


def _condition(tokens: list[str]) -> Node:
    test = read_condition(tokens)
    if test.kind == "prose":
        raise UndecidableError("it gives a bound or a condition, not a value")
    return test


def _without_approximation(links: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Drop a last link that only approximates the one before it."""
    relation, last = links[-1]
    trails_off = last[-1] == "…" and is_number(last[-2 if len(last) > 1 else -1])
    if relation not in ("≈", "∼") and not trails_off:
        return links
    if len(links) > 1 and (before := _formula(links[-2][1])):
        is_decimal = len(links[-2][1]) == 1 and "." in before.text
        if is_decimal and not trails_off:  # 1.41 ≈ √2
            return [links[-1]]
        if not _is_name(before) and (len(links) > 2 or relation != "∼" or not _variables(before)):
            return _without_approximation(links[:-1])
    if relation == "≈" and not _variables(_value(last)):
        raise UndecidableError("it gives only an approximation")
    return links


def _value(tokens: list[str]) -> Node:
    if is_enclosed(tokens, r"\cases"):
        rows = read_cases(tokens[1:-1])
        if not all(row.value and row.condition for row in rows):
            raise UndecidableError("a case lacks its value or its condition")
        return piecewise(rows, [parse(_without_words(row.value)) for row in rows])
    if all(map(is_word, tokens)):
        return text_of(tokens)
    tokens = _without_words(tokens)
    return _formula(tokens) or Node("unread", text=" ".join(tokens))


def text_of(tokens: list[str]) -> Node:
    kept = (token[1:] for token in tokens if token not in ('"the', '"a', '"an', '"it'))
    return Node("text", text=" ".join(kept).replace("-", " "))


def _without_words(tokens: list[str]) -> list[str]:
    start = next((i for i, token in enumerate(tokens) if token not in INTRODUCTIONS), 0)
    tokens = tokens[start:]
    end = next(iter(find(tokens, set(filter(is_word, tokens)))), 0)
    nouns = tokens[end:]
    if nouns[-2:] in (["^", "2"], ["^", "3"]) or nouns[-4:-1] in (["^", "{", "2"], ["^", "{", "3"]):
        nouns = nouns[: nouns.index("^")]  # cm²
    harmless = all(
        is_word(noun) and noun not in vocabulary.MODIFIERS and not noun.endswith("ths")
        for noun in nouns
        if noun != '"paths'
    )
    return tokens[:end] if end and harmless and len(nouns) <= _MAX_NOUN_WORDS else tokens


def _check_label(tokens: list[str]) -> None:
    is_loose_bound = '"bound' in tokens and not vocabulary.SHARP.intersection(tokens)
    if is_loose_bound or find(tokens, vocabulary.DENIALS):
        raise UndecidableError("its words deny or weaken the value")


def _formula(tokens: list[str]) -> Node | None:
    try:
        tree = parse(tokens)
        bind_alone(tree)
    except UndecidableError:
        return None
    return tree


def _variables(tree: Node) -> set[str]:
    return set(free_variables(bind_alone(tree)))


def _is_name(tree: Node) -> bool:
    """Whether it names a quantity, as c, f(n) and |G| do, and is not itself a value."""
    bound = bind_alone(tree)
    if bound.kind in ("abs", "power") and bound.args[0].text not in "xyzeπ":
        bound = bound.args[0]
    if bound.kind == "symbol":
        return True
    return bound.has({"call", "subscript", "brackets", "series"}) and bool(
        bound.symbols() or bound.text
    )


def _is_restatement(link: Node, value: Node) -> bool:
    """45 - 1 and n(n+1)/2 are; so is x + 1, for x + 1 = 4 doesn't say that the answer is 4."""
    if (
        _is_name(link)
        or value.kind in ("unread", "text")
        or bind_alone(link).has({"gamma", "zeta"})
    ):
        return False
    variables = _variables(link)
    unknown = len(variables) == 1 and link.has({"number"}) and len(min(variables)) == 1
    return unknown or variables <= _variables(value)
