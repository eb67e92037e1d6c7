"""What each kind of change reruns, and what it buys."""

import shutil
import sys

import pytest

from matchbox.pipeline.fingerprint import code_files
from project import CHECKOUT, api_model

REPORTING = {"leaderboard", "report", "all"}


def edit(path):
    path.write_text(path.read_text() + "\n# edited\n")


def tables(project):
    files = (path for path in project.results.rglob("*.*") if "work" not in path.parts[-6:-1])
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.fixture
def own_checkout(project, tmp_path):
    project.checkout = tmp_path / "checkout"
    for folder in ("workflow", "profiles", "data"):
        unneeded = shutil.ignore_patterns("responses", "downloads")
        shutil.copytree(CHECKOUT / folder, project.checkout / folder, ignore=unneeded)
    shutil.copy(CHECKOUT / "Snakefile", project.checkout)
    return project.checkout


def test_a_change_to_the_models_reruns_and_buys_only_what_it_must(project, endpoint):
    first = api_model(endpoint, "first", api_key_env="MY_KEY")
    key = {"MY_KEY": "a-key"}
    project.configure(benchmarks=["mathsticks"], mathsticks={"per_level": 2}, models=[first])
    project.snakemake(env=key)
    asked = {call.image for call in endpoint.take_calls()}
    assert len(asked) == 8

    second = api_model(endpoint, "second")
    project.configure(models=[first, second])
    assert project.snakemake().jobs == dict.fromkeys({"evaluate", "score_puzzles", *REPORTING}, 1)
    assert [call.body["model"] for call in endpoint.take_calls()] == ["second"] * 8

    first |= {"concurrency": 3, "requests_per_minute": 6000}
    project.configure(retry={"attempts": 2})
    assert not project.snakemake().jobs

    first |= {"price": {"input": 2, "output": 10}}
    project.configure()
    assert set(project.snakemake().jobs) == {"score_puzzles", *REPORTING}
    assert project.score("first")["cost_usd"] == pytest.approx(8 * (100 * 2 + 50 * 10) / 1e6)
    assert project.score("first")["tokens"]["output_tokens"] == 400

    before = tables(project)
    assert project.snakemake("--forceall").jobs["evaluate"] == 2
    shutil.rmtree(project.results)
    project.snakemake()
    assert tables(project) == before and len(before) > 20
    assert not endpoint.calls

    second |= {"params": {"temperature": 0.5}}
    project.configure()
    project.snakemake()
    assert [call.body["temperature"] for call in endpoint.take_calls()] == [0.5] * 8

    second |= {"params": {"temperature": 1}}
    project.configure()
    shutil.rmtree(project.folder / ".snakemake")
    project.snakemake()
    assert [call.body["temperature"] for call in endpoint.take_calls()] == [1] * 8

    project.configure(mathsticks={"per_level": 3}, models=[first])
    project.snakemake(env=key)
    new = [call.image for call in endpoint.take_calls()]
    assert len(new) == 4 and not asked & set(new)


def test_an_edit_reruns_its_own_stages_and_branch(project, endpoint, own_checkout):
    library = own_checkout / "workflow/matchbox"
    (prompt := project.folder / "prompt.txt").write_text(r"Solve it in \boxed{}.")
    project.configure(limit=4, models=[api_model(endpoint)], mathsticks={"prompt": "prompt.txt"})
    project.snakemake()
    assert len(endpoint.take_calls()) == 8

    edit(library / "benchmarks/mathsticks/replies/board_rule.py")
    assert project.snakemake().jobs == dict.fromkeys({"score_puzzles", *REPORTING}, 1)
    edit(library / "graders/boxed.py")
    jobs = project.snakemake().jobs
    assert jobs["score_problems"] == jobs["leaderboard"] == 1 and "score_puzzles" not in jobs
    assert not endpoint.calls

    prompt.write_text(r"Mend it in \boxed{}.")
    jobs = project.snakemake().jobs
    assert jobs == dict.fromkeys({"puzzle_requests", "evaluate", "score_puzzles", *REPORTING}, 1)
    assert [call.prompt for call in endpoint.calls] == [r"Mend it in \boxed{}."] * 4


@pytest.mark.parametrize("script", sorted(p.name for p in CHECKOUT.glob("workflow/scripts/*.py")))
def test_a_stages_hash_covers_all_that_it_imports(project, script):
    path = CHECKOUT / "workflow/scripts" / script
    program = (
        f"import runpy, sys; runpy.run_path({str(path)!r}); "
        "[print(m.__file__) for n, m in sys.modules.items() if n.startswith('matchbox.')]"
    )
    imported = project.execute(sys.executable, "-c", program).output.splitlines()
    modules = {file for file in imported if not file.endswith("__init__.py")}
    assert modules and modules <= set(map(str, code_files(path)))


def test_a_stages_hash_covers_the_files_that_its_code_reads():
    stages = {
        name: CHECKOUT / f"workflow/scripts/{name}.py" for name in ("score_problems", "report")
    }
    assert ".lark" in {path.suffix for path in code_files(stages["score_problems"])}
    assert {".css", ".js"} <= {path.suffix for path in code_files(stages["report"])}
