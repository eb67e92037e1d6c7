"""The item browser's data: a light index, and a block for each item that is parsed when opened."""

from collections.abc import Iterator

from matchbox.benchmarks import registry
from matchbox.core.files import Json
from matchbox.core.task import Item, Task
from matchbox.core.wording import dollars, one_line
from matchbox.report.html.mathml import typeset_answer, typeset_prose
from matchbox.report.results import Results
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.records import Record
from matchbox.scoring.row import Row

_LONGEST_IN_LIST = 70


class Browser:
    """Regimes share their items' blocks, so a picture is embedded once."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._numbers: dict[tuple[str, str], int] = {}
        self._items: list[Json] = []
        self.blocks: list[Json] = []
        packages = dict.fromkeys(task.package for task in results.tasks.values())
        self.assets = [path for name in packages for path in registry.views(name).ASSETS]
        self.index = {"tasks": list(map(self._task, results.boards)), "items": self._items}

    def _task(self, board: Leaderboard) -> Json:
        entries, task = [], self._results.tasks[board.task]
        for model, row in enumerate(board.rows):
            for record in self._results.records[board.task, row.model]:
                item = self._item_number(task, record.item)
                answers = self.blocks[item]["answers"]
                answer = one_line(record.extracted or "", _LONGEST_IN_LIST)
                entries.append((item, model, record.repeat, len(answers), record.outcome, answer))
                answers.append(_answer_view(task, record))
        return {
            "name": board.task,
            "package": task.package,
            "title": board.title,
            "grouping": board.rows[0].grouping,
            "repeated": any(row.repeats > 1 for row in board.rows),
            "models": [_model_label(row) for row in board.rows],
            "entries": sorted(entries),
        }

    def _item_number(self, task: Task, item: Item) -> int:
        number = self._numbers.setdefault((task.benchmark, item.id), len(self.blocks))
        if number == len(self.blocks):
            view = _typeset(registry.views(task.package).item_view(task, item))
            self.blocks.append(view | {"answers": []})
            label = one_line(view["label"], _LONGEST_IN_LIST)
            self._items.append({"id": item.id, "group": item.slices[task.grouping], "label": label})
        return number


def _typeset(view: Json) -> Json:
    prose = {key: typeset_prose(text) for key, text in view.pop("prose", {}).items()}
    formulas = {key: typeset_answer(text) for key, text in view.pop("formulas", {}).items()}
    return view | prose | formulas


def _answer_view(task: Task, record: Record) -> Json:
    view = {
        "reason": record.reason,
        "extracted": record.extracted,
        "reply": record.response_raw,
        "reasoning": record.reasoning,
        "facts": list(_facts(record)),
    }
    if record.extracted is None or record.response_raw is None:
        return view
    views = registry.views(task.package)
    return view | _typeset(
        views.answer_view(task, record.item, record.response_raw, record.extracted)
    )


def _facts(record: Record) -> Iterator[str]:
    if usage := record.usage:
        yield f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    if record.cost_usd is not None:
        yield dollars(record.cost_usd)
    if record.latency_s is not None:
        yield f"{record.latency_s:.1f} s"
    labels = {"finish_reason": "finish:", "served_model": "served by", "answered_at": "at"}
    yield from (
        f"{label} {vars(record)[key]}" for key, label in labels.items() if vars(record)[key]
    )


def _model_label(row: Row) -> str:
    return one_line(row.model) + (" (baseline)" if row.kind == "baseline" else "")
