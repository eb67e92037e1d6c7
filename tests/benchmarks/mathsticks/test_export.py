import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from matchbox import MatchboxError, grade_moves, render
from matchbox.benchmarks.mathsticks.generation import export
from matchbox.benchmarks.mathsticks.generation.sampling import all_problems
from matchbox.benchmarks.mathsticks.pictures.pixels import read_equation


def write(path, count, **changes):
    settings = {"seed": 1, "levels": [1, 2], "regime": "text", "exclude": []}
    return export.export_puzzles(path, count, **settings | changes)


def problems(path):
    return pq.read_table(path)["problem"].to_pylist()


def test_rows_hold_picture_prompt_and_solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_ROWS_PER_GROUP", 8)
    path = tmp_path / "new folder" / "train.parquet"
    assert write(path, 20, levels=[2, 1, 2]) == len(set(problems(path))) == 20
    assert pq.ParquetFile(path).num_row_groups == 3
    for row in pq.read_table(path).to_pylist():
        assert row["level"] in (1, 2)
        assert read_equation(row["image"]["bytes"]) == row["problem"]
        assert row["problem"] in row["prompt"]
        for solution, moves in zip(row["solutions"], row["solution_moves"], strict=True):
            verdict = grade_moves(row["problem"], rf"\boxed{{{moves}}}")
            assert verdict.correct
            assert solution in verdict.reason


def test_order_is_seeded_and_skips_excluded_puzzles(tmp_path):
    path = tmp_path / "train.parquet"
    write(path, 10)
    first = problems(path)
    write(path, 5, exclude={equation.replace("=", " = ") for equation in first[::2]})
    assert problems(path) == first[1::2]
    write(path, 10, seed=2)
    assert problems(path) != first


def test_no_count_means_all_that_are_left(tmp_path):
    level_1 = all_problems(1).astype(str).tolist()
    assert write(tmp_path / "all.parquet", None, levels=[1], exclude=level_1[3:]) == 3
    assert sorted(problems(tmp_path / "all.parquet")) == level_1[:3]


@pytest.mark.parametrize(
    ("count", "changes", "message"),
    [
        (1_523, {"levels": [1], "exclude": ["8-9=3"]}, "have 1,522"),
        (0, {}, "at least one"),
        (1, {"levels": [5]}, "levels must be among"),
        (1, {"levels": []}, "levels must be among"),
        (1, {"regime": "audio"}, "unknown regime"),
    ],
)
def test_an_impossible_export_writes_nothing(tmp_path, count, changes, message):
    with pytest.raises(MatchboxError, match=message):
        write(tmp_path / "train.parquet", count, **changes)
    assert not list(tmp_path.iterdir())


def test_pandas_is_never_imported(tmp_path):
    code = """if True:
        import pathlib, sys
        from matchbox.benchmarks.mathsticks.generation import enumeration
        from matchbox.benchmarks.mathsticks.generation import export
        from matchbox.benchmarks.mathsticks.generation import sampling
        path = pathlib.Path("puzzles.parquet")
        enumeration.LEVELS = sampling.LEVELS = [1]
        enumeration.write_puzzles(path)
        sampling.sample_pool(path, 1, 1)
        export.export_puzzles(path, 1, seed=1, levels=[1], regime="visual", exclude=[])
        print("pandas" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"


def test_datasets_loads_an_image_column(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    path = tmp_path / "train.parquet"
    write(path, 3)
    loaded = datasets.load_dataset(
        "parquet", data_files=str(path), split="train", cache_dir=str(tmp_path / "cache")
    )
    assert loaded.column_names == pq.read_schema(path).names
    assert isinstance(loaded.features["image"], datasets.Image)
    assert loaded[0]["image"].tobytes() == render(loaded[0]["problem"]).tobytes()
