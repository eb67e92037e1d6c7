import hashlib

import numpy as np
import pytest
from hypothesis import given, strategies

from benchmarks.mathsticks.brute_force import equations
from matchbox import MatchboxError
from matchbox.benchmarks.mathsticks.generation.sampling import pool_equations, ranked, sample_pool


@pytest.fixture(scope="module")
def pool(puzzles_parquet):
    return sample_pool(puzzles_parquet, 2026, 100)


def test_the_default_pool_never_changes(pool):
    problems = [puzzle.problem for puzzle in pool]
    assert problems[::100] == ["4+8=4", "16+8=0", "7+19=01", "29-59=88"]
    assert hashlib.sha256(" ".join(problems).encode()).hexdigest()[:16] == "5ede12b439139c26"
    assert [puzzle.level for puzzle in pool] == sorted([1, 2, 3, 4] * 100)


def test_a_smaller_pool_without_the_file_is_the_start_of_each_level(pool):
    starts = [puzzle.problem for index, puzzle in enumerate(pool) if index % 100 < 25]
    assert pool_equations(2026, 25) == starts


def test_a_new_seed_gives_a_fresh_set(pool, puzzles_parquet):
    # Level 1 is so small that any two pools share a few of its puzzles.
    assert len(set(pool) & set(sample_pool(puzzles_parquet, 2027, 100))) < 20


@pytest.mark.parametrize("per_level", [1_524, -1])
def test_an_impossible_size_is_refused(per_level):
    with pytest.raises(MatchboxError, match="level 1, which has 1,523"):
        pool_equations(0, per_level)


@given(strategies.lists(equations, min_size=2, unique=True), strategies.integers())
def test_rank_depends_only_on_seed_and_equation(problems, seed):
    order = ranked(np.array(problems, "S"), seed).tolist()
    others = ranked(np.array(problems[:0:-1], "S"), seed).tolist()
    assert others == [problem for problem in order if problem.decode() != problems[0]]
