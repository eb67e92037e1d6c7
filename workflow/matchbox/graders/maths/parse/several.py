"""Make one claim of several: a list, a hedge, cases, a region, or the values of several names."""

from dataclasses import replace
from itertools import pairwise

from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.conditions import TESTS, domains
from matchbox.graders.maths.parse.formulas import cases
from matchbox.graders.maths.parse.names import variables_of
from matchbox.graders.maths.tree import Node, branch, symbol


def join(claims: list[Claim], joiners: list[str]) -> Claim:
    """Each joiner is the separator before its claim."""
    if len(claims) == 1:
        return claims[0]
    kind = "alternatives" if '"or' in joiners else "list"
    claims = _with_shared_parts(claims)
    if len(rows := _rows(claims, joiners)) > 1:
        claims = [join(row, [","] * len(row)) for row in rows]
    values = [claim.value for claim in claims]
    first, conditions = claims[0], [claim.condition for claim in claims]
    if _are_cases(claims):
        value = cases([(c.value, c.condition) for c in claims if c.condition])
        return replace(first, value=value, condition=None)
    is_mixed = len({value.text == "∪" for value in values}) > 1  # x = 1 or x ∈ [2, 3]
    if (is_mixed or any(value.kind in TESTS for value in values)) and (
        region := _region(claims, joiners)
    ):
        return region
    if all(_dressed_alike(first, claim) for claim in claims) and len(set(conditions)) == 1:
        return replace(first, value=branch(kind, *values))
    names = [name for claim in claims for name in claim.names]
    if sum(value.has({"sign"}) for value in values) > 1 and len(set(names)) == len(claims):
        # The signs of x = ±1, y = ∓2 go together, as those of a pair do.
        pair = Node("brackets", tuple(values), "()")
        return replace(first, value=pair, names=(Node("brackets", tuple(names), "()"),))
    return Claim(branch(kind, *values), members=tuple(claims))


def _with_shared_parts(claims: list[Claim]) -> list[Claim]:
    """In "x = 1, 2 cm, for n > 1" the name runs on, and the unit and the condition reach back."""
    shared = [claims[0]]
    for claim in claims[1:]:
        before = shared[-1]
        if not (claim.names or claim.words or claim.tag or claim.value.kind in TESTS):
            claim = replace(claim, names=before.names, words=before.words, left=before.left)
        shared.append(claim)
    *others, last = shared
    if not any(claim.condition or claim.definitions for claim in others):
        others = [
            replace(c, condition=last.condition, definitions=last.definitions) for c in others
        ]
    if not any(claim.unit or claim.nouns or claim.names != last.names for claim in others):
        others = [replace(claim, unit=last.unit, nouns=last.nouns) for claim in others]
    return [*others, last]


def _rows(claims: list[Claim], joiners: list[str]) -> list[list[Claim]]:
    """The solutions in "a=1, b=2 or a=3, b=4", and the rows in "1, 2; 3, 4"."""
    names = [claim.names for claim in claims]
    width = len(set(names))
    rows = [claims[start : start + width] for start in range(0, len(claims), width)]
    if all(names) and width > 1 and all({c.names for c in row} == set(names) for row in rows):
        return rows
    if ";" not in joiners or "," not in joiners or any(names):
        return [claims]
    cuts = [0, *(place for place, joiner in enumerate(joiners) if place and joiner == ";")]
    return [claims[start:end] for start, end in pairwise([*cuts, len(claims)])]


def _dressed_alike(a: Claim, b: Claim) -> bool:
    if b.members or b.restatements:
        return False
    same = replace(b, value=a.value, condition=a.condition, approximations=a.approximations)
    return same == a


def _are_cases(claims: list[Claim]) -> bool:
    """Unlike "x + c for real c, or cx for c > 0", whose letters are each solution's own."""
    conditions = [claim.condition for claim in claims if claim.condition]
    if len(set(conditions)) < len(claims):
        return False
    named = [claim for claim in claims if claim.names or claim.words] or claims
    are_families = all(domains(condition) for condition in conditions)
    return not are_families and all(_dressed_alike(claims[0], claim) for claim in named)


def _region(claims: list[Claim], joiners: list[str]) -> Claim | None:
    """x < 1 or x = 4. Beside an equation, a comma means "or" too."""
    tests = [claim.value if claim.value.kind in TESTS else _membership(claim) for claim in claims]
    names = {claim.names for claim in claims}
    is_stated = all(claim.value.kind in TESTS for claim in claims)
    if not is_stated and (len(names) > 1 or not claims[0].names):
        return None
    if not is_stated:
        subject = next((variables_of(c.value) for c in claims if c.value.kind in TESTS), {"x"})
        tests = [test.replace({symbol(""): symbol(min(subject, default="x"))}) for test in tests]
    has_point = any(test.text == "=" for test in tests)
    groups: list[list[Node]] = [[]]
    for test, joiner in zip(tests, joiners, strict=True):
        if groups[-1] and (joiner == '"or' or has_point or ('"or' in joiners and joiner == ",")):
            groups.append([])
        groups[-1].append(test)
    options = [branch("all", *group) for group in groups]
    value = branch("any", *options) if options[1:] else options[0]
    return replace(claims[0], value=value, names=claims[0].names if len(names) == 1 else ())


def _membership(claim: Claim) -> Node:
    is_set = (
        claim.is_plural
        or claim.value.kind in ("operation", "builder")
        or claim.value.has({"bounded"})
    )
    is_set = is_set or bool(claim.value.symbols() & set("ℕℤℚℝ"))
    if claim.value.has({"sign"}) and not is_set:
        return Node("any", (Node("relation", (symbol(""), branch("set", claim.value)), "∈"),), "=")
    return Node("relation", (symbol(""), claim.value), "∈" if is_set else "=")
