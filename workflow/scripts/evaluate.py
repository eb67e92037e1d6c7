"""Get one model's replies to one task, or to one shard of it.

Failures do not fail the job: that would keep every other model off the leaderboard.
"""

from pathlib import Path

from matchbox.core.files import Json
from matchbox.core.reply import write_samples
from matchbox.models.evaluation import Evaluation
from matchbox.pipeline.run_state import RunState, job_id
from matchbox.pipeline.stage import run_stage


def main(requests: Path, work: Path, output: Path, settings: Json) -> None:
    task, name, shard = settings["task"], settings["name"], settings["shard"]
    state = RunState(work)
    model, retry = state.settings(name)
    evaluation = Evaluation(
        model, Path(settings["store"]), task, requests, settings["repeats"], shard
    )
    evaluation.buy(retry, state.stops(name))
    state.report(job_id(task, name, shard), evaluation.shortfalls())
    write_samples(output, evaluation.samples())


if __name__ == "__main__":
    run_stage(main)
