"""Compare the conditions under which two claims are made."""

from matchbox.graders.maths.compare.equivalence import Comparison
from matchbox.graders.maths.compare.regions import over_integers
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.parse.binding import bind
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.conditions import conjuncts, domains
from matchbox.graders.maths.parse.names import variables_of
from matchbox.graders.maths.tree import Node, branch


def check_conditions(gold: Claim, answer: Claim, budget: Budget) -> None:
    """Raise if they differ on a letter that both speak of. The problem may state the others."""
    theirs, ours = conjuncts(gold.condition), conjuncts(answer.condition)
    if not theirs:
        _check_is_general(answer)
    if not theirs or not ours or set(theirs) == set(ours):
        return
    if any(part.kind == "prose" for part in theirs + ours):
        raise UndecidableError("its condition is not in the gold answer's words")
    theirs, ours = _spoken_of(theirs, ours), _spoken_of(ours, theirs)
    whole = {**domains(gold.condition), **domains(answer.condition)}
    if theirs and ours and _differ(branch("all", *theirs), branch("all", *ours), whole, budget):
        raise UndecidableError("its condition differs from the gold answer's")


def _check_is_general(answer: Claim) -> None:
    for part in conjuncts(answer.condition):
        is_pinned = part.text == "=" or (part.text == "∈" and part.args[1].kind == "set")
        if is_pinned and part.args[0].text in answer.value.symbols() and not part.args[1].symbols():
            raise UndecidableError(f"it claims the formula for particular {part.args[0].text} only")


def _spoken_of(parts: list[Node], others: list[Node]) -> list[Node]:
    letters, other_letters = (variables_of(branch("all", *side)) for side in (parts, others))
    return [
        part
        for part in parts
        if variables_of(part) & other_letters
        or not (letters > other_letters or "ℝ" in domains(part).values())
    ]


def _differ(gold: Node, answer: Node, stated: dict[Node, str], budget: Budget) -> bool:
    """n > 2 is n ≥ 3, since n is a letter for whole numbers."""
    letters = variables_of(gold)
    if letters != variables_of(answer):
        return True
    whole = letters - {letter.text for letter, domain in stated.items() if domain not in "ℤℕ"}
    bound = bind(over_integers(gold, whole), over_integers(answer, whole))
    return bool(Comparison(budget).difference(*bound))
