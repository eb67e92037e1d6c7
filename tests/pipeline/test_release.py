import gzip
import io
import json
import logging
import tarfile

import pooch
import pytest

from endpoint import Response, completion
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import format_moves
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.download import release_root
from matchbox.core.errors import MatchboxError
from matchbox.core.files import sha256
from matchbox.pipeline.configuration import load_config
from project import BASELINES, CHECKOUT, api_model

PUZZLES = [
    Puzzle.from_equation(equation, f"{number:08}")
    for number, equation in enumerate(["8-9=3", "6+6=13", "10+7=11", "10+10=30"], 1)
]


def archive(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"MathSticks-commit/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return data.getvalue()


def config_with(downloads, sticks):
    return load_config([], {"downloads": downloads, "mathsticks": sticks})


def small_release():
    answers = [
        {"id": p.id, "response_raw": rf"\boxed{{{format_moves(p.solutions[0].moves)}}}"}
        for p in PUZZLES
    ]
    return archive(
        {
            release.POOL: "".join(json.dumps(p.to_record()) + "\n" for p in PUZZLES).encode(),
            **{f"image/{p.image}": render_png(p.problem) + b"theirs" for p in PUZZLES},
            "eval_api.py": b"raise SystemExit('ran')\nNO_TEXT_PROMPT = 'Look: \\\\boxed{{}}'\n",
            "eval.py": b"raise SystemExit('ran')\nPROMPT = 'Mend {equation}: \\\\boxed{{}}'\n",
            f"{release.ANSWERS}/theirs.json": json.dumps(answers, indent=2).encode()[:-30],
            f"{release.ANSWERS}/theirs.score.json": b"{}",
            f"{release.ANSWERS}/leaderboard.json": b"[]",
        }
    )


def test_the_published_overlay_downloads_once_and_uses_the_releases_prompts(project, endpoint):
    data, downloads = small_release(), []
    endpoint.answer = lambda call: (
        downloads.append(call) or Response(data) if isinstance(call, str) else completion()
    )
    sticks = {"release_url": f"{endpoint.root}/r.tar.gz", "release_sha256": sha256(data)}
    sticks |= {"per_level": 1, "regimes": ["visual", "text"]}
    project.configure(benchmarks=["mathsticks"], mathsticks=sticks, models=[api_model(endpoint)])
    overlay = ("--configfile", CHECKOUT / "config/published.yaml")
    assert "cut off" in project.snakemake(*overlay).output

    assert {call.prompt for call in endpoint.calls} == {
        r"Look: \boxed{{}}",
        *(rf"Mend {puzzle.problem}: \boxed{{}}" for puzzle in PUZZLES),
    }
    assert all(call.image.endswith(b"theirs") for call in endpoint.calls)
    theirs = project.score("theirs")
    assert (theirs["correct"], theirs["unanswered"], theirs["total"]) == (3, 1, 4)
    assert not theirs["provenance"]["release_subset"]
    assert theirs["provenance"]["prompt_template"] == r"Look: \boxed{{}}"
    assert not project.snakemake(*overlay).jobs and downloads == ["/r.tar.gz"]


@pytest.mark.parametrize(
    ("response", "pin", "cause"),
    [
        (Response(archive({release.POOL: b"other"})), None, "another hash"),
        (Response(archive({})), "0" * 64, "does not match"),
        (Response(archive({"../../../escaped": b"x"})), None, "outside the release"),
        (Response(b"<html>"), None, "could not download"),
        (Response(status=404), None, "404"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(endpoint, tmp_path, response, pin, cause):
    endpoint.answer = lambda path: response
    sticks = {"release_url": endpoint.root, "release_sha256": pin}
    with pytest.raises(MatchboxError, match=cause):
        release_root(config_with(tmp_path, sticks))
    assert [path.name for path in tmp_path.iterdir()] == ["lock"]


def test_only_plain_files_are_unpacked_and_with_no_filter_argument(endpoint, tmp_path, monkeypatch):
    monkeypatch.delattr(tarfile.TarFile, "extractall")  # Python 3.11.2's has no `filter`
    data = io.BytesIO(gzip.decompress(archive({release.POOL: b"pool"})))
    with tarfile.open(fileobj=data, mode="a") as tar:
        link = tarfile.TarInfo("MathSticks-commit/image")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        tar.addfile(link)
    endpoint.answer = lambda path: Response(data.getvalue())
    sticks = {"release_url": endpoint.root, "release_sha256": sha256(data.getvalue())}
    root = release_root(config_with(tmp_path, sticks))
    assert {path.name: path.read_bytes() for path in root.iterdir()} == {release.POOL: b"pool"}


def test_a_download_names_its_address_and_gives_no_advice_on_pooch(endpoint, tmp_path, capsys):
    endpoint.answer = lambda path: Response(archive({}))
    pooch.get_logger().addHandler(handler := logging.StreamHandler())
    with pytest.raises(MatchboxError, match="another hash"):
        release_root(config_with(tmp_path, {"release_url": endpoint.root}))
    pooch.get_logger().removeHandler(handler)
    assert capsys.readouterr().err == f"Downloading the MathSticks release from {endpoint.root}\n"


def test_the_real_files_pass_the_pinned_hashes(endpoint, tmp_path, shared):
    files = {name: (shared / "mathsticks-release" / name).read_bytes() for name in release.SHA256}
    endpoint.answer = lambda path: Response(archive(files))
    root = release_root(config_with(tmp_path, {"release_url": endpoint.root}))
    assert (root / release.POOL).read_bytes() == files[release.POOL]


def test_the_published_leaderboard_is_reproduced(project, shared):
    root = shared / "mathsticks-release"
    sticks = {"source": "release", "release_dir": str(root), "import_results": ["release"]}
    project.configure(
        benchmarks=["mathsticks"], models=BASELINES, mathsticks=sticks | {"scoring": "published"}
    )
    project.snakemake()
    subset = project.results / "mathsticks/subset.jsonl"
    assert subset.read_bytes() == (root / release.SUBSET).read_bytes()
    assert project.score("pixel-solver")["unanswered"] == 0
    released = list((root / release.ANSWERS).glob("*.score.json"))
    for path in released:
        ours = project.read(f"mathsticks/visual/{path.name}")
        assert json.loads(path.read_text()).items() <= ours.items()
    assert len(released) == 8
    ours = {row["model"]: row for row in project.read("mathsticks/visual/leaderboard.json")}
    for row in json.loads((root / release.ANSWERS / "leaderboard.json").read_text()):
        assert row.items() <= ours.get(row["model"], row).items()

    project.configure(mathsticks=sticks)
    project.snakemake()
    assert project.score("pixel-solver")["correct"] == 100
    assert project.score("qwen3.5-plus")["correct"] == 41
    table = (project.results / "leaderboard.md").read_text().splitlines()
    assert any("qwen3.5-plus" in line and "41" in line and "48" in line for line in table)
