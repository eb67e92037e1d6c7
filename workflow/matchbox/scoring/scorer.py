"""Score one row of any task."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from matchbox.benchmarks import registry
from matchbox.benchmarks.choice_order import for_repeat
from matchbox.benchmarks.import_files import Import
from matchbox.core.files import Json
from matchbox.core.reply import Sample
from matchbox.core.task import Item, Task
from matchbox.scoring.corrections import Corrections
from matchbox.scoring.outcomes import Grade, Grader
from matchbox.scoring.provenance import ModelInfo, Setup
from matchbox.scoring.records import Record, RecordSpool
from matchbox.scoring.score import summarise

Shown = Callable[[Item, int], Item]  # an item as it was shown in one repeat


@dataclass(frozen=True)
class Scored:
    task: Task
    setup: Setup
    model_info: ModelInfo
    records: Sequence[Record]
    notes: Sequence[str] = ()

    def corrected(self, corrections: Corrections) -> "Scored":
        if not (corrections.overrides or corrections.judgements):
            return self
        records = (corrections.apply(self.task.name, record) for record in self.records)
        return replace(self, records=RecordSpool(enumerate(records)))

    def score(self) -> Json:
        vote_groups = registry.grading(self.task.package).vote_groups(self.task)
        return summarise(
            self.records, self.task, self.setup, self.model_info, self.notes, vote_groups
        )


@dataclass(frozen=True)
class Scorer:
    task: Task
    items: Sequence[Item]
    setup: Setup

    def of_samples(
        self,
        model_info: ModelInfo,
        samples: Iterable[Sample],
        repeats: int,
        shown: Shown = for_repeat,
    ) -> Scored:
        return self._scored(model_info, samples, repeats, self._grade, shown)

    def of_import(self, model_info: ModelInfo, imported: Import) -> Scored:
        """A row with no name takes that of the model in its records, or else its file's."""
        # Most rows are not imported, and their jobs need not load the readers of other formats.
        from matchbox.scoring.imports.joining import read_predictions, with_or_without_box

        check = registry.items(self.task.package).check_import
        found = read_predictions(imported.files, self.items, check)
        name = model_info.name or (not found.people and found.model) or imported.name
        model_info = replace(model_info, name=name, params=found.params, feedback=found.feedback)
        if found.people:
            model_info = replace(model_info, kind="people", people=found.people)
        grade = self._grade
        if self.task.scoring == "equivalence" and not found.asked_for_box:
            grade = partial(with_or_without_box, grade)
        scored = self._scored(model_info, found.samples(), found.repeats, grade, found.shown)
        return replace(
            scored,
            setup=self.setup.asked_elsewhere(imported.setup, imported.prompt),
            notes=[*found.notes, *found.differences(scored.records)],
        )

    @property
    def _grade(self) -> Grade:
        return partial(registry.grading(self.task.package).grade, self.task)

    def _scored(
        self,
        model_info: ModelInfo,
        samples: Iterable[Sample],
        repeats: int,
        grade: Grade,
        shown: Shown,
    ) -> Scored:
        date_of = registry.items(self.task.package).date_of
        placed = graded(self.task, self.items, samples, repeats, model_info, grade, shown)
        dated = ((place, replace(r, item_date=date_of(r.item))) for place, r in placed)
        return Scored(self.task, self.setup, model_info, RecordSpool(dated))


def graded(
    task: Task,
    items: Sequence[Item],
    samples: Iterable[Sample],
    repeats: int,
    model_info: ModelInfo,
    grade: Grade,
    shown: Shown = for_repeat,
) -> Iterator[tuple[int, Record]]:
    """A record for each repeat of each item, with its place in the order of the items.

    Samples may come in any order. A repeat with no sample is unanswered, except in a row of
    people, who may each take a part of the set.
    """
    grader = Grader(task, model_info, grade)
    positions = {item.id: position for position, item in enumerate(items)}
    filled = bytearray(len(items) * repeats)
    for sample in samples:
        if sample.id in positions and sample.repeat < repeats:
            position = positions[sample.id]
            place = position * repeats + sample.repeat
            filled[place] = True
            yield place, grader.record(shown(items[position], sample.repeat), sample)
    if model_info.kind != "people":
        for place in (place for place, done in enumerate(filled) if not done):
            item, repeat = items[place // repeats], place % repeats
            yield place, grader.record(shown(item, repeat), Sample(item.id, repeat))
