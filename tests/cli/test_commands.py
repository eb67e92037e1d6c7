import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
from PIL import Image

import matchbox
from endpoint import completion, error
from matchbox.benchmarks.mathsticks.baselines import solve_picture
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.generation.sampling import pool_equations
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.core.files import read_json, read_jsonl, write_jsonl
from project import api_model

KEY = "sk-secret-0123456789"


def solver(call):
    return completion(solve_picture("visual", call.prompt, call.image) if call.image else "No idea")


def test_help_lists_the_commands(project):
    assert "solve" in project.matchbox("--help").output


def test_init_writes_a_starter_config_and_overwrites_nothing(project):
    mine = (project.folder / "config/config.yaml").read_text()
    assert "kept config/config.yaml" in project.matchbox("init").output
    assert (project.folder / "config/config.yaml").read_text() == mine
    project.matchbox("init", "new")
    assert "pixel-solver" in (project.folder / "new/config/config.yaml").read_text()


def test_run_names_the_line_of_broken_yaml(project):
    (project.folder / "my.yaml").write_text("limit: 1\nmodels: [\n")
    assert "my.yaml, line 3" in project.matchbox("run", "--configfile", "my.yaml", status=1).output


def test_solve_takes_an_equation_as_typed(project):
    output = project.matchbox("solve", "8", "−", "9 = 3", "--image", "out.png").output
    assert "8-6=2  Move(B2, B5), Move(C3, C5)" in output
    assert Image.open(project.folder / "out.png").size == (1280, 512)
    project.matchbox("solve", "8-9=3", "--image", "out.png", "--style", "dark")
    assert (project.folder / "out.png").read_bytes() == render_png("8-9=3", "dark")
    assert "already true" in project.matchbox("solve", "1+1=2").output
    assert "not an equation" in project.matchbox("solve", "1*1=2", status=1).output


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_a_command_quietly(unbuffered):
    command = [sys.executable, "-m", "matchbox", "solve", "8-9=3"]
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(command, env=env, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_reask_says_when_no_model_has_answers(project):
    assert "no model that calls an API" in project.matchbox("reask", "--truncated", status=1).output


def test_score_names_the_model_of_the_records_or_else_the_file(project):
    for models, name in ((["a/b", "a/b"], "a/b"), (["a", "b"], "mine"), ([None, None], "mine")):
        records = [
            {"id": id, "problem": "8-9=3", "response_raw": "No idea", "model": model}
            for id, model in enumerate(models)
        ]
        write_jsonl(project.folder / "mine.jsonl", records)
        project.matchbox("score", "--pred", "mine.jsonl", "--output", "score.json")
        assert read_json(project.folder / "score.json")["model"] == name


def test_eval_takes_evalscopes_flags_and_keeps_the_key_to_itself(project, endpoint):
    command_lines = []

    def answer(call):
        (command,) = (p for p in psutil.Process().children() if "--api-key" in p.cmdline())
        command_lines.extend(" ".join(child.cmdline()) for child in command.children(True))
        return solver(call)

    endpoint.answer = answer
    project.configure(arxivmath={"source": "sample"})
    flags = (
        f"--model org/m --api-url {endpoint.url} --api-key {KEY} --datasets mathsticks arxivmath"
    )
    output = project.matchbox("eval", *flags.split(), "--limit", 4, cold=True).output
    assert re.search(r"org-m.*100", output) and project.score("org-m")["correct"] == 4
    assert {call.headers["authorization"] for call in endpoint.calls} == {f"Bearer {KEY}"}
    assert [call.body["model"] for call in endpoint.calls] == ["org/m"] * 8
    assert command_lines and KEY not in output + "".join(command_lines)
    assert not project.files_holding(KEY)


def test_eval_and_score_work_as_the_releases_scripts_do(project, endpoint):
    puzzles = [
        Puzzle.from_equation("8-9=3", "00000001"),
        Puzzle.from_equation("6+6=13", "00000002"),
    ]
    write_jsonl(project.folder / "bench.jsonl", [puzzle.to_record() for puzzle in puzzles])
    for puzzle in puzzles:
        (path := project.folder / "image" / puzzle.image).parent.mkdir(parents=True)
        path.write_bytes(render_png(puzzle.problem))
    command = "eval --model m --input bench.jsonl --image-dir image --output p.jsonl --with-text"
    environment = {"BASE_URL": endpoint.url, "API_KEY": KEY}

    endpoint.answer = lambda call: error(400, "no") if "6+6=13" in call.prompt else solver(call)
    assert "m: 1 unanswered" in project.matchbox(*command.split(), env=environment, status=3).output
    endpoint.answer = solver
    endpoint.take_calls()
    project.matchbox(*command.split(), env=environment)
    assert ["6+6=13" in call.prompt for call in endpoint.calls] == [True]
    assert [r["outcome"] for r in read_jsonl(project.folder / "p.jsonl")] == ["correct"] * 2

    score = ["score", "--pred", "p.jsonl", "--output"]
    assert "board rule: 2/2" in project.matchbox(*score, "s.json").output
    assert read_json(project.folder / "s.json")["level_correct"] == {"1": 1, "2": 1}
    assert "also an input" in project.matchbox(*score, "p.jsonl", status=1).output


def test_score_gives_each_released_score(project, shared):
    root = shared / "mathsticks-release"
    outputs = {}
    for released in (root / release.ANSWERS).glob("*.score.json"):
        predictions = Path(str(released).replace(".score", ""))
        files = ["--pred", predictions, "--label", root / release.SUBSET, "--output", "s.json"]
        outputs[predictions.stem] = project.matchbox("score", *files).output
        assert read_json(released).items() <= read_json(project.folder / "s.json").items()
    assert len(outputs) == 8 and "cut off" in outputs["kimi-k2.5"]
    assert "board rule: 41/100" in outputs["qwen3.5-plus"]


def test_export_leaves_out_the_evaluation_sets(project):
    pool = pool_equations(2026, 100)
    theirs = next(e for e in pool_equations(1, 5) if e not in pool)
    write_jsonl(project.folder / "copy" / release.POOL, [Puzzle.from_equation(theirs).to_record()])
    project.matchbox("export", "--output", "t.parquet", "--levels", 1, "--release-dir", "copy")
    exported = pq.read_table(project.folder / "t.parquet")["problem"].to_pylist()
    assert len(exported) == 1523 - 101 and not {theirs, *pool} & set(exported)


def test_run_from_python_returns_the_scores(project, endpoint, monkeypatch):
    monkeypatch.chdir(project.folder)
    endpoint.answer = lambda call: error(401, "no")
    config = {"benchmarks": ["arxivmath"], "limit": 2, "results": Path("elsewhere")}
    scores = matchbox.run(config | {"models": [api_model(endpoint, "4.10")]})
    assert scores[["task", "model", "total", "unanswered"]].to_numpy().tolist() == [
        ["arxivmath", "4.10", 2, 2]
    ]
    with pytest.raises(matchbox.MatchboxError, match="did you mean `limit`"):
        matchbox.run({"limt": 2})
