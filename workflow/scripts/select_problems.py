"""Load a data set, and select the problems that models are asked."""

from matchbox.benchmarks.dataset.preparing import prepare
from matchbox.benchmarks.dataset.recipe import Recipe
from matchbox.pipeline.receipts import Footprint
from matchbox.pipeline.stage import run_stage


def main(recipe: Recipe) -> Footprint:
    pictures = prepare(recipe)
    return Footprint(read=pictures.originals, wrote=pictures.copies)


if __name__ == "__main__":
    run_stage(main)
