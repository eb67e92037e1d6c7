"""Whatever was edited or deleted, a rerun leaves what a run from nothing would."""

import json
import os
import random
import shutil

from endpoint import completion, error
from matchbox.pipeline.staleness import JobResult, Receipts, clock_ns, write_receipt
from project import BASELINES, Project, api_model

LONG_AGO = (10**9, 10**9)


def sums(offset, count=4):
    return "problem,answer\n" + "".join(f"What is {n} + 0?,{n + offset}\n" for n in range(count))


def theirs(offset):
    answers = ({"id": f"sums/{n + 1}", "response": rf"\boxed{{{n + offset}}}"} for n in range(4))
    return "".join(json.dumps(answer) + "\n" for answer in answers)


def backdate(project, name, text):
    """As `mv corrected.csv sums.csv` does: other content, of the same size, and older."""
    os.utime(project.write(name, text), LONG_AGO)


def sum_of(call):
    return completion(rf"\boxed{{{call.prompt.split()[3]}}}" if "What is" in call.prompt else "No.")


def test_an_older_file_with_other_golds_or_other_answers_is_scored_again(project, endpoint):
    endpoint.answer = sum_of
    project.use_sums(4)
    project.write("theirs.jsonl", theirs(0))
    maths = {"source": "sums.csv", "import_results": ["theirs.jsonl"]}
    project.configure(models=[api_model(endpoint)], arxivmath=maths)

    def scores():
        project.snakemake("scores")
        return [project.score(name, "arxivmath")["correct"] for name in ("m", "theirs")]

    assert scores() == [4, 4]
    backdate(project, "sums.csv", sums(1))
    assert scores() == [0, 0]
    backdate(project, "theirs.jsonl", theirs(1))
    assert scores() == [0, 4] and len(endpoint.calls) == 4


def test_without_the_work_folder_unanswered_items_are_still_retried(project, endpoint):
    endpoint.answer = lambda call: error(400, "no") if "is 1 " in call.prompt else sum_of(call)
    project.use_sums(3)
    project.configure(models=[api_model(endpoint)])
    project.snakemake("scores", status=3)
    shutil.rmtree(project.results / "work")
    endpoint.take_calls()
    assert "m: 1 unanswered" in project.snakemake("scores", status=3).output
    # The refusal names no cause, so the item is also tried without a stream.
    assert [("is 1 " in c.prompt, "stream" in c.body) for c in endpoint.calls] == [
        (True, True),
        (True, False),
    ]


def test_answers_that_a_merge_brings_in_are_scored_and_named(project, endpoint, tmp_path):
    colleague = Project(tmp_path / "colleague")
    for study, answer in ((colleague, sum_of), (project, lambda call: completion("No."))):
        endpoint.answer = answer
        study.use_sums(5)
        study.configure(models=[api_model(endpoint)])
        study.snakemake("scores")
    assert project.score("m", "arxivmath")["correct"] == 0
    shutil.copytree(colleague.folder / "data", project.folder / "data", dirs_exist_ok=True)
    assert "replaced 5 answers" in project.snakemake("scores").output
    assert project.score("m", "arxivmath")["correct"] == 5 and len(endpoint.calls) == 10
    assert not project.snakemake("scores").jobs


def test_a_reviewer_with_the_store_and_the_config_and_no_variable_rebuilds_every_table(
    project, endpoint, tmp_path, monkeypatch
):
    endpoint.answer = sum_of
    project.use_sums(3)
    in_variable = {"name": "a", "base_url": "${LAB}/v1", "api_key_env": "LAB_KEY", "shards": 2}
    by_default = {"name": "b", "sweep": {"params.seed": [1, 2]}}
    maths = {"source": "sums.csv", "repeats": 2}
    project.configure(models=[in_variable, by_default], arxivmath=maths)
    variables = {"LAB": endpoint.root, "LAB_KEY": "one", "BASE_URL": endpoint.url, "API_KEY": "two"}
    project.snakemake(env=variables, cold=True)
    assert project.score("b-2", "arxivmath")["correct"] == 6 and len(endpoint.take_calls()) == 18

    reviewer = Project(tmp_path / "reviewer")
    reviewer.configure(**project.config)
    shutil.copy(project.folder / "sums.csv", reviewer.folder)
    shutil.copytree(project.folder / "data", reviewer.folder / "data")
    monkeypatch.delenv("BASE_URL")
    reviewer.snakemake(env={"https_proxy": endpoint.root})  # so that no call could leave
    ours, theirs = project.shown_files(), reviewer.shown_files()
    assert [name for name in ours if ours[name] != theirs.get(name)] == [] and not endpoint.calls


