"""Answer one regime's requests with a baseline."""

from pathlib import Path

from matchbox.files import Json
from matchbox.models.baseline import baseline_samples
from matchbox.models.reply import write_samples
from matchbox.models.request import Request
from matchbox.stage import run_stage
from matchbox.sticks.baselines import random_reply, solve_picture


def main(requests: Path, output: Path, settings: Json) -> None:
    def answer(request: Request, repeat: int) -> str:
        seen = settings["regime"], request.prompt, request.image_bytes()
        if settings["baseline"] == "pixel-solver":
            return solve_picture(*seen)
        return random_reply(*seen, seed=f"{settings['seed']}/{request.id}/{repeat}")

    write_samples(output, baseline_samples(requests, settings["repeats"], answer))


if __name__ == "__main__":
    run_stage(main)
