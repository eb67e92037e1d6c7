"""An edit to a user's grader, or to what it reads, scores again."""

import json
import sys

from endpoint import completion
from project import api_model

GRADER = """
import os, sqlite3, subprocess
from pathlib import Path

import pyarrow.csv

import rules

def grade(gold, response):
    for name in ("words", "not-there"):
        try:
            open(os.path.join("data", name + ".txt")).close()
        except OSError:
            pass
    pyarrow.csv.read_csv("data/table.csv")
    subprocess.run(["cat", "data/checked" + ".txt"], capture_output=True)
    Path("optional.json").exists()
    list(Path("data/more").glob("*"))
    with open("grader.log", "a") as log:
        log.write(response)
    return True
"""
WATCH = """
import json, sys
from pathlib import Path
from matchbox.core.task import Task
from matchbox.pipeline.own_grader import GraderFiles

files = GraderFiles(Task("t", "", "", "", "", "", options={"grader": "mine:grade"}))
sys.path.append(str(Path("lib/site-packages").absolute()))
import mine
mine.grade("1", "1")
Path("config/config.yaml").read_text()
print(json.dumps([sorted({str(p.relative_to(Path.cwd())) for p in found})
                  for found in (files.read(), files.listed())]))
"""


def test_its_modules_and_data_are_found_and_nothing_else(project):
    data = ["data/checked.txt", "data/table.csv", "data/words.txt"]
    for name in (*data, "data/more/a", "data/unread.txt", "lib/site-packages/rules.py"):
        project.write(name, "#\n1\n")
    project.write("lib/site-packages/mine.py", GRADER)
    read, listed = json.loads(project.execute(sys.executable, "-c", WATCH).output)
    modules = ["lib/site-packages/mine.py", "lib/site-packages/rules.py"]
    found = [name for name in read if (project.folder / name).exists()]
    assert found == sorted([*data, *modules]) and listed == ["data/more"]
    assert {"data/not-there.txt", "optional.json"} <= set(read)


def test_an_edit_to_it_or_to_its_data_changes_the_score_and_buys_nothing(project, endpoint):
    endpoint.answer = lambda call: completion("yes")
    project.use_sums(2)
    project.write("accepted/a.txt", "no")
    source = "from pathlib import Path\ndef grade(gold, response):\n    return %s response in "
    source += "[path.read_text() for path in Path('accepted').iterdir()]"
    project.write("my-packages/mine.py", source % "")
    sets = {"sums": {"source": "sums.csv", "grader": "mine:grade"}}
    project.configure(benchmarks=["sums"], datasets=sets, models=[api_model(endpoint)])

    def correct():
        path = {"PYTHONPATH": str(project.folder / "my-packages")}
        project.snakemake("scores", env=path, cold=True)
        return project.score("m", "sums")["correct"]

    assert correct() == 0
    project.write("accepted/a.txt", "yes")
    assert correct() == 2
    project.write("my-packages/mine.py", source % "not")
    assert correct() == 0 and len(endpoint.calls) == 2
