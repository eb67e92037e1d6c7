import json

import pytest

from matchbox import MatchboxError
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle

RECORD = Puzzle.from_equation("0+0=6").to_record()


def test_a_generated_record_has_the_releases_shapes():
    assert (RECORD["id"], RECORD["image"]) == ("gen-0p0e6", "level1/gen-0p0e6_0+0=6.png")
    assert RECORD["solution_num"] == [3, 2]
    assert RECORD["mode_1_solution"][0] == {"solution": "0 + 0 = 0", "moves": ["Move(C0, C2)"]}
    assert RECORD["option_answer"]["mode_1"][0] == {"pick": "C0", "place": "C2"}
    assert RECORD["option_answer"]["mode_2"][0] == {"pick": ["B5", "C5"], "place": ["B0", "C2"]}


def test_released_records_round_trip(released_records):
    for record in released_records:
        assert json.dumps(Puzzle.from_record(record).to_record()) == json.dumps(record)


@pytest.mark.parametrize(
    "kept", [[], ["option_answer"], ["mode_1_solution", "mode_2_solution"], list(RECORD)]
)
def test_absent_fields_are_derived(kept):
    record = {field: RECORD[field] for field in ["problem", *kept]}
    assert Puzzle.from_record(record).to_record() == RECORD


def test_an_id_is_kept_but_cannot_lead_the_picture_out_of_its_folder():
    puzzle = Puzzle.from_equation("0 + 0 = 6", id="../7")
    assert (puzzle.id, puzzle.image) == ("../7", "level1/___7_0+0=6.png")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problem": None}, "no problem"),
        ({"problem": "0+6=6"}, "already true"),
        ({"level": 2}, "level 1, not 2"),
        ({"id": ["7"]}, "id must be text"),
        ({"mode_1_solution": "none"}, "must be a list"),
        ({"mode_1_solution": [{"solution": "0+0=0"}]}, "needs solution and moves"),
        ({"mode_1_solution": [{"solution": "0+0=0", "moves": ["C0 C2"]}]}, "must read like"),
        ({"mode_1_solution": [{"solution": "1+1=2", "moves": ["Move(C0, C2)"]}]}, "moves give"),
        ({"mode_2_solution": [{"solution": "0+0=0", "moves": ["Move(C0, C2)"]}]}, "2 string"),
        ({"option_answer": []}, "must hold mode_1 and mode_2"),
        ({"option_answer": {"mode_1": [{"pick": 5, "place": "C2"}]}}, "1 string"),
        ({"option_answer": {"mode_1": [{"pick": "Z0", "place": "C2"}]}}, "no place Z0"),
        ({"option_answer": {"mode_1": [{"pick": "C5", "place": "C2"}]}}, r"gives 0\+0=9"),
    ],
)
def test_a_malformed_record_names_its_fault(change, message):
    with pytest.raises(MatchboxError, match=message):
        Puzzle.from_record(RECORD | change)


def test_a_three_move_record_has_a_third_mode_and_keeps_its_limit():
    puzzle = Puzzle.from_equation("0+0=6", max_moves=3)
    record = puzzle.to_record()
    assert record["solution_num"] == [3, 2, len(record["mode_3_solution"])]
    assert {len(option["pick"]) for option in record["option_answer"]["mode_3"]} == {3}
    assert puzzle.slices()["moves"] == "one, two or three"
    assert Puzzle.from_record(record) == puzzle == Puzzle.from_record(RECORD, max_moves=3)
    with pytest.raises(MatchboxError, match="max_moves to 3"):
        Puzzle.from_record(record, max_moves=2)


def test_an_equation_without_solutions_is_no_puzzle():
    with pytest.raises(MatchboxError, match="no one or two moves"):
        Puzzle.from_equation("88+88=1")


@pytest.mark.parametrize(
    ("equation", "values"),
    [
        ("0+0=1", ["L1", "two", "unique", "required"]),
        ("0+0=6", ["L1", "one or two", "multiple", "never"]),
        ("8-9=3", ["L1", "two", "multiple", "optional"]),
    ],
)
def test_slices(equation, values):
    names = ["level", "moves", "multiplicity", "operator_change"]
    assert Puzzle.from_equation(equation).slices() == dict(zip(names, values, strict=True))


def test_slices_follow_the_items_own_key():
    record = {"problem": "0+0=6", "mode_1_solution": RECORD["mode_1_solution"][:1]}
    slices = Puzzle.from_record(record).slices()
    assert (slices["moves"], slices["multiplicity"]) == ("one", "unique")
