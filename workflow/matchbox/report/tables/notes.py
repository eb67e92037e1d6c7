"""What a table's words and marks mean. Each note is shown only under a table that needs it."""

from collections.abc import Iterator, Sequence

from matchbox.core.wording import OUTCOME_MEANINGS
from matchbox.scoring.ranking import Row

BOUNDS = (
    "≥ marks a lower bound: scores count missing answers as wrong, and costs leave them out. "
    "A row's upper bound counts them as right."
)
UNJUDGED = (
    "“Not judged”: the answer was meant for the judge, who was not reached or did not finish. It "
    "earns no point until there is a verdict, and leaves its row incomplete."
)
IF_UNDECIDED = (
    "“If undecided right” is the accuracy if every undecided answer were right. A lead that "
    "rests on undecided answers is not called significant."
)
PARTLY_PRICED = "A cost or a count of tokens marked ≥ leaves out answers for which it is unknown."
RANK_RANGE = (
    "“Rank (range)”: the place by accuracy, and in brackets the best and worst places that paired "
    "tests cannot rule out."
)
BASELINE = "A baseline is a program, not a model. Beside models it takes no rank."
PEOPLE = (
    "People take no rank. Their score pools the answers of all who took part, on the items that "
    "they reached, and its interval allows for differences between them."
)
REVIEWED = (
    "Judged and overridden count the verdicts that came from the judge, a model, or from the file "
    "of corrections. By rules is the number correct without them."
)
VARIANTS = "Words beside a name say how that row's set-up differs, which can account for a gap."
PASS_AT_K = "pass@k is the chance that k of an item's repeats hold a correct answer."
P_VALUES = (
    "A p-value is the chance of so large a difference if the two were equally good. These have "
    "Holm's correction for the number of pairs, and count missing and undecided answers against a "
    "lead. "
    "Under 0.05 is significant; a higher one does not show that the two are equal."
)
MAJORITY = "Majority vote scores each item's commonest answer."
VOTE_BOUND = "Where it is marked ≥, missing answers are taken to agree on a wrong one."


def outcome_note(outcome: str) -> str:
    return f"“{outcome.replace('_', ' ').capitalize()}”: {OUTCOME_MEANINGS[outcome]}"


def repeat_notes(rows: Sequence[Row]) -> Iterator[str]:
    if any(row.pass_at_k for row in rows):
        yield (
            "With repeats, each item is asked several times, and accuracy is the mean over all "
            f"the answers. {PASS_AT_K}"
        )
    if any(row.majority_vote is not None for row in rows):
        gaps = any(row.missing and row.majority_vote is not None for row in rows)
        yield f"{MAJORITY} {VOTE_BOUND}" if gaps else MAJORITY
