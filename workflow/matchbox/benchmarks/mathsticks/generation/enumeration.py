"""Write every puzzle, with every solution, to Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from matchbox.benchmarks.mathsticks.board.puzzle import ID_PREFIX, ID_SPELLING
from matchbox.benchmarks.mathsticks.board.rules import LEVELS, format_moves
from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES, key_slices
from matchbox.benchmarks.mathsticks.generation.columns import lists, numbers, padded_strings
from matchbox.benchmarks.mathsticks.generation.expansion import (
    PLACES,
    Batch,
    Integers,
    Texts,
    batches,
)
from matchbox.core.files import replacing

_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "level": pa.int8(),
        "problem": pa.string(),
        **dict.fromkeys(KEY_SLICES, pa.dictionary(pa.int32(), pa.string())),
        "one_move_solutions": pa.int16(),
        "two_move_solutions": pa.int16(),
        "solutions": pa.list_(pa.string()),
        "solution_moves": pa.list_(pa.string()),
    }
)
_MOVE_TEXT = np.array([[format_moves([(a, b)]) for b in PLACES] for a in PLACES], "S")


def write_puzzles(path: Path) -> None:
    """One row a puzzle. `solutions` and `solution_moves` are lists that run in step."""
    with (
        replacing(path) as temporary,
        pq.ParquetWriter(
            temporary,
            _SCHEMA,
            compression="zstd",
            use_dictionary=["level", *KEY_SLICES, "one_move_solutions", "two_move_solutions"],
            write_statistics=["level", "problem"],
        ) as writer,
    ):
        for level in LEVELS:
            for batch in batches(level):
                writer.write_table(_table(level, batch))


def _table(level: int, batch: Batch) -> pa.Table:
    totals = np.diff(batch.starts)
    is_single = np.bitwise_count(batch.lifted) == 1
    changes_sign = (batch.lifted | batch.laid) >> PLACES.index("G0") & 1
    one_move, sign_changes = (
        np.add.reduceat(flags, batch.starts[:-1]) for flags in (is_single, changes_sign)
    )
    spelt = np.frombuffer(batch.problems.tobytes().translate(ID_SPELLING), batch.problems.dtype)
    columns = {
        "id": padded_strings(np.char.add(ID_PREFIX.encode(), spelt)),
        "level": numbers(np.full(len(totals), level), np.int8),
        "problem": padded_strings(batch.problems),
        **_labels(one_move, totals - one_move, sign_changes),
        "one_move_solutions": numbers(one_move, np.int16),
        "two_move_solutions": numbers(totals - one_move, np.int16),
        "solutions": lists(totals, padded_strings(batch.solutions)),
        "solution_moves": lists(totals, padded_strings(_moves(batch, is_single))),
    }
    return pa.Table.from_arrays([columns[name] for name in _SCHEMA.names], schema=_SCHEMA)


def _moves(batch: Batch, is_single: NDArray[np.bool_]) -> Texts:
    """Pair the places in alphabetical order, as the solver does."""
    first = _MOVE_TEXT[_top_bit(batch.lifted & -batch.lifted), _top_bit(batch.laid & -batch.laid)]
    second = np.char.add(b", ", _MOVE_TEXT)[_top_bit(batch.lifted), _top_bit(batch.laid)]
    second[is_single] = b""
    return np.char.add(first, second)


def _top_bit(bits: Integers) -> NDArray[np.intc]:
    exponents: NDArray[np.intc] = np.frexp(bits)[1]
    return exponents - 1


def _labels(*counts: Integers) -> dict[str, pa.Array]:
    """Label each distinct combination of counts once."""
    sizes = [int(count.max()) + 1 for count in counts]
    kinds, kind_of = np.unique(np.ravel_multi_index(counts, sizes), return_inverse=True)
    labels = [
        key_slices(kind[:-1], kind[-1])
        for kind in np.transpose(np.unravel_index(kinds, sizes)).tolist()
    ]
    columns = {}
    for name in KEY_SLICES:
        values, codes = np.unique(np.array([row[name] for row in labels], "S"), return_inverse=True)
        indices = numbers(codes[kind_of], np.int32)
        columns[name] = pa.DictionaryArray.from_arrays(indices, padded_strings(values))
    return columns
