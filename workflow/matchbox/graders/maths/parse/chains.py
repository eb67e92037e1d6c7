"""Read one statement, such as "the limit is c^* = 1/3 ≈ 0.33", link by link."""

from dataclasses import dataclass, replace

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.names import is_name, role_of, variables_of
from matchbox.graders.maths.parse.quantities import read_quantity
from matchbox.graders.maths.parse.relations import read_relation, states_relation
from matchbox.graders.maths.read.brackets import find, split
from matchbox.graders.maths.read.notation import is_number, is_symbol
from matchbox.graders.maths.read.vocabulary import (
    COPULAS,
    DENIALS,
    INTRODUCTIONS,
    check_wording,
    gist,
    is_word,
)
from matchbox.graders.maths.tree import Node, branch, symbol

_LINKS = COPULAS | {"=", "≈", "∼", "≍", "≡", "∈"}
_UNEVALUATED = ("progression", "dots", "series", "integral", "limit")


@dataclass(frozen=True)
class _Link:
    relation: str  # to the link before
    tokens: list[str]
    claim: Claim

    @property
    def value(self) -> Node:
        return self.claim.value

    @property
    def is_value(self) -> bool:
        """Whether it could stand as the answer, unlike a name or a phrase."""
        if any(map(is_word, self.tokens)):
            return self.claim.unit is not None
        return not is_name(self.value)


def read_chain(tokens: list[str]) -> Claim:
    tokens = _colon_as_copula(tokens)
    heading = [-1, *find(tokens, COPULAS)][-1] + 1
    if states_relation(tokens[heading:]):
        return _read_relation(tokens, heading)
    links = [_link(relation, part) for relation, part in split(tokens, _LINKS)]
    if not links:
        raise UndecidableError("it states no value")
    links, approximations = _without_approximations(links)
    if _only_relates(links):
        return Claim(Node("statement", tuple(link.value for link in links), "="))
    main = _main_link(links)
    claim = replace(main.claim, approximations=approximations, is_approximate=main.relation == "≈")
    if main.relation == "≍":
        claim = replace(
            claim, value=branch("run", symbol("Θ"), Node("brackets", (main.value,), "()"))
        )
    if main.relation == "∈" and claim.is_tuple:  # an interval, and no pair
        claim = replace(claim, value=Node("operation", (main.value, branch("set")), "∪"))
    is_asymptotic = any(link.relation in ("≈", "∼", "≍") for link in links)
    for link in links:
        if link is not main:
            claim = _with_link(claim, link, is_asymptotic)
    return claim


def _link(relation: str, tokens: list[str]) -> _Link:
    if len(tokens) > 1 and tokens[-1] == "…" and is_number(tokens[-2]):  # 3.14…
        relation, tokens = "≈", tokens[:-1]
    return _Link(relation, tokens, read_quantity(tokens))


def _colon_as_copula(tokens: list[str]) -> list[str]:
    """A colon ends a heading ("Total: 5") or the name of a curve ("l: y = 2x"). Else it divides."""
    for colon in find(tokens, ":")[:1]:
        before, after = tokens[:colon], tokens[colon + 1 :]
        names_curve = colon == 1 and is_symbol(before[0]) and "=" in after and ":" not in after
        if names_curve and {"x", "y"} & set(after):
            return [f'"{before[0]}', '"is', *after]
        if any(map(is_word, before[-1:])):
            return [*before, '"is', *after]
    return tokens


def _read_relation(tokens: list[str], heading: int) -> Claim:
    if not all(map(is_word, tokens[:heading])):
        return read_relation(tokens)
    check_wording(tokens[:heading], DENIALS)
    return replace(read_relation(tokens[heading:]), words=gist(tokens[:heading]))


def _without_approximations(links: list[_Link]) -> tuple[list[_Link], tuple[Claim, ...]]:
    """Take off the links that only approximate their neighbour."""
    approximations: list[Claim] = []
    while len(links) > 1 and links[-1].relation in ("≈", "∼") and links[-2].is_value:
        *earlier, before, last = links
        is_exact = not last.value.is_whole_number and not last.value.decimals()
        if before.value.decimals() and is_exact:  # 1.41 ≈ √2
            before, last = replace(last, relation=before.relation), before
        elif last.relation == "∼" and not _is_aside(before.value, last.value, bool(earlier)):
            break
        links = [*earlier, before]
        approximations.append(last.claim)
    return links, tuple(approximations)


def _is_aside(before: Node, after: Node, is_named: bool) -> bool:
    """The ends of 1/3 ∼ 0.33 and f = n(n+1) ∼ n² are asides; that of h/n → 1/3 is the value."""
    return is_named if variables_of(before) else bool(after.decimals())


def _only_relates(links: list[_Link]) -> bool:
    """As a = b = c and x/2 = y = z + 1 do: no link is the value of the others."""
    if len(links) < 3:
        return False
    letters = sorted(tuple(variables_of(link.value)) for link in links)
    return letters == [("x",), ("y",), ("z",)] or all(link.value.kind == "symbol" for link in links)


def _main_link(links: list[_Link]) -> _Link:
    """The last, unless it only describes: "5 is the answer", "30 = R(4, 5)", "1/3 = 0.333"."""
    if len(links) == 1:
        return links[0]
    *_, before, last = links
    if INTRODUCTIONS.issuperset(last.tokens):
        return before
    if not before.is_value:
        return last
    if last.value.kind == "unread" or last.value.has(_UNEVALUATED):
        return before if {"…", r"\sum", r"\prod", r"\int", r"\lim"} & set(last.tokens) else last
    if variables_of(before.value):
        return last
    is_decimal = last.value.decimals() and not last.value.symbols() and not last.claim.unit
    is_named = not last.claim.is_plural and is_name(last.value) and variables_of(last.value)
    return before if is_decimal or is_named else last


def _with_link(claim: Claim, link: _Link, is_asymptotic: bool) -> Claim:
    check_wording(link.tokens, DENIALS)
    variables = variables_of(link.value)
    is_comparable = link.is_value and not claim.value.has({"unread", "text"})
    if is_comparable and variables <= variables_of(claim.value):
        if is_asymptotic and variables:
            return replace(claim, approximations=(*claim.approximations, link.claim))
        return replace(claim, restatements=(*claim.restatements, link.claim))
    words = [link.tokens[place] for place in find(link.tokens, set(filter(is_word, link.tokens)))]
    if words:
        rest = [token for token in link.tokens if token not in (*words, ".")]
        name = read_quantity(rest).value if rest else None
        is_count = name and name.kind == "number"  # the 3rd term
        words, name = (link.tokens, None) if is_count else (words, name)
    else:
        name = link.value
    claim = replace(claim, words=(*claim.words, *gist(words)))
    if not name:
        return claim
    is_first = not (claim.names or words or is_asymptotic)
    left = role_of(name, claim.value) if is_first else claim.left
    return replace(claim, names=(*claim.names, name), left=left)
