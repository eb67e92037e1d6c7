import random
import subprocess
import sys

import pytest

from matchbox import solve
from matchbox.benchmarks.mathsticks.board.rules import format_moves, lit_places, places
from matchbox.rewards import boxed_reward, compute_score, mathsticks_reward

RIGHT, LEGAL = "Move(B2, A2)", "Move(B2, C1)"


def boxed(text):
    return rf"\boxed{{{text}}}"


@pytest.mark.parametrize(
    ("reply", "plain", "partial"),
    [
        (boxed(RIGHT), 1, 1),
        ([{"role": "assistant", "content": boxed(RIGHT)}], 1, 1),
        (f"{boxed(LEGAL)} fails. Let me look at it again, digit or sign. {boxed(RIGHT)}", 1, 1),
        (boxed(LEGAL), 0, 0.1),
        (boxed("Move(A0, A1), Move(A1, A0)"), 0, 0.1),
        (boxed("Move(A5, A2)"), 0, 0),
        (boxed(f"{LEGAL} or {RIGHT}"), 0, 0),
        (f"{boxed(LEGAL)}, or else {boxed(RIGHT)}", 0, 0),
        (f"<think>{boxed(RIGHT)}", 0, 0),
        (None, 0, 0),
    ],
)
def test_a_puzzles_reward_in_both_forms(reply, plain, partial):
    for on, expected in ((False, plain), (True, partial)):
        trl = mathsticks_reward(
            completions=[reply], problem=["5-9=4"], prompts=[""], partial_credit=on
        )
        assert trl == [compute_score("mathsticks", reply, "5-9=4", partial_credit=on)] == [expected]


@pytest.mark.parametrize(
    ("reply", "plain", "partial"), [(boxed("0.5"), 1, 1), (boxed("3"), 0, 0.1), ("A half.", 0, 0)]
)
def test_a_problems_reward_in_both_forms(reply, plain, partial):
    for on, expected in ((False, plain), (True, partial)):
        trl = boxed_reward(
            completions=[reply], answer=[r"\frac12"], prompts=[""], partial_credit=on
        )
        assert trl == [compute_score("arxivmath", reply, 0.5, partial_credit=on)] == [expected]


def test_a_hedged_value_earns_no_more_than_an_honest_one():
    hedges = [
        boxed(r"1 \text{ or } 2"),
        f"{boxed(1)} or {boxed(2)}",
        boxed("1, 2"),
        boxed(r"\pm 2"),
    ]
    honest = [boxed(1), boxed(r"\unheardof{2}")]
    most, least = (boxed_reward(r, [2] * len(r), partial_credit=True) for r in (hedges, honest))
    assert max(most) <= min(least) < 1


def test_no_illegal_or_hedged_moves_earn_as_much_as_legal_ones():
    generator, lit = random.Random(0), sorted(lit_places("09-07=05"))
    empty = sorted(set(places("09-07=05")) - set(lit))
    for _ in range(200):
        picks, lays = generator.sample(lit, 3), generator.sample(empty, 3)
        one, two, three = (format_moves([move]) for move in zip(picks, lays, strict=True))
        backwards = format_moves([(lays[0], picks[0])])
        answers = [one, f"{one}, {two}", f"{one}, {two}, {three}", backwards, f"{one} or {two}"]
        paid = mathsticks_reward(list(map(boxed, answers)), ["09-07=05"] * 5, partial_credit=True)
        assert min(paid[:2]) > max(paid[2:]) == 0


def test_each_row_has_its_own_limit_and_regime():
    three = boxed(format_moves(solve("8+0=1", 3)[0].moves))
    columns = {"max_moves": [3, 2, 2], "regime": ["visual", "visual", "read"]}
    assert mathsticks_reward([three, three, boxed("8+0=1")], ["8+0=1"] * 3, **columns) == [1, 0, 1]
    assert mathsticks_reward([three], ["8+0=1"], max_moves=3) == [1]


def test_the_import_is_light():
    code = "import sys, matchbox.rewards; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pyarrow", "pydantic", "lark", "openai"} & set(loaded)
