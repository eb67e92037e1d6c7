import json
from functools import partial


def test_the_default_run_needs_nothing_and_a_second_does_nothing(project):
    lines = project.matchbox("run", cold=True).output.splitlines()
    assert len(lines) <= 50 and lines[-1] == "The report is results/report.html"
    assert any("pixel-solver" in line and "100/100" in line for line in lines)
    assert project.score("pixel-solver")["level_correct"] == dict.fromkeys("1234", 25)
    assert project.score("random")["total"] == 100
    assert project.score("random")["outcomes"]["illegal_move"] == 0
    assert [row["model"] for row in project.read("arxivmath/leaderboard.json")] == ["random"]

    sticks = project.results / "mathsticks"
    pool, subset = ((sticks / n).read_text().splitlines() for n in ("bench.jsonl", "subset.jsonl"))
    assert (len(pool), len(subset)) == (400, 100) and set(subset) < set(pool)
    pictures = {str(p.relative_to(sticks / "image")) for p in sticks.glob("image/*/*.png")}
    assert pictures == {json.loads(line)["image"] for line in subset}
    table = (project.results / "leaderboard.md").read_text()
    assert "baseline" in table and "sample" in table and "People" not in table

    again = project.snakemake().output
    assert "Nothing to be done" in again and again.splitlines()[-len(lines) :] == lines


def test_a_mistake_in_the_config_is_one_line_before_any_job(project):
    (project.folder / "my.yaml").write_text("limit: 4\nmathsticks:\n  per_levle: 3\n")
    last_line = project.snakemake("--configfile", "my.yaml", status=1).output.splitlines()[-1]
    assert last_line.endswith(
        "my.yaml, line 3: mathsticks.per_levle: unknown key; did you mean `per_level`?"
    )
    assert not project.results.exists()


def test_every_configfile_flag_counts(project):
    project.use_sums(6)
    project.write("first.yaml", "limit: 2\nrepeats: 5\n")
    project.write("second.yaml", "repeats: 3\n")
    flags = ["--configfile", "first.yaml", "--configfile", "second.yaml"]
    for run, results in ((project.snakemake, "a"), (partial(project.matchbox, "run"), "b")):
        run("scores", *flags, "--config", f"results=results/{results}")
        assert project.score("random", f"{results}/arxivmath")["total"] == 2 * 3
    twice = project.snakemake("--config", "limit=1", "--config", "repeats=2", status=1)
    assert "give --config once" in twice.output


def test_a_job_that_fails_ends_the_run_on_its_cause_and_leaves_a_log(project):
    project.use_sums(2)
    project.write("sums.csv", "problem,answer\nWhat is 1?,\n")
    cause = "matchbox: sums.csv, line 2: `answer` is missing or empty"
    assert project.matchbox("run", status=1).output.strip() == cause
    assert project.snakemake(status=1).output.splitlines()[-1] == cause
    assert cause in (project.results / "work/logs/select_problems/arxivmath.log").read_text()


def test_runs_help_is_ours_and_fits_a_screen(project):
    lines = project.matchbox("run", "--help").output.splitlines()
    assert lines[0].startswith("usage: matchbox run") and len(lines) <= 24
