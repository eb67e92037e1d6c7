"""Get a model's replies inside a run, telling the run how it goes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from matchbox.core.files import digest
from matchbox.core.progress import Progress, say, warn
from matchbox.core.reply import Sample
from matchbox.core.wording import counted
from matchbox.models.estimate import forecast
from matchbox.models.evaluation import Evaluation
from matchbox.models.store import served
from matchbox.models.study import Job, Study
from matchbox.pipeline.conversation_job import ConversationJob
from matchbox.pipeline.run_state import JobProgress, RunState


def ask(
    state: RunState,
    name: str,
    benchmark: str,
    store: Path,
    requests: Mapping[str, Path],
    repeats: int = 1,
    shard: int = 0,
    turns: ConversationJob | None = None,
) -> Evaluation:
    """Buy what the store lacks. The result has the samples, and says what is unanswered."""

    def report(progress: Progress) -> None:
        state.report_progress(JobProgress(name, benchmark, shard, progress))

    if replaced := served.count_replaced(served_file(state, name, benchmark, shard)):
        warn(
            f"{name} on {benchmark}: the store has replaced {counted(replaced, 'answer')} since "
            "the last run, as after a merge. Of several answers to one request, the earliest counts"
        )
    model, retry = state.settings(name)
    jobs = tuple(Job(*job) for job in state.jobs())
    study = Study(state.budget_usd(), tuple(state.models()), jobs, state.notes)
    conversation = turns.conversation(model) if turns else None
    evaluation = Evaluation(
        model,
        store,
        requests,
        repeats,
        shard,
        benchmark=benchmark,
        study=study,
        conversation=conversation,
    )
    if line := forecast(model, evaluation, requests):
        say(line)
    evaluation.buy(retry, report=report)
    return evaluation


def served_file(state: RunState, name: str, benchmark: str, shard: int = 0) -> Path:
    """Where a job records which stored answers served it, for `served.is_current`."""
    return state.folder.parent / "served" / f"{digest([name, benchmark, shard])[:16]}.json"


def recorded_samples(evaluation: Evaluation, path: Path) -> Iterator[Sample]:
    """The samples. Once all are taken, `path` says which answers they came from."""
    with served.recording(path, evaluation.store) as record:
        yield from evaluation.samples(record)
