"""Answer ArXiv-Math's requests with the `random` baseline."""

from pathlib import Path

from matchbox.models.baseline import baseline_samples

from matchbox.benchmarks.dataset.baselines import random_reply
from matchbox.core.files import Json
from matchbox.core.reply import write_samples
from matchbox.core.request import Request
from matchbox.pipeline.stage import run_stage


def main(requests: Path, output: Path, settings: Json) -> None:
    def answer(request: Request, repeat: int) -> str:
        return random_reply(request.prompt, seed=str(repeat))

    write_samples(output, baseline_samples(requests, settings["repeats"], answer))


if __name__ == "__main__":
    run_stage(main)
