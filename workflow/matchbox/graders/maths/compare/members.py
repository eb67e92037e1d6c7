"""Pair off the values of two claims where names, tags or units say which value is which."""

from dataclasses import replace

from matchbox.graders.maths.compare.pairing import Difference, in_any_order, in_order
from matchbox.graders.maths.compare.rewriting import expand
from matchbox.graders.maths.parse.claim import COLLECTIONS, Claim
from matchbox.graders.maths.parse.names import head_and_arguments
from matchbox.graders.maths.tree import Node

_UNKNOWNS = ("x", "y", "z", "t", "λ")
_IN_ORDER = ("xyz", "abcd")


def has_named_members(claim: Claim, other: Claim) -> bool:
    is_spread = len(_letters(claim)) > 1 and other.is_plural  # x = y = 2
    return (
        bool(claim.members) or is_spread or (_tuple_name(claim) is not None and bool(other.names))
    )


def member_difference(gold: Claim, answer: Claim, difference: Difference[Claim]) -> str | None:
    gold, answer = _spelled_out(gold), _spelled_out(answer)
    if answer.value.kind == "alternatives" and not gold.is_plural:
        return "it hedges between different answers"
    if _is_record(answer) and not _is_record(gold) and _holds_records(gold):
        return in_any_order(_members(gold), [answer], difference)
    if _is_record(gold) and not _is_record(answer) and _holds_records(answer):
        return in_any_order([gold], _members(answer), difference)
    theirs, ours = _members(gold), _members(answer)
    if _is_record(gold) != _is_record(answer):
        record, other = (gold, answer) if _is_record(gold) else (answer, gold)
        if _are_roots(_members(record)):
            return in_any_order(theirs, ours, difference)
        if other.value.kind != "list":
            return "one gives each name its value, and the other a choice of values"
    if _are_labelled_alike(theirs, ours) or not (_is_record(gold) or answer.is_tuple):
        return in_any_order(theirs, ours, _by_label(theirs, ours, difference))
    return in_order(_in_usual_order(theirs), _in_usual_order(ours), difference)


def _spelled_out(claim: Claim) -> Claim:
    return claim if claim.members else replace(claim, value=expand(claim.value))


def _members(claim: Claim) -> list[Claim]:
    """Each with the parts that the whole gives it."""
    if claim.members:
        members = [replace(m, condition=m.condition or claim.condition) for m in claim.members]
    elif claim.is_plural:
        members = [replace(claim, value=value) for value in claim.value.args]
    else:
        return [replace(claim, names=(name,)) for name in _letters(claim)] or [claim]
    name = _tuple_name(claim)
    if name and len(name.args) == len(members) and _is_record(claim):
        return [replace(m, names=(n,)) for m, n in zip(members, name.args, strict=True)]
    return members


def _letters(claim: Claim) -> list[Node]:
    return [name for name in claim.names if name.kind in ("symbol", "subscript")]


def _tuple_name(claim: Claim) -> Node | None:
    return next((n for n in claim.names if n.kind == "brackets" and len(n.args) > 1), None)


def _label(claim: Claim) -> tuple[object, ...]:
    return claim.tag, claim.names, claim.words + claim.nouns, claim.unit and claim.unit.dimensions


def _is_record(claim: Claim) -> bool:
    """Whether each value has a place or a name of its own, unlike those of a list of solutions."""
    if claim.is_tuple or (not claim.is_plural and len(_letters(claim)) > 1):
        return True
    are_named = len({_label(member) for member in claim.members if member.left != "side"}) > 1
    return are_named and claim.value.kind != "alternatives" and not _holds_records(claim)


def _holds_records(claim: Claim) -> bool:
    if claim.value.kind not in COLLECTIONS:
        return False
    members = claim.members or [Claim(value) for value in claim.value.args]
    return (
        len({m.names for m in members}) == 1
        and not members[0].tag
        and all(m.is_plural for m in members)
    )


def _are_roots(members: list[Claim]) -> bool:
    """x₁ and x₂ only number the solutions."""
    if not all(member.names and member.names[0].kind == "subscript" for member in members):
        return False
    heads = {head_and_arguments(member.names[0])[0].text for member in members}
    return len(heads) == 1 and heads <= set(_UNKNOWNS)


def _are_labelled_alike(theirs: list[Claim], ours: list[Claim]) -> bool:
    """Whether some one kind of label tells the values apart on both sides."""
    kinds = (zip(*map(_label, side), strict=True) for side in (theirs, ours))
    return any(
        len(set(a)) > 1 and len(set(b)) > 1 and all(a + b) for a, b in zip(*kinds, strict=False)
    )


def _by_label(
    theirs: list[Claim], ours: list[Claim], difference: Difference[Claim]
) -> Difference[Claim]:
    """Where both use the same labels, a value under another label is plainly wrong."""
    if set(map(_label, theirs)) != set(map(_label, ours)):
        return difference
    return lambda a, b: difference(a, b) if _label(a) == _label(b) else "the labels differ"


def _in_usual_order(members: list[Claim]) -> list[Claim]:
    """y = 6, x = 1 is the point (1, 6)."""
    letters = "".join(sorted(member.names[0].text if member.names else "?" for member in members))
    if len(letters) == len(members) and any(order.startswith(letters) for order in _IN_ORDER):
        return sorted(members, key=lambda member: member.names[0].text)
    return sorted(members, key=lambda member: member.tag)
