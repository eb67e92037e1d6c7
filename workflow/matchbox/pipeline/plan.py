"""What a config asks for: its tasks, and the rows of each. Mistakes surface before any job."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.interface import Asking, Benchmark, Import
from matchbox.config.model import Model, is_reserved
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, digest, plain, read_json, typed
from matchbox.core.task import Prompt, Task
from matchbox.graders.overrides import read_overrides
from matchbox.models.store.sameness import identity
from matchbox.pipeline.checkpoints import settle_weights
from matchbox.pipeline.configuration import offers
from matchbox.pipeline.scoring_job import ScoringJob
from matchbox.scoring.provenance import Entrant

STANDARD = "standard"


@dataclass(frozen=True)
class Entry:
    """One name's part in one benchmark, which is one job's worth of work."""

    entrant: Entrant
    variants: dict[str, str]  # by task: which of its prompts was sent
    imported: Import | None = None


class Plan:
    def __init__(self, config: Config) -> None:
        config, self.warnings = settle_weights(config)
        self.config = config
        self.work = config.results / "work"
        self.models = {model.name: model for model in config.models}
        self.benchmarks: dict[str, Benchmark] = {}
        self.entries: dict[tuple[str, str], Entry] = {}  # by benchmark and name
        self.prompts: dict[tuple[str, str], Prompt] = {}  # by task and variant
        self.tasks: dict[str, Task] = {}
        self.rows: dict[str, list[str]] = {}  # by task
        self.overrides = read_overrides(config.overrides)
        for package, offer in offers(config):
            if offer.name in config.benchmarks if config.benchmarks else offer.by_default:
                self._add(registry.planning(package).plan(offer.name, config))
        if not self.tasks:
            raise MatchboxError("nothing to run: no entry of `models` takes part in `benchmarks`")
        self.warnings += self._shared_answers()

    def of_package(self, package: str) -> dict[str, Benchmark]:
        names = [task.benchmark for task in self.tasks.values() if task.package == package]
        return {name: self.benchmarks[name] for name in names}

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

    def scoring_job(self, benchmark: str, name: str) -> ScoringJob:
        entry = self.entries[benchmark, name]
        tasks = [self.tasks[task] for task in entry.variants]
        judged = entry.entrant.kind != "baseline" and any(task.judged for task in tasks)
        judge = self.config.judge if judged else None
        return ScoringJob(
            entry.entrant,
            tasks,
            [self.setup(*asked) for asked in entry.variants.items()],
            self.replies(benchmark, name),
            self.config.repeats,
            entry.imported,
            self.config.overrides,
            self.work / benchmark / "rulings" / f"{name}.json" if judge else None,
            {"name": judge.name, "model": judge.asked["model"], "when": judge.when}
            if judge
            else None,
        )

    def rulings(self) -> list[Path]:
        return [path for key in self.entries if (path := self.scoring_job(*key).rulings)]

    def scores(self) -> list[Json]:
        return [
            read_json(path) for task in self.tasks for path in self.row_files(task, ".score.json")
        ]

    def files(self) -> list[Path]:
        """All that the rules up to each task's leaderboard make."""
        files = [path for b in self.benchmarks.values() for path in (*b.prepared, *b.appendices)]
        for (benchmark, name), entry in self.entries.items():
            files += self.replies(benchmark, name)
            for asked in entry.variants.items():
                files += [self.requests(*asked), self.setup(*asked)]
        for task in self.tasks:
            files += [*self.row_files(task, ".json"), *self.row_files(task, ".score.json")]
            files += [self.config.results / task / f"leaderboard.{kind}" for kind in ("json", "md")]
        return list(dict.fromkeys([*files, *self.rulings()]))

    def users_files(self) -> Iterator[Path]:
        for benchmark in self.benchmarks.values():
            yield from (*benchmark.sources, *(found.path for found in benchmark.imports))

    def columns(self) -> dict[str, str]:
        """The benchmarks' own columns of items.csv, each with the name of its type."""
        fixed = (registry.planning(package).COLUMNS for package in registry.PACKAGES)
        columns = {name: kind.__name__ for found in fixed for name, kind in found.items()}
        slices = (name for task in self.tasks.values() for name in (task.grouping, *task.slices))
        return columns | {name: "str" for name in slices if name not in columns}

    def _shared_answers(self) -> Iterator[str]:
        askers: dict[tuple[str, str, str], str] = {}
        pairs: dict[tuple[str, str], None] = {}
        for model in self.config.models:
            entries = (e for (_, name), e in self.entries.items() if name == model.name)
            for asked in (pair for entry in entries for pair in entry.variants.items()):
                same = identity(model.asked), asked[0], self.prompts[asked].template
                if (
                    not model.baseline
                    and (first := askers.setdefault(same, model.name)) != model.name
                ):
                    pairs[first, model.name] = None
        for first, second in pairs:
            yield (
                f"{first} and {second} send the same requests, so they share their answers and "
                "their score. If they are different weights, give each a `revision`"
            )

    def _add(self, benchmark: Benchmark) -> None:
        entries = [*self._models_in(benchmark), *self._imports_in(benchmark)]
        for asking in benchmark.askings:
            task = asking.task
            if names := [entry.entrant.name for entry in entries if task.name in entry.variants]:
                self.benchmarks[benchmark.name] = benchmark
                self.tasks[task.name], self.rows[task.name] = task, names
                self.prompts[task.name, STANDARD] = asking.prompt
        self.entries |= {(benchmark.name, entry.entrant.name): entry for entry in entries}

    def _models_in(self, benchmark: Benchmark) -> Iterator[Entry]:
        for model in self.config.models:
            askings = (asking for asking in benchmark.askings if _takes_part(model, asking))
            if variants := {asking.task.name: self._variant(model, asking) for asking in askings}:
                yield Entry(entrant_of(model), variants)

    def _variant(self, model: Model, asking: Asking) -> str:
        task = asking.task
        own = model.prompts.get(task.name) or model.prompts.get(task.benchmark)
        if own is None:
            return STANDARD
        prompt = registry.planning(task.package).read_prompt(task, Path(own).expanduser())
        variant = digest(plain(prompt))[:16]
        self.prompts[task.name, variant] = prompt
        return variant

    def _imports_in(self, benchmark: Benchmark) -> Iterator[Entry]:
        taken = {name.lower(): "an entry of `models`" for name in self.models}
        for found in benchmark.imports:
            name, path = found.name, found.path
            if is_reserved(name) or not name.isprintable() or set(name) & set("{}/"):
                raise MatchboxError(f"{path}: {name!r} cannot be a row's name; rename the file")
            if name.lower() in taken:
                raise MatchboxError(
                    f"duplicate name {name!r}: both {path} and {taken[name.lower()]} have it; "
                    "give one of them another name"
                )
            if path.resolve() == (self.config.results / found.task / f"{name}.json").resolve():
                raise MatchboxError(f"{path}: its own results would replace it; import a copy")
            taken[name.lower()] = str(path)
            origin = found.setup or path.name
            entrant = Entrant(name, "imported", found.provider, imported_from=origin)
            yield Entry(entrant, {found.task: STANDARD}, found)


def _takes_part(model: Model, asking: Asking) -> bool:
    task = asking.task
    return (
        not asking.imports_only
        and (model.benchmarks is None or task.benchmark in model.benchmarks)
        and (model.regimes is None or not task.regime or task.regime in model.regimes)
        and (model.baseline is None or model.baseline in asking.baselines)
    )


def entrant_of(model: Model) -> Entrant:
    shown = model.model_dump(
        mode="json", include={"name", "provider", "price", "series", "released"}
    )
    if model.baseline:
        return typed(Entrant, shown | {"kind": "baseline", "model": model.baseline})
    return typed(Entrant, shown | {"kind": "model"} | model.asked)
