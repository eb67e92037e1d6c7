"""Answer one regime's requests with a baseline."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.baselines import random_reply, solve_picture
from matchbox.core.files import Json
from matchbox.core.reply import write_samples
from matchbox.core.request import Request
from matchbox.models.baseline import baseline_samples
from matchbox.pipeline.stage import run_stage


def main(requests: Path, output: Path, settings: Json) -> None:
    def answer(request: Request, repeat: int) -> str:
        seen = settings["regime"], request.prompt, request.image_bytes()
        if settings["baseline"] == "pixel-solver":
            return solve_picture(*seen)
        return random_reply(*seen, seed=f"{settings['seed']}/{request.id}/{repeat}")

    write_samples(output, baseline_samples(requests, settings["repeats"], answer))


if __name__ == "__main__":
    run_stage(main)
