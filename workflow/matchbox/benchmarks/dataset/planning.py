"""From the settings of a data set to its task."""

from pathlib import Path

from matchbox.benchmarks.dataset.problems import PROMPT
from matchbox.benchmarks.dataset.settings import ArxivMath
from matchbox.benchmarks.dataset.sources import local_files
from matchbox.benchmarks.interface import Asking, Benchmark, Offer
from matchbox.config.schema import Config
from matchbox.core.task import Prompt, Task
from matchbox.core.user_files import read_text

SECTIONS = {"arxivmath": (ArxivMath, ArxivMath)}
COLUMNS = {"subset": str}

_BASELINES = ("random",)


def offers(config: Config) -> list[Offer]:
    return [Offer("arxivmath", baselines=_BASELINES)]


def plan(name: str, config: Config) -> Benchmark:
    settings = config.section("arxivmath", ArxivMath)
    problems = config.results / name / "problems.jsonl"
    title = "Sample maths problems" if settings.source == "sample" else "ArXiv-Math"
    slices = {"subset": "Accuracy by subset"}
    source = Path(settings.source).name
    task = Task(
        name, "dataset", title, source, "equivalence", "subset", slices, {"problems": problems}
    )
    files = [] if settings.source == "hub" else local_files(settings.source)
    return Benchmark(
        name,
        [Asking(task, Prompt("standard", PROMPT), _BASELINES)],
        prepared=[problems],
        sources=[path for path, _ in files],
        stages={**dict(settings), "limit": config.limit},
    )


def read_prompt(task: Task, path: Path) -> Prompt:
    return Prompt(path.name, read_text(path, 20_000).replace("{problem}", "{question}"))
