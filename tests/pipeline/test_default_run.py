import json


def test_the_default_run_needs_nothing_and_a_second_does_nothing(project):
    project.snakemake()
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

    assert "Nothing to be done" in project.snakemake().output


def test_a_mistake_in_the_config_is_one_line_before_any_job(project):
    (project.folder / "my.yaml").write_text("limit: 4\nmathsticks:\n  per_levle: 3\n")
    last_line = project.snakemake("--configfile", "my.yaml", status=1).output.splitlines()[-1]
    assert last_line.endswith(
        "my.yaml, line 3: mathsticks.per_levle: unknown key; did you mean `per_level`?"
    )
    assert not project.results.exists()
