"""Ask the judge about the answers of one row in one task that the rules left in doubt."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from matchbox.core.files import Json, plain, write_json
from matchbox.core.progress import Unanswered
from matchbox.core.reply import Sample
from matchbox.graders.overrides import read_overrides
from matchbox.pipeline.asking import ask, recorded_samples, served_file
from matchbox.pipeline.judging import doubted, judgements
from matchbox.pipeline.own_grader import GraderFiles
from matchbox.pipeline.run_state import RunState
from matchbox.pipeline.scoring_job import ScoringJob
from matchbox.pipeline.stage import JobResult, run_stage
from matchbox.scoring.corrections import ADVICE_BY_REMARK, When


def main(
    scoring: ScoringJob,
    name: str,
    when: When,
    price: Json | None,
    store: Path,
    work: Path,
    output: Path,
) -> JobResult:
    state, gaps = RunState(work), list[Unanswered]()
    grader = GraderFiles(scoring.task)
    about = f"{scoring.model_info.name}'s {scoring.task.name}"
    served = served_file(state, name, about)

    def samples(requests: Path) -> Iterator[Sample]:
        evaluation = ask(state, name, about, store, {about: requests})
        gaps.extend(replace(gap, model=f"{name} (the judge)") for gap in evaluation.unanswered())
        return recorded_samples(evaluation, served)

    cases = doubted([scoring.by_the_rules()], when, read_overrides(scoring.overrides))
    found = list(judgements(cases, output.with_suffix(".jsonl"), samples, price, name))
    write_json(output, plain(found))
    unfinished = Counter(each.remark for each in found if each.unreached and each.reply is not None)
    for cause, count in unfinished.items():
        gaps.append(Unanswered(f"{name} (the judge)", about, count, cause, ADVICE_BY_REMARK[cause]))
    state.report_unanswered(gaps)
    return JobResult(grader.read(), complete=not gaps, listed=grader.listed(), served=served)


if __name__ == "__main__":
    run_stage(main)
