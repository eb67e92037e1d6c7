"""What a config asks for: its tasks, and the rows of each. Mistakes surface before any job."""

import asyncio
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from matchbox.benchmarks import registry
from matchbox.benchmarks.interface import Benchmark
from matchbox.config.model import Model
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, read_json
from matchbox.core.task import Prompt, Task
from matchbox.graders.overrides import read_overrides
from matchbox.models.conversation import Conversation
from matchbox.models.credentials import read_credentials
from matchbox.models.errors import Failure
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import identity
from matchbox.pipeline.configuration import available_benchmarks
from matchbox.pipeline.conversation_job import ConversationJob
from matchbox.pipeline.entries import Entry, entries_of, model_info_of
from matchbox.pipeline.run_state import Job
from matchbox.pipeline.scoring_job import ScoringJob


class Plan:
    """Also knows each job's files, by the paths that workflow/rules/ declares."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.work = config.results / "work"
        self.models = {model.name: model for model in config.models}
        self.benchmarks: dict[str, Benchmark] = {}
        self.entries: dict[tuple[str, str], Entry] = {}  # by benchmark and name
        self.prompts: dict[tuple[str, str], Prompt] = {}  # by task and variant
        self.tasks: dict[str, Task] = {}
        self.rows: dict[str, list[str]] = {}  # by task
        self.overrides = read_overrides(config.overrides)
        for package, info in available_benchmarks(config):
            if info.name in config.benchmarks if config.benchmarks else info.by_default:
                self._add(registry.planning(package).plan(info.name, config))
        if not self.tasks:
            raise MatchboxError("nothing to run: no entry of `models` takes part in `benchmarks`")

    def of_package(self, package: str) -> dict[str, Benchmark]:
        return {name: b for name, b in self.benchmarks.items() if self.package(name) == package}

    def package(self, benchmark: str) -> str:
        return self.benchmarks[benchmark].planned_tasks[0].task.package

    def repeats(self, benchmark: str) -> int:
        return self.benchmarks[benchmark].repeats or self.config.repeats

    def requests(self, task: str, variant: str) -> Path:
        return self.work / task / "requests" / f"{variant}.jsonl"

    def setup(self, task: str, variant: str) -> Path:
        return self.requests(task, variant).with_suffix(".json")

    def requests_of(self, model: Model) -> dict[str, Path]:
        """By task."""
        entries = (entry for (_, name), entry in self.entries.items() if name == model.name)
        return {task: self.requests(task, v) for e in entries for task, v in e.variants.items()}

    def replies(self, benchmark: str, name: str) -> list[Path]:
        model = self.models.get(name)
        if model is None:
            return []
        if model.baseline:
            return [self.work / benchmark / "baselines" / f"{name}.jsonl"]
        return [
            self.work / benchmark / "replies" / name / f"{n}.jsonl" for n in range(model.shards)
        ]

    def row_files(self, task: str, suffix: str) -> list[Path]:
        return [self.config.results / task / f"{name}{suffix}" for name in self.rows[task]]

    def evaluate_jobs(self) -> list[Job]:
        models = ((self.models.get(name), benchmark) for benchmark, name in self.entries)
        return [
            (model.name, benchmark, shard)
            for model, benchmark in models
            if model and not model.baseline
            for shard in range(model.shards)
        ]

    def model_resources(self, places: int) -> dict[Job, str]:
        """The Snakemake resource that each evaluate job holds, if it must share one.

        One model's live jobs share its `concurrency`, so they run one after another. Snakemake
        holds back the job that would only wait, and gives its place to another model. It works
        out every resource for every job, so there are no more of them than jobs can run at once.
        """
        jobs: dict[tuple[str, int], list[Job]] = {}
        for name, benchmark, shard in self.evaluate_jobs():
            model = self.models[name]
            if not (model.batch or model.frozen):
                jobs.setdefault((identity(model.asked), shard), []).append((name, benchmark, shard))
        groups = enumerate(group for group in jobs.values() if len(group) > 1)
        return {job: f"model_{number % places}" for number, group in groups for job in group}

    def conversation_job(
        self, model: Model, tasks: Iterable[str], pictures: Path
    ) -> ConversationJob:
        config = self.config
        return ConversationJob(
            [self.tasks[task] for task in tasks] if model.has_follow_ups else [],
            pictures,
            config.sandbox.model_dump() if model.tools else {},
            [config.store, self.work] if model.tools else [],
        )

    def conversation(self, model: Model) -> Conversation:
        """For a command that asks or replays outside the workflow, and so writes no results."""
        job = self.conversation_job(model, self.requests_of(model), Path(self._scratch.name))
        return job.conversation(model)

    def check_sandbox(self, names: Iterable[str]) -> None:
        """Raises if one of these rows has yet to use its tool, and the sandbox does not work.

        A row that has used it may need only the store, which its own job finds out.
        """
        for model in (self.models[name] for name in dict.fromkeys(names)):
            if model.tools and not (model.frozen or isinstance(read_credentials(model), Failure)):
                store = Store(self.config.store, model)
                has_begun = any(entry.was_offered_tools() for _, entry in store.answers())
                if not (has_begun or store.ledger.in_batch):
                    asyncio.run(self.conversation(model).check())
                    return

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="matchbox-")

    def scoring_job(self, task_name: str, name: str) -> ScoringJob:
        task = self.tasks[task_name]
        entry = self.entries[task.benchmark, name]
        judgements = self._judgements(task, name)
        return ScoringJob(
            entry.model_info,
            task,
            self.setup(task.name, entry.variants[task.name]),
            self.replies(task.benchmark, name),
            self.repeats(task.benchmark),
            entry.imported,
            self.config.overrides,
            judgements,
            self._judge if judgements else None,
        )

    @cached_property
    def _judge(self) -> Json | None:
        """What results say of the judge."""
        if not (judge := self.config.judge):
            return None
        info = model_info_of(judge, self.config)
        shown = ("name", "model", "endpoint", "api", "params", "system")
        return {key: getattr(info, key) for key in shown} | {"when": judge.when}

    def judgements(self) -> list[Path]:
        rows = ((task, name) for task in self.tasks.values() for name in self.rows[task.name])
        return [path for row in rows if (path := self._judgements(*row))]

    def costs(self) -> list[Path]:
        """For each row, the file that has the cost of each of its answers."""
        return [
            self.work / task / "costs" / f"{name}.json"
            for task, names in self.rows.items()
            for name in names
        ]

    def scores(self) -> list[Json]:
        return [
            read_json(path) for task in self.tasks for path in self.row_files(task, ".score.json")
        ]

    def files(self) -> list[Path]:
        """All that the rules up to each task's leaderboard make."""
        made = ((*b.prepared, *b.pictures, *b.appendices) for b in self.benchmarks.values())
        files = [path for own in made for path in own]
        for (benchmark, name), entry in self.entries.items():
            files += self.replies(benchmark, name)
            for asked in entry.variants.items():
                files += [self.requests(*asked), self.setup(*asked)]
        for task in self.tasks:
            files += [*self.row_files(task, ".json"), *self.row_files(task, ".score.json")]
            files += [self.config.results / task / f"leaderboard.{kind}" for kind in ("json", "md")]
        return list(dict.fromkeys([*files, *self.judgements(), *self.costs()]))

    def users_files(self) -> Iterator[Path]:
        for benchmark in self.benchmarks.values():
            yield from (*benchmark.sources, *benchmark.example_sources)
            yield from (file for found in benchmark.imports for file in found.files)

    def columns(self) -> dict[str, str]:
        """The benchmarks' own columns of items.csv, each with the name of its type."""
        fixed = (registry.planning(package).COLUMNS for package in registry.PACKAGES)
        columns = {name: kind.__name__ for found in fixed for name, kind in found.items()}
        slices = (name for task in self.tasks.values() for name in (task.grouping, *task.slices))
        return columns | {name: "str" for name in slices if name not in columns}

    def _judgements(self, task: Task, name: str) -> Path | None:
        is_baseline = self.entries[task.benchmark, name].model_info.kind == "baseline"
        if self.config.judge and task.judged and not is_baseline:
            return self.work / task.name / "judgements" / f"{name}.json"
        return None

    def _add(self, benchmark: Benchmark) -> None:
        entries = entries_of(benchmark, self.config)
        for task in (planned.task for planned in benchmark.planned_tasks):
            if names := [entry.model_info.name for entry in entries if task.name in entry.prompts]:
                self.benchmarks[benchmark.name] = benchmark
                self.tasks[task.name], self.rows[task.name] = task, names
        for entry in entries:
            self.entries[benchmark.name, entry.model_info.name] = entry
            self.prompts |= {asked: entry.prompts[asked[0]] for asked in entry.variants.items()}
