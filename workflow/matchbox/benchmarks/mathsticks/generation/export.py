"""Export puzzles for training, as Parquet that Hugging Face `datasets` loads."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import LEVELS, format_moves, parse_equation
from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES
from matchbox.benchmarks.mathsticks.generation.columns import blobs, lists, numbers, strings
from matchbox.benchmarks.mathsticks.generation.expansion import Texts
from matchbox.benchmarks.mathsticks.generation.sampling import all_problems, ranked
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.prompts import fill, own_template
from matchbox.core.errors import MatchboxError
from matchbox.core.files import replacing

_ROWS_PER_GROUP = 250
# `datasets` infers the other columns. Without the mode, it would hand out palette indices.
_FEATURES = {"image": {"_type": "Image", "mode": "RGB"}}
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "level": pa.int8(),
        "problem": pa.string(),
        "image": pa.struct({"bytes": pa.binary(), "path": pa.string()}),
        "prompt": pa.string(),
        **dict.fromkeys(KEY_SLICES, pa.string()),
        "solutions": pa.list_(pa.string()),
        "solution_moves": pa.list_(pa.string()),
    },
    metadata={"huggingface": json.dumps({"info": {"features": _FEATURES}})},
)


def export_puzzles(
    output: Path,
    count: int | None,
    *,
    seed: int,
    levels: Sequence[int],
    regime: str,
    exclude: Collection[str],
) -> int:
    """Write `count` puzzles, or all of them, in seeded order. Return how many."""
    template = own_template(regime)
    problems = _choose(count, seed, levels, exclude)
    with (
        replacing(output) as temporary,
        pq.ParquetWriter(temporary, _SCHEMA, compression="zstd") as writer,
        tqdm(total=len(problems), unit=" puzzles") as progress,
    ):
        for start in range(0, len(problems), _ROWS_PER_GROUP):
            group = problems[start : start + _ROWS_PER_GROUP].astype(str).tolist()
            writer.write_table(_table(list(map(Puzzle.from_equation, group)), template))
            progress.update(len(group))
    return len(problems)


def _choose(count: int | None, seed: int, levels: Sequence[int], exclude: Collection[str]) -> Texts:
    if not levels or not set(levels) <= set(LEVELS):
        raise MatchboxError(f"levels must be among {list(LEVELS)}, not {list(levels)}")
    if count is not None and count < 1:
        raise MatchboxError(f"cannot export {count:,} puzzles; ask for at least one")
    problems = np.concatenate([all_problems(level) for level in set(levels)])
    excluded = np.array([parse_equation(equation) for equation in exclude], "S8")
    # As numbers, equations compare many times faster than as text.
    problems = problems[~np.isin(problems.astype("S8").view(np.uint64), excluded.view(np.uint64))]
    if (count or 1) > len(problems):
        raise MatchboxError(
            f"cannot export {count or 1:,} puzzles: these levels have {len(problems):,} "
            "outside the evaluation sets"
        )
    return ranked(problems, seed)[:count]


def _table(puzzles: Sequence[Puzzle], template: str) -> pa.Table:
    pictures = blobs([render_png(puzzle.problem) for puzzle in puzzles])
    slices = [puzzle.slices() for puzzle in puzzles]
    totals = [len(puzzle.solutions) for puzzle in puzzles]
    solutions = [solution for puzzle in puzzles for solution in puzzle.solutions]
    columns = {
        "id": strings(puzzle.id for puzzle in puzzles),
        "level": numbers([puzzle.level for puzzle in puzzles], np.int8),
        "problem": strings(puzzle.problem for puzzle in puzzles),
        "image": pa.StructArray.from_arrays(
            [pictures, pa.nulls(len(puzzles), pa.string())], ["bytes", "path"]
        ),
        "prompt": strings(fill(template, puzzle.problem) for puzzle in puzzles),
        **{name: strings(labels[name] for labels in slices) for name in KEY_SLICES},
        "solutions": lists(totals, strings(solution.equation for solution in solutions)),
        "solution_moves": lists(totals, strings(format_moves(s.moves) for s in solutions)),
    }
    return pa.Table.from_arrays([columns[name] for name in _SCHEMA.names], schema=_SCHEMA)
