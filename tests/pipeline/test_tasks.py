"""What each task asks, and how its replies are scored."""

import io
import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from endpoint import Response, completion
from matchbox.benchmarks.dataset.presets import PINNED
from own_sets import picture
from project import BASELINES, CHECKOUT, api_model

PROMPT = "Problem:\n%s\n\nPlease reason step by step, and put your final answer within \\boxed{}.\n"


def test_each_regime_shows_what_it_should(project, endpoint):
    regimes = ["visual", "text", "read", "symbolic"]
    models = [api_model(endpoint, regime, regimes=[regime]) for regime in regimes]
    project.configure(
        benchmarks=["mathsticks"],
        limit=4,
        mathsticks={"regimes": regimes},
        models=[*models, *BASELINES],
    )
    project.snakemake()
    records = project.read("mathsticks/visual/visual.json")
    assert [record["level"] for record in records] == [1, 2, 3, 4]
    pictures = {(project.results / "mathsticks/image" / r["image"]).read_bytes() for r in records}
    for regime in regimes:
        calls = [call for call in endpoint.calls if call.body["model"] == regime]
        assert {call.image for call in calls} == ({None} if regime == "symbolic" else pictures)
        assert len({call.prompt for call in calls}) == (4 if regime in ("text", "symbolic") else 1)
        rows = {row["model"]: row for row in project.read(f"mathsticks/{regime}/leaderboard.json")}
        solver = rows.get("pixel-solver", {"correct": None})["correct"]
        assert solver == (None if regime == "symbolic" else 4)


def test_all_102_problems_are_asked_with_the_exact_prompt(project, endpoint, shared):
    source = shared / "arxivmath/problems.jsonl"
    rows = map(json.loads, source.read_text().splitlines())
    golds = {PROMPT % row["problem"].strip(): row["answer"] for row in rows}
    endpoint.answer = lambda call: completion(rf"\boxed{{{golds[call.prompt]}}}")
    project.configure(
        benchmarks=["arxivmath"], arxivmath={"source": str(source)}, models=[api_model(endpoint)]
    )
    assert "warning" not in project.snakemake().output
    assert sorted(call.prompt for call in endpoint.calls) == sorted(golds)
    score = project.score("m", "arxivmath")
    assert list(score["subset_total"].values()) == [17, 23, 32, 30] and score["correct"] == 102


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), data := io.BytesIO())
    return data.getvalue()


@pytest.fixture
def hub(endpoint, tmp_path):
    """Serves the pinned dataset and a later month as the Hugging Face hub would."""
    name, commit = PINNED.split("@")
    pinned = [
        {"problem_idx": n, "problem": f"{month} {n}", "answer": "1/2", "source": 2512.0081}
        | {"competition": f"arxiv/{month}"}
        for month in ("december", "january", "february")
        for n in (1, 2, 3)
    ]
    later = [{"problem_idx": 1, "problem": "april 1", "answer": r"\frac{", "source": "2604.00100"}]
    datasets = {name: parquet(pinned), "MathArena/arxivmath-0426": parquet(later)}
    file, paths = "data/train-00000-of-00001.parquet", []

    def serve(path):
        paths.append(path)
        found = re.match(r"(/api)?/datasets/([^/]+/[^/?]+)/?(\w*)", path)
        if not found:
            return Response(status=404)
        data = datasets[found[2]]
        if found[3] == "resolve":
            return Response(data, headers={"X-Repo-Commit": commit, "ETag": f'"{len(data)}"'})
        if found[3] == "tree":
            return Response([{"type": "file", "path": file, "size": len(data), "oid": "0" * 40}])
        return Response({"id": found[2], "sha": commit, "siblings": [{"rfilename": file}]})

    def answer(call):
        if isinstance(call, str):
            return serve(call)
        return completion(rf"\boxed{{{['0.5', '3', r'2^{-1}'][call.attempt - 1]}}}")

    endpoint.answer = answer
    return {"HF_ENDPOINT": endpoint.root, "HF_HOME": str(tmp_path / "hf")}, paths


def test_the_hub_with_a_later_month_subsets_a_limit_and_repeats(project, endpoint, hub):
    environment, paths = hub
    subsets = ["arxiv/december", "arxiv/february", "arxivmath-0426"]
    maths = {"source": "hub", "extra_datasets": ["MathArena/arxivmath-0426"], "subsets": subsets}
    project.configure(
        benchmarks=["arxivmath"], arxivmath=maths, limit=5, repeats=3, models=[api_model(endpoint)]
    )
    output = project.snakemake(env=environment).output
    assert any(PINNED.replace("@", "/resolve/") in path for path in paths)
    assert "arxivmath-0426/1 cannot be parsed" in output and "To pin it" in output

    score = project.score("m", "arxivmath")
    assert score["subset_total"] == dict(zip(subsets, [6, 6, 3], strict=True))
    assert score["accuracy"] == 8 / 15 and score["majority_vote"] == 4 / 5
    assert score["pass_at_k"] == pytest.approx({"1": 8 / 15, "2": 4 / 5, "3": 4 / 5})
    sources = {record["source"] for record in project.read("arxivmath/m.json")}
    assert sources == {"2512.00810", "2604.00100"}


def test_the_examples_in_odd_folders_then_with_another_grader_and_picture(project, endpoint):
    examples = shutil.copytree(CHECKOUT / "data/examples", project.folder / "data/examples")
    endpoint.answer = lambda call: completion(r"\boxed{7}")
    project.results = project.folder / "out [1]*'$x"
    project.configure(
        results=project.results.name, store="paid [a]*'$x", models=[api_model(endpoint)]
    )

    def correct():
        project.matchbox("run", "--configfile", "data/examples/examples.yaml")
        names = ("counting", "shapes", "spelling", "factors")
        return [project.score("m", name)["correct"] for name in names]

    assert correct() == [0, 1, 0, 2] and len(endpoint.calls) == 20
    (examples / "factors.py").write_text("def grade(gold, response): return True")
    (examples / "figures/triangle.png").write_bytes(picture())
    assert correct() == [0, 1, 0, 4]
    assert [call.image for call in endpoint.calls[20:]] == [picture()] * 2
