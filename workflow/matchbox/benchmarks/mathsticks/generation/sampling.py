"""Seeded samples. Puzzles are ranked by a hash, so no library's random generator is involved."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import LEVELS
from matchbox.benchmarks.mathsticks.generation.expansion import Texts, batches
from matchbox.core.errors import MatchboxError


def sample_pool(parquet_path: Path, seed: int, per_level: int) -> list[Puzzle]:
    """The first `per_level` puzzles of each level, in rank order."""
    pool = _pool(_read_problems(parquet_path).__getitem__, seed, per_level)
    return [Puzzle.from_equation(equation) for equation in pool]


def pool_equations(seed: int, per_level: int) -> list[str]:
    """The equations of `sample_pool`, with no need for the Parquet file."""
    return _pool(all_problems, seed, per_level)


def all_problems(level: int) -> Texts:
    return np.concatenate([batch.problems for batch in batches(level)])


def ranked(problems: Texts, seed: int) -> Texts:
    """Order equations by a keyed hash of their text, which fits in 64 bits.

    Each round is SplitMix64's finaliser. It is one-to-one, so there are never ties.
    """
    rank = problems.astype("S8").view(">u8").astype(np.uint64)
    for key in np.frombuffer(hashlib.sha256(f"{seed:x}".encode()).digest(), ">u8", count=2):
        rank ^= key
        rank = (rank ^ rank >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        rank = (rank ^ rank >> 27) * np.uint64(0x94D049BB133111EB)
        rank ^= rank >> 31
    return problems[np.argsort(rank)]


def _pool(problems_of: Callable[[int], Texts], seed: int, per_level: int) -> list[str]:
    pool: list[str] = []
    for level in LEVELS:
        problems = problems_of(level)
        if not 0 <= per_level <= len(problems):
            raise MatchboxError(
                f"cannot take {per_level:,} puzzles of level {level}, which has {len(problems):,}"
            )
        pool += ranked(problems, seed)[:per_level].astype(str).tolist()
    return pool


def _read_problems(path: Path) -> dict[int, Texts]:
    pieces: dict[int, list[Texts]] = {level: [] for level in LEVELS}
    with pq.ParquetFile(path) as file:
        for index in range(file.num_row_groups):
            # A row group holds one level, so its equations have one length and need no copying.
            group = file.read_row_group(index, ["level", "problem"], use_threads=False)
            texts = group["problem"].combine_chunks()
            width = len(texts[0].as_py())
            problems = np.frombuffer(texts.buffers()[2], f"S{width}", count=len(texts))
            pieces[group["level"][0].as_py()].append(problems)
    return {level: np.concatenate(found) for level, found in pieces.items()}
