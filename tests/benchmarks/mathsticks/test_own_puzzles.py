from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from matchbox import MatchboxError
from matchbox.benchmarks.mathsticks import planning
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.generation.sampling import pool_equations
from matchbox.benchmarks.mathsticks.generation.training_set import Layout, write_export
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.pictures.gathering import gather_pictures
from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.benchmarks.mathsticks.sets.selection import Criteria, Source
from matchbox.core.files import read_json, write_jsonl, write_text
from matchbox.pipeline.configuration import load_config

EQUATIONS = ["6+6=13", "8-9=3", "0+0=1"]
PUZZLES = list(map(Puzzle.from_equation, EQUATIONS))


def tiny(format):
    Image.new("RGB", (4, 4)).save(buffer := BytesIO(), format)
    return buffer.getvalue()


PNG, JPEG = tiny("PNG"), tiny("JPEG")


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


@pytest.mark.parametrize("format", ["plain", "trl", "verl"])
def test_an_export_reads_back(tmp_path, format):
    write_export(path := tmp_path / "t.parquet", EQUATIONS, Layout(format, "visual", 2))
    assert read_puzzles(path) == PUZZLES


def test_equations_alone_are_enough(tmp_path):
    write_text(path := tmp_path / "mine.csv", "Equation\n6 + 6 = 13\n8−9=3\n0+0=1\n")
    assert read_puzzles(path) == PUZZLES


def test_a_three_move_puzzle_names_the_setting_that_it_needs(tmp_path):
    write_text(path := tmp_path / "mine.csv", "problem\n8-9=3\n8+0=1\n")
    with pytest.raises(
        MatchboxError, match=r"line 3: .* three do, so set mathsticks.max_moves to 3"
    ):
        read_puzzles(path, 2)


def gather(file, style="default"):
    """The pictures that a file's puzzles get."""
    puzzles, output = read_puzzles(file), file.parent.parent / "out"
    source = Source("file", "", "", file, (file.parent / "image", file.parent))
    gather_pictures(puzzles, source, style, output)
    return [(output / puzzle.image).read_bytes() for puzzle in puzzles]


def file_naming(folder, images):
    records = ({"problem": e, "image": image} for e, image in zip(EQUATIONS, images, strict=False))
    write_jsonl(path := folder / "set/mine.jsonl", records)
    return path


def test_pictures_come_from_the_file_then_from_a_folder_and_are_drawn_if_none_is_named(tmp_path):
    images = [{"bytes": PNG, "path": "a.png"}, {"bytes": None, "path": "b.jpg"}, None]
    save(tmp_path / "set/b.jpg", JPEG)
    pq.write_table(pa.table({"problem": EQUATIONS, "image": images}), tmp_path / "set/t.parquet")
    pictures = gather(tmp_path / "set/t.parquet")
    assert pictures == [PNG, JPEG, render_png("0+0=1")]
    assert read_json(tmp_path / "out/drawn.json") == [PUZZLES[2].id]


@pytest.mark.parametrize("format", ["plain", "verl"])
def test_an_export_keeps_its_style_as_a_source(tmp_path, format):
    write_export(
        path := tmp_path / "set/t.parquet", EQUATIONS, Layout(format, "visual", 2, ["dark"])
    )
    assert gather(path) == [render_png(equation, "dark") for equation in EQUATIONS]


def test_a_picture_that_another_column_names_is_not_replaced_by_a_drawing(tmp_path):
    write_jsonl(path := tmp_path / "set/mine.jsonl", [{"problem": "8-9=3", "image_path": "a.PNG"}])
    with pytest.raises(MatchboxError, match="line 1: `image_path` names a picture"):
        gather(path)


def test_a_named_picture_that_is_missing_is_refused(tmp_path):
    save(tmp_path / "set/a.png", PNG)
    save(tmp_path / "set/image/b.jpg", JPEG)
    with pytest.raises(MatchboxError, match=r"mine.jsonl lacks 1 of 2 .* b.png .*there is b.jpg"):
        gather(file_naming(tmp_path, ["a.png", "b.png"]))


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (["../a.png"], "a path inside"),
        (["notes.txt"], "not a PNG"),
        (["same.png", "./same.png"], "differ, but both show"),
    ],
)
def test_only_a_puzzles_own_picture_inside_the_folder_is_sent(tmp_path, images, message):
    for name in ("a.png", "set/same.png"):
        save(tmp_path / name, PNG)
    save(tmp_path / "set/image/notes.txt", b"text")
    with pytest.raises(MatchboxError, match=message):
        gather(file_naming(tmp_path, images))


@pytest.mark.parametrize(
    ("sticks", "message"),
    [
        ({"source": "relase"}, "relase is not generated, release or a file"),
        ({"source": "mine.csv", "image_dir": "nowhere"}, "nowhere is not a folder"),
        ({"image_dir": "."}, "needs a puzzle file"),
        ({"source": "results/mathsticks/subset.jsonl"}, "which this run writes"),
    ],
)
def test_a_bad_source_is_refused_before_any_job(tmp_path, monkeypatch, sticks, message):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.csv", "results/mathsticks/subset.jsonl"):
        save(tmp_path / name, b"")
    with pytest.raises(MatchboxError, match=message):
        planning.plan("mathsticks", load_config([], {"mathsticks": sticks}))


def test_a_run_asks_a_whole_file_and_notices_a_picture_that_arrives(project):
    puzzles = list(map(Puzzle.from_equation, pool_equations(0, 28, 2, Criteria({"level": ["L1"]}))))
    puzzles.insert(0, PUZZLES[0])
    write_jsonl(project.folder / "set/mine.jsonl", ({"problem": p.problem} for p in puzzles))
    project.configure(
        benchmarks=["mathsticks"], mathsticks={"source": "set/mine.jsonl", "max_moves": 3}
    )
    project.snakemake()
    assert "no picture for 29 puzzles" in project.score("random")["provenance"]["description"]
    records = project.read("mathsticks/visual/pixel-solver.json")
    assert [(r["id"], r["outcome"]) for r in records] == [(p.id, "correct") for p in puzzles]
    assert project.score("random")["provenance"]["data_version"].startswith("mine.jsonl, sha256 ")

    theirs = render_png(puzzles[0].problem) + b"theirs"
    save(project.folder / "set/image" / puzzles[0].image, theirs)
    project.snakemake("results/mathsticks/image")
    assert (project.results / "mathsticks/image" / puzzles[0].image).read_bytes() == theirs
