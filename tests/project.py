"""A working directory in which a test runs matchbox as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

from warm_start import warm_variables

CHECKOUT = Path(__file__).parents[1]
BASELINES = [{"name": name, "baseline": name} for name in ("pixel-solver", "random")]


@dataclass
class Run:
    status: int
    output: str

    @property
    def jobs(self):
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)", self.output))

    def ended_with(self, status):
        """One status, or a tuple of those that are allowed."""
        assert self.status in (status if isinstance(status, tuple) else [status]), self.output
        assert "Traceback" not in self.output, self.output
        return self


def api_model(endpoint, name="m", **settings):
    return {"name": name, "base_url": endpoint.url, "api_key_env": None, **settings}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.checkout = CHECKOUT
        self.has_own_code = False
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
        return Run(process.returncode, output).ended_with(status)

    @property
    def snakemake_command(self):
        return [sys.executable, "-m", "snakemake", "-s", self.checkout / "Snakefile", "--cores=8"]

    def snakemake(self, *arguments, **options):
        return self._run(*self.snakemake_command, *arguments, **options)

    def matchbox(self, *arguments, **options):
        return self._run(sys.executable, "-m", "matchbox", *arguments, **options)

    def _run(self, *command, status=0, env=None, cold=False):
        """Warm runs share one hash seed, so a test that compares two runs makes one `cold`."""
        warm = {} if cold or self.has_own_code else warm_variables()
        return self.execute(*command, status=status, env=warm | (env or {}))

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def use_sums(self, count):
        """Make the run one small set of problems: "What is n + 0?"."""
        rows = "".join(f"What is {n} + 0?,{n}\n" for n in range(count))
        self.write("sums.csv", f"problem,answer\n{rows}")
        self.configure(benchmarks=["arxivmath"], arxivmath={"source": "sums.csv"})

    def use_own_checkout(self):
        """A copy of the code, to edit. Returns its library."""
        self.checkout, self.has_own_code = self.folder.parent / "checkout", True
        for folder in ("workflow", "profiles", "data", "envs"):
            unneeded = shutil.ignore_patterns("responses", "downloads")
            shutil.copytree(CHECKOUT / folder, self.checkout / folder, ignore=unneeded)
        shutil.copy(CHECKOUT / "Snakefile", self.checkout)
        return self.checkout / "workflow/matchbox"

    def shown_files(self):
        """The results that users read, by name."""
        files = {path.relative_to(self.results): path for path in self.results.rglob("*")}
        return {
            str(name): path.read_bytes()
            for name, path in files.items()
            if path.is_file() and name.parts[0] not in ("work", "outdated")
        }

    def read(self, name):
        return json.loads((self.results / name).read_text())

    def score(self, name, task="mathsticks/visual"):
        return self.read(f"{task}/{name}.score.json")

    def files_holding(self, text):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]
