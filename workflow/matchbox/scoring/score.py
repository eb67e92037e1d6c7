"""Sum one row's records into its score file, in one pass that keeps no reply."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import comb, fsum
from statistics import fmean
from typing import get_args

from matchbox import __version__
from matchbox.benchmarks.choice_order import in_source_order
from matchbox.core.files import Json
from matchbox.core.reply import TOKEN_COUNTS
from matchbox.core.task import Item, Task
from matchbox.core.verdict import Outcome
from matchbox.core.wording import part_of
from matchbox.graders.choice import LETTERS
from matchbox.scoring.provenance import ModelInfo, Setup, provenance
from matchbox.scoring.records import Record, by_item
from matchbox.scoring.stats import Count, ItemScore, wilson

VoteGroups = Callable[[Sequence[str]], list[list[str]]]

COPIES = (
    "its repeats may be copies of each other, as they shared a seed or were decoded greedily, "
    "so it has no pass@k and no majority vote"
)


def summarise(
    records: Iterable[Record],
    task: Task,
    setup: Setup,
    model_info: ModelInfo,
    notes: Sequence[str] = (),
    vote_groups: VoteGroups | None = None,
) -> Json:
    of_people = model_info.kind == "people"
    items, verdicts, calls = _Items(task.grouping), _Verdicts(), _Calls()
    turns = _Turns(model_info)
    votes: list[tuple[float, float]] = []
    for repeats in by_item(records):
        items.add(repeats)
        for record in repeats:
            verdicts.add(record)
            calls.add(record)
            turns.add(record)
        if vote_groups and len(repeats) > 1 and not of_people:
            votes.append(vote_bounds(repeats, vote_groups))

    overall, count = _tally(items.scores, verdicts.people), len(items.scores)
    total, correct = overall["total"], overall["correct"]
    missing = overall["unanswered"] + overall["unjudged"]
    set_size = max(setup.set_size or 0, setup.item_count or 0, count)
    score = {
        **{key: overall[key] for key in ("total", "correct", "accuracy")},
        **items.by_group(),
        "outcomes": {outcome: verdicts.outcomes[outcome] for outcome in get_args(Outcome)},
        "unanswered": overall["unanswered"],
        "unjudged": overall["unjudged"],
        "accuracy_bounds": [correct / total, (correct + missing) / total],
        "accuracy_if_undecided_right": (correct + verdicts.outcomes["undecided"]) / total,
        "ci95": overall["ci95"],
        **verdicts.to_json(),
        "model": model_info.name,
        "provider": model_info.provider,
        "kind": model_info.kind,
        "items": count,
        "set_size": set_size,
        "part_of_set": part_of(count, set_size),
        "repeats": max(item.total for item in items.scores),
        "slices": items.by_slice(),
        **calls.spending(correct),
        **turns.to_json(total),
        "notes": [*notes, *([COPIES] if calls.may_be_copies else [])],
        "provenance": {
            **provenance(task, setup, model_info),
            **calls.provenance(),
            "matchbox_version": __version__,
        },
    }
    if total > count and not (of_people or calls.may_be_copies):
        low = pass_at_k([item.scored for item in items.scores])
        high = pass_at_k([item.with_missing for item in items.scores])
        score |= {"pass_at_k": low, "pass_at_k_bounds": {k: [low[k], high[k]] for k in low}}
        if votes:
            bounds = list(map(fmean, zip(*votes, strict=True)))
            score |= {"majority_vote": bounds[0], "majority_vote_bounds": bounds}
    return score


def pass_at_k(items: Sequence[Count]) -> dict[str, float]:
    """For each k, the chance that k of an item's repeats, drawn at random, hold a correct one."""
    alike = Counter(items)
    return {
        str(k): fsum(
            count * (1 - comb(n - hits, k) / comb(n, k)) for (hits, n), count in alike.items()
        )
        / len(items)
        for k in range(1, min(total for _, total in alike) + 1)
    }


