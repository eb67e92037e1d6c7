"""Get a model's replies inside a run, telling the run how it goes."""

from collections.abc import Mapping
from pathlib import Path

from matchbox.core.progress import Progress
from matchbox.models.estimate import forecast
from matchbox.models.evaluation import Evaluation
from matchbox.models.notices import say
from matchbox.models.stop_notice import StopNotice
from matchbox.pipeline.run_state import JobProgress, RunState


def ask(
    state: RunState,
    name: str,
    benchmark: str,
    store: Path,
    requests: Mapping[str, Path],
    repeats: int = 1,
    shard: int = 0,
) -> Evaluation:
    def report(progress: Progress) -> None:
        state.report_progress(JobProgress(name, benchmark, shard, progress))

    model, retry = state.settings(name)
    evaluation = Evaluation(model, store, requests, repeats, shard)
    if line := forecast(model, evaluation, requests):
        say(line)
    evaluation.buy(retry, StopNotice(state.stop_notice(name)), report=report)
    return evaluation
