from itertools import product

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from benchmarks.mathsticks import brute_force
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import format_moves


@pytest.fixture(scope="module")
def table(puzzles_parquet):
    return pq.read_table(puzzles_parquet)


@pytest.fixture(scope="module")
def rows(table):
    return table.take(list(range(0, len(table), 4_999))).to_pylist()


def listed(row):
    return dict(zip(row["solutions"], row["solution_moves"], strict=True))


def brute_forced(equation):
    return {
        shown: ", ".join(map("Move({}, {})".format, picks, places))
        for shown, (picks, places) in brute_force.solutions(equation).items()
    }


def test_counts_by_level(puzzles_parquet):
    counts = ["one_move_solutions", "two_move_solutions"]
    levels = pd.read_parquet(puzzles_parquet, columns=["level", *counts]).groupby("level")
    assert levels.size().tolist() == [1_523, 18_627, 277_943, 1_124_387]
    assert levels.one_move_solutions.sum().tolist() == [778, 4_760, 67_890, 229_090]
    assert levels.two_move_solutions.sum().tolist() == [2_750, 24_781, 503_486, 2_181_958]


def test_no_puzzle_is_listed_twice_and_no_solution_is_left_out(table):
    assert len(pc.unique(table["id"])) == len(table)
    for column in ("solutions", "solution_moves"):
        assert pc.sum(pc.list_value_length(table[column])).as_py() == 302_518 + 2_712_975


def test_all_of_level_1_agrees_with_brute_force(puzzles_parquet):
    rows = pq.read_table(puzzles_parquet, filters=[("level", "=", 1)]).to_pylist()
    equations = ("{}{}{}={}".format(*p) for p in product(range(10), "+-", range(10), range(10)))
    expected = {equation: found for equation in equations if (found := brute_forced(equation))}
    assert {row["problem"]: listed(row) for row in rows} == expected


def test_rows_of_every_level_agree_with_brute_force(rows):
    assert {row["level"] for row in rows} == {1, 2, 3, 4}
    for row in rows:
        assert listed(row) == brute_forced(row["problem"])


def test_rows_agree_with_the_solver_in_order_and_labels(rows):
    for row in rows:
        puzzle = Puzzle.from_equation(row["problem"])
        one_move, two_move = puzzle.to_record()["solution_num"]
        assert row == {
            **puzzle.slices(),
            "id": puzzle.id,
            "level": puzzle.level,
            "problem": puzzle.problem,
            "one_move_solutions": one_move,
            "two_move_solutions": two_move,
            "solutions": [solution.equation for solution in puzzle.solutions],
            "solution_moves": [format_moves(solution.moves) for solution in puzzle.solutions],
        }
