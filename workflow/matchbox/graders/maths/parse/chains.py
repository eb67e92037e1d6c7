"""Find the value in a statement such as "the limit is c^* = 1/3 ≈ 0.33"."""

from dataclasses import dataclass

from matchbox.graders.maths.compare.points import free_variables
from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.conditions import read_condition
from matchbox.graders.maths.parse.parsing import parse
from matchbox.graders.maths.read import vocabulary
from matchbox.graders.maths.read.brackets import find, is_enclosed, split
from matchbox.graders.maths.read.clauses import INEQUALITIES, Clause, read_cases
from matchbox.graders.maths.read.cleanup import is_number
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.read.prose import check_wording, without_words
from matchbox.graders.maths.read.vocabulary import COPULAS, INTRODUCTIONS, is_word
from matchbox.graders.maths.tree import Node, branch, subtraction, symbol

_UNEVALUATED = names(r"… \sum \prod \int \lim")
_LINKS = COPULAS | {"=", "≈", "∼", "≍", "≡", ":", "∈"}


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
    if len(links) > 1 and _only_describes(links[-1][1], links[-2][1]):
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
        check_wording(link, vocabulary.DENIALS)
    earlier = [tree for _, link in links[:-1] if (tree := _formula(link))]
    restatements = [tree for tree in earlier if _is_restatement(tree, value)]
    if restatements and value.decimals() and not value.symbols():  # 1/3 = 0.333
        value, restatements[-1] = restatements[-1], value
    is_asymptotic = any(link in ("≈", "∼", "≍") for link, _ in links)
    is_equation = len(links) == 2 and earlier and relation == "="
    return Chain(
        value,
        tuple(links[0][1]),
        tuple(tree for tree in restatements if not (is_asymptotic and _variables(tree))),
        subtraction(earlier[0], _value(last)) if is_equation else None,
    )


def piecewise(rows: list[Clause], values: list[Node]) -> Node:
    conditions = (read_condition(row.condition) for row in rows)
    return branch("cases", *(branch("row", *case) for case in zip(values, conditions, strict=True)))


def _condition(tokens: list[str]) -> Node:
    test = read_condition(tokens)
    if test.kind == "prose":
        raise UndecidableError("it gives a bound or a condition, not a value")
    return test


def _only_describes(last: list[str], before: list[str]) -> bool:
    """As the ends of "5 is the answer", "30 = R(4, 5)" and "45 = 1 + ... + 9" do."""
    if INTRODUCTIONS.issuperset(last):
        return True
    value = _formula(before)
    if not value or _is_name(value):
        return False
    if tree := _formula(last):
        return not _variables(value) and bind_alone(tree).kind in ("symbol", "call")
    return bool(_UNEVALUATED.intersection(last[:-1]))


def _without_approximation(links: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Drop a last link that only approximates the one before it."""
    relation, last = links[-1]
    trails_off = last[-1] == "…" and is_number(last[-2 if len(last) > 1 else -1])
    if relation not in ("≈", "∼") and not trails_off:
        return links
    if len(links) > 1 and (before := _formula(links[-2][1])):
        value = _formula(last)
        is_exact = value and not value.is_whole_number and not value.decimals()
        if before.decimals() and is_exact:  # 1.41 ≈ √2
            return [links[-1]]
        if not _is_name(before) and (relation != "∼" or _is_aside(before, value, len(links))):
            return _without_approximation(links[:-1])
    if relation == "≈" and not _variables(_value(last)):
        raise UndecidableError("it gives only an approximation")
    return links


def _is_aside(before: Node, after: Node | None, links: int) -> bool:
    """The ends of 1/3 ∼ 0.33 and f = n(n+1) ∼ n² are asides; that of h/n → 1/3 is the value."""
    return links > 2 if _variables(before) else bool(after and after.decimals())


def _value(tokens: list[str]) -> Node:
    if is_enclosed(tokens, r"\cases"):
        rows = read_cases(tokens[1:-1])
        if not all(row.value and row.condition for row in rows):
            raise UndecidableError("a case lacks its value or its condition")
        return piecewise(rows, [parse(without_words(row.value)) for row in rows])
    if all(map(is_word, tokens)):
        return text_of(tokens)
    tokens = without_words(tokens)
    return _formula(tokens) or Node("unread", text=" ".join(tokens))


def text_of(tokens: list[str]) -> Node:
    kept = (token[1:] for token in tokens if token not in ('"the', '"a', '"an', '"it'))
    return Node("text", text=" ".join(kept).replace("-", " "))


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
    if tree.kind == "run" and [arg.kind for arg in tree.args] == ["symbol", "brackets"]:
        return True
    bound = bind_alone(tree)
    is_power = bound.kind == "power" and not bound.args[1].has({"divide"})
    if (is_power or bound.kind == "abs") and bound.args[0].text not in ("x", "y", "z", "e", "π"):
        bound = bound.args[0]
    return bound.kind == "symbol" or bound.has({"call", "subscript", "brackets", "set", "builder"})


def _is_restatement(link: Node, value: Node) -> bool:
    """45 - 1 and n(n+1)/2 are; so is x + 1, for x + 1 = 4 doesn't say that the answer is 4."""
    if _is_name(link) or value.has({"unread", "text"}):
        return False
    variables = _variables(link)
    unknown = len(variables) == 1 and link.has({"number", "negate"})
    return unknown or variables <= _variables(value)
