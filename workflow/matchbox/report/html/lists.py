"""Each task's rows, items and answers, as the lists that the page filters and counts."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, groupby
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.choice_order import in_source_order
from matchbox.benchmarks.parts import AnswerView, Text
from matchbox.core.files import Json
from matchbox.core.reply import TOKEN_COUNTS
from matchbox.core.table import ANY
from matchbox.core.task import Task
from matchbox.core.wording import one_line
from matchbox.report.html.answers import AnswerPacker, Parts
from matchbox.report.html.packs import PageData
from matchbox.report.html.typesetting import label_html
from matchbox.report.tables.accuracy import Estimate
from matchbox.report.tables.comparisons import shared_scores
from matchbox.report.tables.headline import finding_across_tasks, paired_finding
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.provenance_words import provenance
from matchbox.report.tables.results import Results
from matchbox.scoring.ranking import Row
from matchbox.scoring.records import Record, by_item
from matchbox.scoring.score import VoteGroups, vote_bounds

_LONGEST_MISS = 1000  # characters
# Comparing every pair of 20 spellings would take a maths grader half a second an item.
_MOST_COMPARED = 6


def pack_tasks(results: Results, data: PageData, folder: Path, scratch: Path) -> list[Json]:
    """Pack every item and answer, a row at a time. Return each task's entry in the page's index."""
    parts, entries = Parts(data, folder), []
    for number, board in enumerate(results.boards):
        task = results.tasks[board.task]
        with closing(sqlite3.connect(scratch / f"misses-{number}")) as misses:
            lists = _TaskLists(task, AnswerPacker(task, data, parts), misses)
            # The row that has every item goes first, so that it sets their order.
            answers = {
                row.model: data.lists.add(lists.of_row(row, results.records(task.name, row.model)))
                for row in sorted(board.rows, key=lambda row: -row.items)
            }
            items = lists.items()
        rows = [_row_entry(board, row) | {"answers": answers[row.model]} for row in board.rows]
        entries.append(
            {
                "name": board.task,
                "title": board.title,
                "scope": board.scope,
                "grouping": board.grouping,
                "slices": {name: list(values) for name, values in board.fullest.slices.items()},
                "related": _related(results, board.task),
                "rows": rows,
                "items": data.lists.add(items),
                "standings": data.lists.add([_standing(board, row) for row in board.rows]),
                "setups": data.lists.add([provenance(row) for row in board.rows]),
                "findings": data.lists.add(dict(_findings(results, board))),
            }
        )
    return entries


def _row_entry(board: Leaderboard, row: Row) -> Json:
    return {
        "model": row.model,
        "kind": row.kind,
        "isModel": row.is_model,
        "tags": board.name_cell(row).tags,
        "repeats": row.repeats,
        "hasPassAtK": bool(row.pass_at_k),
        "accuracy": Estimate.of(row).text,
        "summary": Estimate.of(row).summary,
        "interval": row.ci95,
    }


def _standing(board: Leaderboard, row: Row) -> Json | None:
    """Its rank, and the other ranked rows by what the paired test says of each."""
    if not row.rank_range:
        return None
    rivals: dict[str, list[str]] = {"behind": [], "level": [], "ahead": []}
    for other in (other for other in board.ranked if other is not row):
        side = "ahead" if row.accuracy > other.accuracy else "behind"
        rivals[side if row.differs_from(other) else "level"].append(other.model)
    return {"rank": row.rank, "range": row.rank_range, "among": len(board.ranked), **rivals}


def _related(results: Results, task: str) -> list[str]:
    """The other tasks that its benchmark sets beside it, such as its other regimes."""
    beside = {name for c in results.comparisons if task in c.tasks for name in c.tasks} - {task}
    return [board.task for board in results.boards if board.task in beside]


def _findings(results: Results, board: Leaderboard) -> Iterator[tuple[str, str]]:
    """Keyed by two rows' positions, or by one row's and another task that its model took."""
    for (first, one), (second, other) in combinations(enumerate(board.rows), 2):
        yield f"{first} {second}", paired_finding(one, other)
    lines = results.by_model(_related(results, board.task))
    for position, row in enumerate(board.rows):
        for task, other in lines[row.model].rows.items() if row.model in lines else ():
            if scores := shared_scores(results, row, other):
                yield f"{position} in {task}", finding_across_tasks(row, other, scores)


class _TaskLists:
    """Keeps a little for each item. Wrong answers wait in a database, as they can be millions."""

    def __init__(self, task: Task, packer: AnswerPacker, misses: sqlite3.Connection) -> None:
        self._packer, self._misses = packer, misses
        self._vote_groups = registry.grading(task.package).vote_groups(task)
        self._items: dict[str, Json] = {}
        misses.execute("create table misses (item integer, miss text)")

    def of_row(self, row: Row, records: Iterable[Record]) -> Json:
        """Its answers, in the form that `joined` in data.js reads, and what each vote earned."""
        answers, votes = [], {}
        labels: dict[str, int] = {}
        traits: dict[str, int] = {}
        for repeats in by_item(records):
            position = self._position(repeats[0])
            if row.majority_vote is not None and self._vote_groups:
                votes[position] = vote_bounds(repeats, self._vote_groups)[0]
            for record in repeats:
                view = self._packer.answer_view(record)
                number = self._packer.answer(row, record, view)
                if view and row.is_model:
                    self._note_miss(position, record, view, number)
                # With no answer to show, the list says why there is none.
                label = label_html(view.label if view else Text(one_line(record.reason)))
                answers.append(
                    (
                        number,
                        position,
                        record.repeat,
                        record.outcome,
                        record.verdict_by,
                        labels.setdefault(label, len(labels)),
                        view is not None,
                        traits.setdefault(json.dumps(_traits(row, record)), len(traits)),
                        self._packer.item(record.item),
                        record.usage and [getattr(record.usage, name) for name in TOKEN_COUNTS],
                        record.cost_usd,
                    )
                )
        kinds = list(map(json.loads, traits))
        return {"answers": answers, "labels": list(labels), "traits": kinds, "votes": votes}

    def items(self) -> list[Json]:
        """Each with the wrong answers that most models agree on. Ask after the last row."""
        items = list(self._items.values())
        stored = self._misses.execute("select item, miss from misses order by item, rowid")
        for position, lines in groupby(stored, lambda line: line[0]):
            misses = [Miss(*json.loads(miss)) for _, miss in lines]
            items[position]["agreed"] = [m.number for m in shared_miss(misses, self._vote_groups)]
        return items

    def _position(self, record: Record) -> int:
        item = record.item
        if item.id not in self._items:
            self._items[item.id] = {
                "position": len(self._items),
                "view": self._packer.item(item),
                "id": item.id,
                "slices": item.slices,
                "month": record.item_date and record.item_date[:7],
                "label": self._packer.labels[item.id],
                "agreed": [],
            }
        return int(self._items[item.id]["position"])

    def _note_miss(self, position: int, record: Record, view: AnswerView, number: int) -> None:
        answer = view.canonical or in_source_order(record.item, record.extracted or "")
        if record.outcome not in ("correct", "no_answer") and 0 < len(answer) <= _LONGEST_MISS:
            # As JSON, since a reply can hold lone surrogates, which SQLite refuses.
            miss = json.dumps([answer, record.model, number])
            self._misses.execute("insert into misses values (?, ?)", (position, miss))


def _traits(row: Row, record: Record) -> dict[str, Sequence[str]]:
    """What else an answer can be filtered by, under the keys of the page's address."""
    found: dict[str, Sequence[str]] = {}
    if (record.rule_outcome or record.outcome) == "correct":
        found["rules"] = ["correct"]
    if record.unjudged:
        found["judge"] = ["not judged"]
    elif record.judge_reply is not None:
        found["judge"] = ["gave a verdict" if record.verdict_by == "judge" else "no clear verdict"]
    if tries := [n for n in range(len(row.correct_by_turn)) if record.correct_by_turn(n)]:
        found["try"] = [str(n + 1) for n in tries]
    if record.transcript and row.turns_per_answer is not None:
        found["turns"] = [str(record.turns or 0)]
    if row.tool_use:
        found["calls"] = [str(record.tool_calls)]
    was_reprompted = any(entry.kind == "reprompt" for entry in record.transcript)
    if used := ["a tool"] * bool(record.tool_calls) + ["a reprompt"] * was_reprompted:
        found["used"] = used
    if (diagnosis := record.diagnosis) and not record.correct:
        found |= {"diagnosis": [ANY, diagnosis.kind], "confusion": diagnosis.confusions}
    return found


@dataclass(frozen=True)
class Miss:
    """An answer that was read from a model's reply, and earned no point."""

    answer: str
    model: str
    number: int


def shared_miss(misses: Sequence[Miss], vote_groups: VoteGroups | None) -> list[Miss]:
    """The largest group of equal answers, if two models gave it, and otherwise none."""
    if _models(misses) < 2:
        return []
    by_spelling: dict[str, list[Miss]] = {}
    for miss in misses:
        by_spelling.setdefault("".join(miss.answer.split()), []).append(miss)
    groups = sorted(by_spelling.values(), key=_models, reverse=True)
    if vote_groups and len(groups) > 1:
        commonest = {group[0].answer: group for group in groups[:_MOST_COMPARED]}
        groups = [
            [m for text in same for m in commonest[text]] for same in vote_groups(list(commonest))
        ]
    largest = max(groups, key=_models)
    return largest if _models(largest) > 1 else []


def _models(misses: Sequence[Miss]) -> int:
    return len({miss.model for miss in misses})