def test_deleted_files_come_back_and_a_removed_models_files_are_moved_aside(project):
    project.configure(benchmarks=["mathsticks"], limit=4)
    project.snakemake()
    before, visual = project.shown_files(), project.results / "mathsticks/visual"
    next(project.results.glob("mathsticks/image/*/*.png")).unlink()
    (visual / "random.score.json").unlink()
    project.snakemake()
    assert project.shown_files() == before

    mine = {"notes.json": b"[]", "kept.score.json": (visual / "random.score.json").read_bytes()}
    for name, content in mine.items():
        (visual / name).write_bytes(content)
    shutil.copytree(project.results, project.folder / "copy")
    project.snakemake("scores", "--config", "results=copy")
    project.configure(models=BASELINES[:1])
    assert "moved 2 outdated files" in project.snakemake().output
    assert not list(visual.glob("random*"))
    assert len(list(project.results.glob("outdated/mathsticks/visual/random.*"))) == 2
    assert {name: (visual / name).read_bytes() for name in mine} == mine


def test_after_random_edits_a_rerun_equals_a_run_from_nothing(project, endpoint, tmp_path):
    chance = random.Random(10)
    endpoint.answer = sum_of
    project.use_sums(4)
    project.write("theirs.jsonl", theirs(0))
    maths = {"source": "sums.csv", "import_results": ["theirs.jsonl"]}
    models = [api_model(endpoint, "a"), api_model(endpoint, "b"), BASELINES[1]]
    project.configure(store=str(tmp_path / "store"), models=models, arxivmath=maths)

    def any_file():
        return chance.choice(sorted(path for path in project.results.rglob("*") if path.is_file()))

    edits = [
        lambda: backdate(project, "sums.csv", sums(chance.randrange(3), chance.randrange(4, 7))),
        lambda: backdate(project, "theirs.jsonl", theirs(chance.randrange(3))),
        lambda: project.configure(repeats=chance.randrange(1, 4)),
        lambda: project.configure(limit=chance.choice([None, 2, 3])),
        lambda: project.configure(models=chance.sample(models, 2)),
        lambda: models[0].update(price={"input": chance.random(), "output": 1}),
        lambda: any_file().unlink(),
        lambda: any_file().write_text("[]"),
        lambda: os.utime(any_file(), LONG_AGO),
        lambda: os.utime(any_file(), (2 * 10**9,) * 2),
        lambda: shutil.rmtree(project.results / "work/receipts", ignore_errors=True),
        lambda: shutil.rmtree(project.folder / ".snakemake", ignore_errors=True),
    ]
    chance.shuffle(edits)
    project.snakemake(cold=True)
    for turn in range(3):
        for edit in edits[turn::3]:
            edit()
        project.configure()
        project.snakemake()
        fresh = Project(tmp_path / f"fresh-{turn}")
        fresh.configure(**project.config)
        for name in ("sums.csv", "theirs.jsonl"):
            shutil.copy(project.folder / name, fresh.folder)
        fresh.snakemake()
        assert project.shown_files() == fresh.shown_files()


def test_a_receipt_holds_while_content_does_and_clears_only_what_it_wrote(tmp_path):
    receipt, read, kept, edited, dropped = (tmp_path / name for name in "abcde")
    for path in (read, kept, edited, dropped):
        path.write_text("one")

    def token():
        return Receipts(tmp_path, bool, may_write=True).token(receipt)

    write_receipt(
        receipt,
        first := token(),
        JobResult(),
        JobResult([read], [kept, edited, dropped]),
        clock_ns(receipt),
    )
    os.utime(read, LONG_AGO)
    assert token() == first
    edited.write_text("mine")
    second = token()
    assert second != first
    write_receipt(
        receipt, second, JobResult(), JobResult([read], [kept], complete=False), clock_ns(receipt)
    )
    assert (kept.exists(), edited.exists(), dropped.exists()) == (True, True, False)
    assert token() != second
