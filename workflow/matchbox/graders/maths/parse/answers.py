"""Read a whole answer into a claim: its statements, each with its tag and its qualifier."""

from dataclasses import replace
from functools import lru_cache

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.chains import read_chain
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.conditions import conjunction, conjuncts, read_condition
from matchbox.graders.maths.parse.quantities import read_quantity
from matchbox.graders.maths.parse.several import join
from matchbox.graders.maths.read import vocabulary
from matchbox.graders.maths.read.brackets import closer, find, split
from matchbox.graders.maths.read.clauses import SEPARATORS, Clause, read_clauses
from matchbox.graders.maths.read.vocabulary import check_wording, gist, is_word
from matchbox.graders.maths.tree import Node

_ENCLOSURES = {"(": ("brackets", "()"), r"\{": ("set", "")}
_RESTRICTIVE = vocabulary.words("if when whenever provided assuming for or iff")


def read_answer(tokens: list[str]) -> Claim:
    return _read_answer(tuple(tokens))


@lru_cache(maxsize=1024)  # repeats and votes meet the same answers again and again
def _read_answer(frozen: tuple[str, ...]) -> Claim:
    tokens = list(frozen)
    if doubts := [token[1:] for token in tokens if token in vocabulary.DOUBTS]:
        raise UndecidableError(f'it is qualified by "{doubts[0]}"')
    if _is_explained_yes_or_no(tokens):
        return replace(read_quantity(tokens[:1]), words=gist(tokens[1:]))
    if len(tokens) > 1 and all(map(is_word, tokens)) and not find(tokens, vocabulary.COPULAS):
        parts = [Clause(joiner, part, []) for joiner, part in split(tokens, SEPARATORS)]
        return _joined(parts, [read_quantity(part.value) for part in parts])
    conclusion = [-1, *find(tokens[:-1], vocabulary.CONCLUSIONS)][-1]
    clauses = read_clauses(tokens[conclusion + 1 :])
    claims = [_read_clause(clause) for clause in clauses]
    if _ends_in_conclusion(claims):
        clauses, claims = clauses[-1:], claims[-1:]
    return _joined(clauses, claims)


def _joined(clauses: list[Clause], claims: list[Claim]) -> Claim:
    if not claims:
        raise UndecidableError("it states no value")
    if len(claims) == 1 and {'"only', *vocabulary.OTHERWISE}.intersection(clauses[0].condition):
        raise UndecidableError("it claims the value for some cases only")
    return join(claims, [clause.joiner for clause in clauses])


def _is_explained_yes_or_no(tokens: list[str]) -> bool:
    """As "No, there is none" is. "Yes, 6" gives two values, and "Yes, if n > 2" is no plain yes."""
    if len(tokens) < 3 or tokens[0] not in ('"yes', '"no') or tokens[1] not in (*",.;:!(", '"it'):
        return False
    if tokens[2] in _RESTRICTIVE - {'"for'} or {'"if', '"iff', '"only'} & set(tokens):
        raise UndecidableError("it says yes or no for some cases only")
    is_listed = tokens[2] in ('"yes', '"no') and not any(map(is_word, tokens[3:4]))
    return not is_listed and any(is_word(token) or token == "∅" for token in tokens[2:])


def _ends_in_conclusion(claims: list[Claim]) -> bool:
    """As in a = 1, b = 2, a + b = 3."""
    if len(claims) < 3 or not all(claim.names for claim in claims):
        return False
    *steps, last = (claim.names[0] for claim in claims)
    return all(step != last and step in last.walk() for step in steps)


def _read_clause(clause: Clause) -> Claim:
    claim = read_chain(clause.value)
    if claim.value.kind == "unread":
        claim = _enclosed(claim)
    claim = replace(claim, tag=clause.tag)
    return _qualified(claim, clause.condition) if clause.condition else claim


def _enclosed(claim: Claim) -> Claim:
    """(3 cm, 4 cm) and {x = 1, y = 2} hold statements, where the grammar wants formulas."""
    tokens = claim.value.text.split()
    if tokens[0] not in _ENCLOSURES or closer(tokens, 0) != len(tokens) - 1:
        return claim
    entries = tuple(read_chain(entry) for _, entry in split(tokens[1:-1], ",;"))
    if not entries or any(entry.value.has({"unread"}) for entry in entries):
        return claim
    if len(entries) == 1:
        return claim if claim.names or tokens[0] != "(" else entries[0]
    kind, text = _ENCLOSURES[tokens[0]]
    return replace(claim, value=Node(kind, tuple(e.value for e in entries), text), members=entries)


def _qualified(claim: Claim, qualifier: list[str]) -> Claim:
    """A qualifier defines a letter of the value, restricts the value, or remarks on it."""
    check_wording(qualifier)
    condition = read_condition(qualifier)
    if condition.kind == "prose" and not condition.args and qualifier[0] not in _RESTRICTIVE:
        return replace(claim, words=(*claim.words, *gist(qualifier)))
    parts = conjuncts(condition)
    defining = qualifier[0] in ('"where', '"with')
    definitions = tuple(part for part in parts if defining and _defines(part, claim.value))
    rest = [part for part in parts if part not in definitions]
    return replace(
        claim, definitions=definitions, condition=conjunction(rest) if parts else condition
    )


def _defines(part: Node, value: Node) -> bool:
    return part.kind == "relation" and part.text == "=" and part.args[0] in value.walk()