def vote_bounds(repeats: Sequence[Record], vote_groups: VoteGroups) -> tuple[float, float]:
    """What an item's commonest answer earns, at worst and at best. A tie earns its share.

    At worst, every unanswered repeat joins the commonest wrong answer. At best it is correct,
    as is every answer that the judge never reached.
    """
    correct = sum(record.correct for record in repeats)
    unanswered = sum(record.outcome == "unanswered" for record in repeats)
    others = [r for r in repeats if r.outcome not in ("correct", "unanswered")]
    low = _vote(correct, others, unanswered, vote_groups)
    judged = [record for record in others if not record.unjudged]
    if not (missing := unanswered + len(others) - len(judged)):
        return low, low
    return low, _vote(correct + missing, judged, 0, vote_groups)


def _vote(correct: int, others: Sequence[Record], against: int, vote_groups: VoteGroups) -> float:
    """Correct answers all equal the gold, so they are one group."""
    answers = [
        _as_voted(record.item, record.extracted)
        for record in others
        if record.extracted is not None and record.outcome != "no_answer"
    ]
    if not correct or correct > len(answers) + against:
        return float(correct > 0)
    sizes = sorted(map(len, vote_groups(answers))) or [0]
    sizes[-1] += against
    return 1 / (1 + sizes.count(correct)) if correct >= sizes[-1] else 0.0


def _as_voted(item: Item, answer: str) -> str:
    """What makes two right answers one, a choice's text or a precision, does so for wrong ones."""
    if (decimals := item.fields.get("precision")) is not None:
        # Only now, since the maths grader is slow to load and few tasks have a precision.
        from matchbox.benchmarks.gold import to_precision

        return to_precision(answer, decimals)
    texts = dict(zip(LETTERS, item.fields.get("choices", ()), strict=False))
    twins = [letter for letter, text in texts.items() if text == texts.get(answer)]
    return min(in_source_order(item, each) for each in twins or [answer])


def _tally(items: Sequence[ItemScore], people: Sequence[Count] = ()) -> Json:
    total, correct = sum(item.total for item in items), sum(item.correct for item in items)
    return {
        "total": total,
        "correct": correct,
        "accuracy": correct / total,
        "unanswered": sum(item.unanswered for item in items),
        "unjudged": sum(item.unjudged for item in items),
        "items": len(items),
        "ci95": list(wilson([item.scored for item in items], people)),
    }


class _Items:
    """Each item's score, and the slices that it belongs to."""

    def __init__(self, grouping: str) -> None:
        self.scores: list[ItemScore] = []
        self._grouping = grouping
        self._slices: dict[str, dict[str, list[ItemScore]]] = {}
        self._group_keys: dict[str, str] = {}

    def add(self, repeats: Sequence[Record]) -> None:
        item, score = repeats[0].item, ItemScore.of(repeats)
        self.scores.append(score)
        for name, value in item.slices.items():
            self._slices.setdefault(name, {}).setdefault(value, []).append(score)
        group = item.slices[self._grouping]
        # These keys go by the item's own field where it has one: 1 where the slice is L1.
        self._group_keys[group] = str(item.fields.get(self._grouping, group))

    def by_slice(self) -> dict[str, dict[str, Json]]:
        return {name: self._tallies(name) for name in self._slices}

    def by_group(self) -> Json:
        tallies = self._tallies(self._grouping)
        return {
            f"{self._grouping}_{key}": {self._group_keys[g]: t[key] for g, t in tallies.items()}
            for key in ("total", "correct", "accuracy")
        }

    def _tallies(self, name: str) -> dict[str, Json]:
        values = self._slices[name]
        # Subsets, such as months, stay in the order of their source.
        order = values if name == "subset" else sorted(values)
        return {value: _tally(values[value]) for value in order}


