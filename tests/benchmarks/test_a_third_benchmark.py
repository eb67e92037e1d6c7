import shutil
from pathlib import Path

from endpoint import completion
from page_data import page_text
from project import api_model


def test_one_folder_and_one_registration_reach_the_leaderboard_and_the_report(project, endpoint):
    benchmarks = project.use_own_checkout() / "benchmarks"
    shutil.copytree(Path(__file__).with_name("dial"), benchmarks / "dial")
    registry = benchmarks / "registry.py"
    registry.write_text(registry.read_text().replace('"dataset"]', '"dataset", "dial"]'))

    endpoint.answer = lambda call: completion(str(int(call.prompt.split()[4][:-1]) + 1))
    models = [api_model(endpoint), {"name": "noon", "baseline": "noon"}]
    project.configure(benchmarks=["dial"], dial={"hours": 12}, models=models)
    assert "Clock faces" in project.snakemake().output
    rows = project.read("dial/leaderboard.json")
    assert [(row["model"], row["correct"]) for row in rows] == [("m", 11), ("noon", 1)]
    assert rows[0]["half_correct"] == {"left": 5, "right": 6}
    table, page = (project.results / "leaderboard.md").read_text(), page_text(project.results)
    assert "Clock faces" in table and "12 hours on a dial" in table
    assert "rotate(90)" in page and "The hour hand" in page and "13 strokes" in page
    assert "ArXiv" not in table + page and "MathSticks" not in table + page
