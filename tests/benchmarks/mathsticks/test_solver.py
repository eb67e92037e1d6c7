from hypothesis import example, given, settings

from benchmarks.mathsticks import brute_force
from matchbox import grade_moves, solve
from matchbox.benchmarks.mathsticks.board.rules import format_moves
from matchbox.benchmarks.mathsticks.board.solver import Solution


def test_a_solution_has_its_equation_and_moves():
    assert Solution("8-6=2", (("B2", "B5"), ("C3", "C5"))) in solve("8 − 9 = 3")


def test_a_true_equation_is_no_puzzle():
    assert solve("0+6=6") == []


@settings(max_examples=200)
@given(brute_force.equations)
@example("4-6=0")
@example("09-07=05")
def test_the_solver_agrees_with_brute_force(equation):
    found = [(s.equation, tuple(zip(*s.moves, strict=True))) for s in solve(equation)]
    assert sorted(found) == sorted(brute_force.solutions(equation).items())


@settings(max_examples=25)
@given(brute_force.equations)
def test_with_three_moves_it_agrees_too_and_the_board_rule_accepts_them(equation):
    solutions = solve(equation, max_moves=3)
    found = [(s.equation, tuple(zip(*s.moves, strict=True))) for s in solutions]
    assert sorted(found) == sorted(brute_force.solutions(equation, 3).items())
    assert [s for s in solutions if len(s.moves) < 3] == solve(equation)
    for solution in solutions:
        assert grade_moves(equation, rf"\boxed{{{format_moves(solution.moves)}}}", 3).correct


@given(brute_force.equations)
def test_the_board_rule_accepts_every_solution(equation):
    for solution in solve(equation):
        verdict = grade_moves(equation, rf"\boxed{{{format_moves(solution.moves)}}}")
        assert verdict.correct
        assert solution.equation in verdict.reason


def test_the_released_key_lacks_14_solutions_and_lists_no_invalid_one(released_records):
    missing = []
    for record in released_records:
        ours = {(s.equation, len(s.moves)) for s in solve(record["problem"])}
        listed = {
            (entry["solution"].replace(" ", ""), len(entry["moves"]))
            for entry in record["mode_1_solution"] + record["mode_2_solution"]
        }
        assert listed <= ours
        missing += [(record["problem"], equation) for equation, _ in ours - listed]
    assert len(missing) == 14
    assert len(dict(missing)) == 8
    assert ("4-6=0", "4+5=9") in missing