class _Verdicts:
    """Counts of the outcomes, of who decided them, and of where wrong answers went wrong."""

    def __init__(self) -> None:
        self.outcomes = Counter[str]()
        self._rule_correct = 0
        self._deciders = Counter[str]()
        self._overridden: dict[tuple[str, str], None] = {}
        self._diagnoses = Counter[str]()
        self._confusions = Counter[str]()
        self._people: dict[str, Count] = {}

    def add(self, record: Record) -> None:
        self.outcomes[record.outcome] += 1
        self._rule_correct += (record.rule_outcome or record.outcome) == "correct"
        self._deciders[record.verdict_by] += 1
        for each in (*record.earlier, record):
            if each.verdict_by == "override":
                answer = in_source_order(record.item, each.extracted or "")
                self._overridden[record.item.id, answer] = None
        if record.diagnosis and not record.correct:
            self._diagnoses[record.diagnosis.kind] += 1
            self._confusions.update(dict.fromkeys(record.diagnosis.confusions, 1))
        if record.person is not None:
            hits, total = self._people.get(record.person, (0, 0))
            self._people[record.person] = hits + record.correct, total + 1

    @property
    def people(self) -> list[Count]:
        return list(self._people.values())

    def to_json(self) -> Json:
        found: Json = {
            "rule_correct": self._rule_correct,
            "verdicts_by": dict(self._deciders),
            "overridden": [{"id": id, "answer": answer} for id, answer in self._overridden],
        }
        if diagnosed := self._diagnoses.total():
            found["diagnoses"] = {
                kind: {"count": count, "share": count / diagnosed}
                for kind, count in self._diagnoses.most_common()
            }
            found["confusions"] = dict(self._confusions.most_common())
        return found


class _Turns:
    """How a row's conversations went. A row whose conversations have one turn gets no field."""

    def __init__(self, model_info: ModelInfo) -> None:
        self._model_info = model_info
        # A reply that calls a tool is no answer, and so has no place in this list.
        answers = 1 + model_info.feedback + model_info.reprompt if model_info.feedback else 0
        self._correct = [0] * answers
        self._counts = Counter[str]()

    def add(self, record: Record) -> None:
        if not record.transcript:
            return
        for turn in range(len(self._correct)):
            self._correct[turn] += record.correct_by_turn(turn)
        self._counts.update(
            turns=record.turns or 0,
            reprompted=any(entry.kind == "reprompt" for entry in record.transcript),
            calls=record.tool_calls,
            answers=bool(record.tool_calls),
        )

    def to_json(self, total: int) -> Json:
        info, counts = self._model_info, self._counts
        found: Json = {}
        if info.kind != "model":  # only the last turn of an imported conversation is read
            return found
        if info.feedback or info.reprompt or info.tools:
            found["turns_per_answer"] = counts["turns"] / total
        if info.feedback:
            found["correct_by_turn"] = self._correct
            found["accuracy_by_turn"] = [correct / total for correct in self._correct]
        if info.reprompt:
            found["reprompted"] = counts["reprompted"]
        if info.tools:
            use = {"calls": counts["calls"], "answers": counts["answers"]}
            found["tool_use"] = use | {"share": counts["answers"] / total}
        return found


class _Calls:
    """What the replies used and cost, who served them, and when."""

    def __init__(self) -> None:
        self.may_be_copies = False
        self._tokens = Counter[str]()
        self._costs = Counter[float]()
        self._metered = self._unmetered = self._unpriced = 0
        self._served: set[str] = set()
        self._times: list[str] = []

    def add(self, record: Record) -> None:
        self.may_be_copies |= record.may_be_copy
        replied = record.response_raw is not None or bool(record.turns)
        if record.usage:
            self._metered += 1
            self._tokens.update({name: getattr(record.usage, name) for name in TOKEN_COUNTS})
        else:
            self._unmetered += replied
        if record.cost_usd is not None:
            self._costs[record.cost_usd] += 1
        else:
            self._unpriced += replied
        if record.served_model:
            self._served.add(record.served_model)
        if record.answered_at:
            times = [*self._times, record.answered_at]
            self._times = [min(times), max(times)]

    def spending(self, correct: int) -> Json:
        """A cost that is partly unknown is not given as `cost_usd`."""
        known = fsum(self._costs.elements()) if self._costs else None
        whole = None if self._unpriced else known
        return {
            "tokens": dict(self._tokens) or None,
            "output_tokens_per_answer": self._tokens["output_tokens"] / self._metered
            if self._metered
            else None,
            "unmetered": self._unmetered,
            "cost_usd": whole,
            "cost_known_usd": known,
            "unpriced": self._unpriced,
            "cost_per_correct_usd": whole / correct if whole is not None and correct else None,
        }

    def provenance(self) -> Json:
        return {
            "served_models": sorted(self._served),
            "first_answer": min(self._times, default=None),
            "last_answer": max(self._times, default=None),
        }
