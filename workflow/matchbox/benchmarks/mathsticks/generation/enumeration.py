"""Write every puzzle, with every solution, to Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from matchbox.benchmarks.mathsticks.board.puzzle import ID_PREFIX, ID_SPELLING
from matchbox.benchmarks.mathsticks.board.rules import LEVELS, MOVE_COUNTS, format_moves
from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES, key_slices
from matchbox.benchmarks.mathsticks.generation.expansion import PLACES, Batch, Integers, batches
from matchbox.core.files import replacing

_COUNTS = [f"{word}_move_solutions" for word in MOVE_COUNTS]
_MOVE_TEXTS = [format_moves([(pick, place)]) for pick in PLACES for place in PLACES]


def write_puzzles(path: Path, max_moves: int) -> None:
    """One row a puzzle. `solutions` and `solution_moves` are lists that run in step."""
    schema = pa.schema(
        {
            "id": pa.string(),
            "level": pa.int8(),
            "problem": pa.string(),
            **dict.fromkeys(KEY_SLICES, pa.dictionary(pa.int32(), pa.string())),
            **dict.fromkeys(_COUNTS[:max_moves], pa.int16()),
            "solutions": pa.list_(pa.string()),
            "solution_moves": pa.list_(pa.string()),
        }
    )
    with (
        replacing(path) as temporary,
        pq.ParquetWriter(
            temporary,
            schema,
            compression="zstd",
            use_dictionary=["level", *KEY_SLICES, *_COUNTS, "solutions.list.element"],
            write_statistics=["level", "problem"],
        ) as writer,
    ):
        for level in LEVELS:
            for batch in batches(level, max_moves):
                columns = {"level": np.full(len(batch.problems), level), "id": _ids(batch)}
                columns |= labelled(batch, max_moves) | _solutions(batch, max_moves)
                writer.write_table(pa.table(columns, schema))


def labelled(batch: Batch, max_moves: int) -> dict[str, pa.Array]:
    """The puzzles, with their slices and their numbers of solutions."""
    moves = np.bitwise_count(batch.lifted)
    changes_sign = (batch.lifted | batch.laid) >> PLACES.index("G0") & 1
    kinds = [*(moves == count + 1 for count in range(max_moves)), changes_sign]
    counts = [np.add.reduceat(flags, batch.starts[:-1]) for flags in kinds]
    return {
        "problem": pa.array(batch.problems, pa.string()),
        **_labels(counts),
        **dict(zip(_COUNTS, map(pa.array, counts[:-1]), strict=False)),
    }


def _labels(counts: list[Integers]) -> dict[str, pa.Array]:
    """Label each distinct combination of counts once."""
    sizes = [int(count.max()) + 1 for count in counts]
    kinds = pa.array(np.ravel_multi_index(counts, sizes)).dictionary_encode()
    distinct = np.transpose(np.unravel_index(kinds.dictionary.to_pylist(), sizes)).tolist()
    labels = [key_slices(by_moves, sign_changes) for *by_moves, sign_changes in distinct]
    return {
        name: pa.array([row[name] for row in labels]).dictionary_encode().take(kinds.indices)
        for name in KEY_SLICES
    }


def _ids(batch: Batch) -> pa.Array:
    spelt = np.frombuffer(batch.problems.tobytes().translate(ID_SPELLING), batch.problems.dtype)
    return pa.array(np.char.add(ID_PREFIX.encode(), spelt), pa.string())


def _solutions(batch: Batch, max_moves: int) -> dict[str, pa.Array]:
    equations = pa.array(batch.truths, pa.string()).take(batch.solutions)
    return {
        "solutions": pa.ListArray.from_arrays(batch.starts, equations),
        "solution_moves": pa.ListArray.from_arrays(batch.starts, _moves(batch, max_moves)),
    }


def _moves(batch: Batch, max_moves: int) -> pa.Array:
    """Pair the places in alphabetical order, as the solver does."""
    picks, places = (_set_bits(bits, max_moves) for bits in (batch.lifted, batch.laid))
    texts = pa.array(_MOVE_TEXTS).take((picks * len(PLACES) + places)[picks >= 0])
    starts = np.append(0, np.cumsum(np.bitwise_count(batch.lifted), dtype=np.int32))
    return pc.binary_join(pa.ListArray.from_arrays(starts, texts), ", ")


def _set_bits(bits: Integers, most: int) -> Integers:
    """A row for each number: where its bits are set, lowest first, and then -1."""
    columns = []
    for _ in range(most):
        lowest = bits & -bits
        columns.append(np.frexp(lowest)[1] - 1)
        bits = bits ^ lowest
    return np.stack(columns, axis=1)
