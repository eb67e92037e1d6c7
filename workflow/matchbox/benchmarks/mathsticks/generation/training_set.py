"""Export puzzles for training, as Parquet that Hugging Face `datasets` loads."""

from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from matchbox.benchmarks.mathsticks.board.rules import level_of
from matchbox.benchmarks.mathsticks.generation.expansion import Texts
from matchbox.benchmarks.mathsticks.generation.sampling import (
    first_in_turn,
    ranked,
    ranked_shares,
    searched_census,
)
from matchbox.benchmarks.mathsticks.generation.training_rows import Layout
from matchbox.benchmarks.mathsticks.sets.criteria import Criteria, fill_slots, in_turns, stock_of
from matchbox.core.errors import MatchboxError
from matchbox.core.files import replacing

_ROWS_PER_GROUP = 250


def choose_equations(
    count: int | None, seed: int, max_moves: int, criteria: Criteria, exclude: Collection[str]
) -> list[str]:
    """`count` puzzles, or as many as there are, in seeded order. A larger count only adds."""
    if count is not None and count < 1:
        raise MatchboxError(f"cannot export {count:,} puzzles; ask for at least one")
    census, excluded = searched_census(max_moves), _as_numbers(np.array(list(exclude), "S8"))
    shares = {
        level: {
            name: share[~np.isin(_as_numbers(share), excluded)]
            for name, share in ranked_shares(census, level, criteria, seed).items()
        }
        for level in criteria.levels
    }
    queues = {level: first_in_turn(found, level, count) for level, found in shares.items()}
    if "level" in criteria.balance:
        order = in_turns({str(level): queue for level, queue in queues.items()})
    else:
        everything = [share for found in shares.values() for share in found.values()]
        slots = ranked(np.concatenate([np.array([], "S8"), *everything]), seed)
        order = fill_slots((level_of(equation.decode()) for equation in slots), queues)
    chosen = list(islice(order, count))
    if len(chosen) < (count or 1):
        raise MatchboxError(
            f"cannot export {count or 1:,} puzzles, only {len(chosen):,}: outside the evaluation "
            f"sets, {'; '.join(stock_of(*found) for found in shares.items())}"
        )
    return chosen


def write_export(output: Path, equations: Sequence[str], layout: Layout) -> None:
    schema = layout.schema()
    with (
        replacing(output) as temporary,
        pq.ParquetWriter(temporary, schema, compression="zstd") as writer,
        tqdm(total=len(equations), unit=" puzzles") as progress,
    ):
        for start in range(0, len(equations), _ROWS_PER_GROUP):
            rows = list(map(layout.row, equations[start : start + _ROWS_PER_GROUP]))
            writer.write_table(pa.Table.from_pylist(rows, schema))
            progress.update(len(rows))


def _as_numbers(equations: Texts) -> np.typing.NDArray[np.uint64]:
    """These compare many times faster than text."""
    return equations.astype("S8").view(np.uint64)
