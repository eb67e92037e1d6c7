"""report.html: a page that needs no network, and can reach none."""

import hashlib
import json
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from matchbox import __version__
from matchbox.core import wording
from matchbox.core.files import Json, replacing
from matchbox.core.reply import TOKEN_COUNTS
from matchbox.core.table import Answers, Items, Table
from matchbox.report.html.lists import pack_tasks
from matchbox.report.html.packs import BESIDE, PageData
from matchbox.report.html.setups import Setups
from matchbox.report.tables import charts, notes, release_dates
from matchbox.report.tables.accuracy import Estimate, difference_text
from matchbox.report.tables.comparisons import Compared, comparisons
from matchbox.report.tables.details import conversation_table, detail_tables
from matchbox.report.tables.headline import best_buy
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.results import Results
from matchbox.report.tables.summary import Summary

_WEB = Path(__file__).parent / "web"
# The scripts share one scope, and are joined in this order, as are the styles.
_SCRIPTS = "dom address data lists working answers items compare search reader setup scores main"
_STYLES = "base tables figures lists reader media"
_MOST_STEPS = 5  # of an axis
_MOST_CONFUSIONS = 8


def write_page(results: Results, path: Path) -> list[Path]:
    """Write the page. Return the files that went beside it, if the study is too large for one."""
    # Not the system's folder, which can be in memory.
    with TemporaryDirectory(dir=path.parent, prefix=".report-") as scratch:
        data = PageData(Path(scratch))
        tasks = pack_tasks(results, data, path.parent, Path(scratch))
        beside = data.close()
        files = list(data.write(beside, path.parent))
        summary = Summary.of(results)
        script = _joined("scripts/{}.js", _SCRIPTS)
        pieces = (
            _templates()
            .get_template("report.html")
            .generate(
                results=results,
                summary=summary and _mean_first(summary),
                comparisons=list(comparisons(results)),
                index={
                    "tasks": tasks,
                    "summary": summary and _summary_entry(summary),
                    "collections": data.index(),
                    "folder": BESIDE,
                    "meanings": wording.OUTCOME_MEANINGS,
                    "pValues": notes.P_VALUES,
                    "tokenCounts": TOKEN_COUNTS,
                },
                beside=beside,
                packs=data.embedded(beside),
                style=_joined("styles/{}.css", _STYLES),
                script=script,
                script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            )
        )
        with (
            replacing(path) as temporary,
            temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
        ):
            file.writelines(pieces)
    return files


def _mean_first(summary: Summary) -> Table:
    """Behind many tasks, or on a phone, the mean would be out of sight."""
    if not any(row.mean for row in summary.rows):
        return summary.table
    names, *tasks, mean, interval = summary.table.columns
    return replace(summary.table, columns=[names, mean, interval, *tasks])


def _summary_entry(summary: Summary) -> Json:
    intervals = {row.model: row.mean.ci95 for row in summary.rows if row.mean}
    return {"tasks": [task.name for task in summary.tasks], "intervals": intervals}


def _joined(pattern: str, names: str) -> str:
    return "\n".join((_WEB / pattern.format(name)).read_text("utf-8") for name in names.split())


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_WEB),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # compiling takes longer than rendering does
    )
    environment.globals.update(
        address=address,
        address_of=address_of,
        address_of_items=address_of_items,
        Axis=Axis,
        Items=Items,
        best_buy=best_buy,
        conversation_table=conversation_table,
        confusions=_confusions,
        charts=charts,
        detail_tables=detail_tables,
        difference_text=difference_text,
        Estimate=Estimate,
        notes=notes,
        Setups=Setups,
        release_dates=release_dates,
        version=__version__,
        wording=wording,
    )
    return environment


def address(place: str, **settings: str | None) -> str:
    given = {key: value for key, value in settings.items() if value is not None}
    return f"#{place}?{urlencode(given, safe='/', errors='replace')}"


def address_of_items(items: Items) -> str:
    ids = json.dumps(items.ids, separators=(",", ":")) if items.ids else None
    if items.model and not items.solved_by:
        return address("answers", task=items.task, model=items.model, ids=ids)
    settings = {"ids": ids, "model": items.model, "solved": items.solved_by}
    return address("items", task=items.task, **settings, **_sliced(items.slice))


def _sliced(by: tuple[str, str] | None) -> dict[str, str]:
    return {f"slice.{by[0]}": by[1]} if by else {}


def address_of(answers: Answers) -> str:
    """The address of the list that holds just these answers."""
    settings = {
        "task": answers.task,
        "tasks": None if answers.task else "summary",
        "model": answers.model,
        "outcome": answers.outcome,
        "by": answers.verdict_by,
        "diagnosis": answers.diagnosis,
        "confusion": answers.confusion,
        "try": str(answers.correct_by_try) if answers.correct_by_try else None,
        "used": answers.used,
        "judge": "not judged" if answers.unjudged else None,
        "rules": "correct" if answers.correct_by_rules else None,
        "before": answers.before,
        "after": answers.after,
        "around": answers.around,
        **_sliced(answers.slice),
    }
    if not answers.against:
        return address("answers", **settings)
    task, model = answers.against
    other_task = task if task != answers.task else None
    return address("compare", **settings, versus=model, versus_task=other_task)


def _confusions(board: Leaderboard) -> list[tuple[str, int]]:
    """The commonest misreadings of all rows together."""
    total = sum((Counter(row.confusions) for row in board.rows), Counter[str]())
    return total.most_common(_MOST_CONFUSIONS)


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]
    scale: Callable[[float], float]
    categories: Sequence[str] = ()

    @classmethod
    def of(cls, chart: charts.Chart) -> Self:
        if chart.categories:
            return cls(range(max(len(chart.categories), 2)), float, chart.categories)
        return cls.covering([point.x for point in chart.points], chart.logarithmic)

    @classmethod
    def covering(cls, values: Sequence[float], logarithmic: bool) -> Self:
        low, high = min(values), max(values)
        if logarithmic:
            first, last = floor(log10(low)), ceil(log10(high))
            stride = ceil((last - first) / _MOST_STEPS)
            return cls([10.0**power for power in range(first, last + stride, stride)], log10)
        # From nought, unless that would crowd the points into a corner.
        low = min(low, 0) if low == high or low < high * 2 / 3 else low
        least = (high - low or 1) / _MOST_STEPS
        power = 10.0 ** floor(log10(least))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
        first, last = floor(low / step), ceil(high / step)
        return cls([step * count for count in range(first, max(last, first + 1) + 1)], float)

    @classmethod
    def of_losses(cls, compared: Compared) -> Self:
        """In percentage points, from a range that holds nought and every interval."""
        found = [loss.difference for losses in compared.losses for loss in losses.values()]
        ends = [100 * end for difference in found for end in (difference.low, difference.high)]
        return cls.covering([0, *ends], logarithmic=False)

    def share(self, value: float) -> float:
        start, end = self.scale(self.ticks[0]), self.scale(self.ticks[-1])
        return (self.scale(value) - start) / (end - start)

    @property
    def few_labels(self) -> list[str]:
        """Those of the ends and of nought. The others are blank."""
        ends = self.ticks[0], 0, self.ticks[-1]
        return [text * (tick in ends) for tick, text in zip(self.ticks, self.labels, strict=True)]

    @property
    def labels(self) -> list[str]:
        if self.categories:
            return list(self.categories)
        return [f"{tick:,.10f}".rstrip("0").rstrip(".") for tick in self.ticks]
