"""All that it takes to score one row of one task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.import_files import Import
from matchbox.core.files import Json, read_json, typed
from matchbox.core.reply import read_samples
from matchbox.core.task import Task
from matchbox.graders.overrides import read_overrides
from matchbox.scoring.corrections import Corrections, read_judgements
from matchbox.scoring.provenance import ModelInfo, Setup
from matchbox.scoring.scorer import Scored, Scorer


@dataclass(frozen=True)
class ScoringJob:
    model_info: ModelInfo
    task: Task
    setup: Path
    replies: Sequence[Path]  # to all of the benchmark's tasks
    repeats: int
    imported: Import | None
    overrides: Path | None
    judgements: Path | None
    judge: Json | None  # its name, model and `when`

    def final(self) -> Scored:
        """With the judge's verdicts and the user's overrides."""
        judgements = read_judgements(self.judgements) if self.judgements else []
        by_case = {(found.task, found.id, found.answer): found for found in judgements}
        return self.by_the_rules().corrected(Corrections(read_overrides(self.overrides), by_case))

    def by_the_rules(self) -> Scored:
        task = self.task
        items = list(registry.items(task.package).items(task))
        scorer = Scorer(task, items, replace(typed(Setup, read_json(self.setup)), judge=self.judge))
        if self.imported:
            return scorer.of_import(self.model_info, self.imported)
        samples = (sample for sample in read_samples(self.replies) if sample.task == task.name)
        return scorer.of_samples(self.model_info, samples, self.repeats)
