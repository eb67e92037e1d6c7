"""Score one row of any task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.core.files import Json
from matchbox.core.reply import Sample
from matchbox.core.task import Item, Task
from matchbox.scoring.appeals import Appeals
from matchbox.scoring.imports.joining import read_predictions
from matchbox.scoring.provenance import Entrant, Setup
from matchbox.scoring.records import Record, score_records
from matchbox.scoring.summary import summarise


@dataclass(frozen=True)
class Scored:
    task: Task
    setup: Setup
    entrant: Entrant
    records: Sequence[Record]
    notes: Sequence[str] = ()

    def on_appeal(self, appeals: Appeals) -> "Scored":
        return replace(self, records=[appeals.hear(self.task.name, r) for r in self.records])

    def score(self) -> Json:
        camps = registry.grading(self.task.package).camps(self.task)
        return summarise(self.records, self.task, self.setup, self.entrant, self.notes, camps)


@dataclass(frozen=True)
class Scorer:
    task: Task
    items: Sequence[Item]
    setup: Setup

    def of_samples(self, entrant: Entrant, samples: Iterable[Sample], repeats: int) -> Scored:
        grade = partial(registry.grading(self.task.package).grade, self.task)
        records = score_records(self.items, samples, repeats, entrant, grade)
        date_of = registry.items(self.task.package).date_of
        dated = [replace(record, item_date=date_of(record.item)) for record in records]
        return Scored(self.task, self.setup, entrant, dated)

    def of_file(self, entrant: Entrant, path: Path, whose_setup: str | None = None) -> Scored:
        found = read_predictions(path, self.items, registry.items(self.task.package).check_import)
        entrant = replace(
            entrant, name=entrant.name or found.model or path.stem, params=found.params
        )
        scored = self.of_samples(entrant, found.samples, found.repeats)
        return replace(scored, setup=self.setup.asked_elsewhere(whose_setup), notes=found.notes)
