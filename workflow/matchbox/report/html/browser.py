"""The item browser's data: a light index, and a block for each item that is parsed when opened."""

from matchbox.core.files import Json
from matchbox.core.wording import one_line
from matchbox.report.html.item_views import answer_view, problem_view, puzzle_view
from matchbox.report.results import Results
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.row import Row

_LONGEST_IN_LIST = 70


class Browser:
    """Regimes share their items' blocks, so a picture is embedded once."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._numbers: dict[tuple[str, str], int] = {}
        self._items: list[Json] = []
        self.blocks: list[Json] = []
        self.index = {"tasks": list(map(self._task, results.boards)), "items": self._items}

    def _task(self, board: Leaderboard) -> Json:
        entries = []
        for model, row in enumerate(board.rows):
            for record in self._results.records[board.task, row.model]:
                item = self._item_number(row.grouping, record)
                answers = self.blocks[item]["answers"]
                answer = one_line(record["extracted"] or "", _LONGEST_IN_LIST)
                entries.append(
                    (item, model, record["repeat"], len(answers), record["outcome"], answer)
                )
                answers.append(answer_view(board.task, record))
        return {
            "name": board.task,
            "title": board.title,
            "grouping": board.rows[0].grouping,
            "repeated": any(row.repeats > 1 for row in board.rows),
            "models": [_model_label(row) for row in board.rows],
            "entries": sorted(entries),
        }

    def _item_number(self, grouping: str, record: Json) -> int:
        number = self._numbers.setdefault((grouping, record["id"]), len(self.blocks))
        if number == len(self.blocks):
            if "image" in record:
                view = puzzle_view(record, self._results.picture(record))
            else:
                view = problem_view(record)
            self.blocks.append(view | {"answers": []})
            group, label = record["slices"][grouping], one_line(record["problem"], _LONGEST_IN_LIST)
            self._items.append({"id": record["id"], "group": group, "label": label})
        return number


def _model_label(row: Row) -> str:
    return one_line(row.model) + (" (baseline)" if row.kind == "baseline" else "")
