"""A working directory in which a test runs matchbox as a user would."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).parents[1]
BASELINES = [{"name": name, "baseline": name} for name in ("pixel-solver", "random")]


@dataclass
class Run:
    status: int
    output: str

    @property
    def jobs(self):
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.output))


def api_model(endpoint, name="m", **settings):
    return {"name": name, "base_url": endpoint.url, "api_key_env": None, **settings}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.checkout = CHECKOUT
        self.timeout_s = 300
        self.config = {"retry": {"backoff_s": 0.01}}
        (folder / "config").mkdir(parents=True)
        # Its own config, as the checkout's may name models that cost money.
        self.configure(models=BASELINES)

    def configure(self, **settings):
        self.config |= settings
        (self.folder / "config/config.yaml").write_text(yaml.safe_dump(self.config))

    def start(self, *command, env=None, **options):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def execute(self, *command, status=0, env=None):
        process = self.start(*command, env=env)
        output, _ = process.communicate(timeout=self.timeout_s)
        assert process.returncode == status, output
        assert "Traceback" not in output, output
        return Run(process.returncode, output)

    @property
    def snakemake_command(self):
        return [sys.executable, "-m", "snakemake", "-s", self.checkout / "Snakefile", "--cores=8"]

    def snakemake(self, *arguments, **options):
        return self.execute(*self.snakemake_command, *arguments, **options)

    def matchbox(self, *arguments, **options):
        return self.execute(sys.executable, "-m", "matchbox", *arguments, **options)

    def read(self, name):
        return json.loads((self.results / name).read_text())

    def score(self, name, task="mathsticks/visual"):
        return self.read(f"{task}/{name}.score.json")

    def files_holding(self, text):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]
