"""Who takes part in a benchmark, and with which prompt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.interface import Asking, Benchmark, Import
from matchbox.config.model import Model, is_reserved
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, plain, typed
from matchbox.core.task import Prompt
from matchbox.scoring.provenance import Entrant


@dataclass(frozen=True)
class Entry:
    """One name's part in one benchmark, which is one job's worth of work."""

    entrant: Entrant
    prompts: dict[str, Prompt]  # by task
    imported: Import | None = None

    @cached_property
    def variants(self) -> dict[str, str]:
        """By task. Entries with the same prompt share a file of requests."""
        return {task: digest(plain(prompt))[:16] for task, prompt in self.prompts.items()}


def entries_of(benchmark: Benchmark, config: Config) -> Iterator[Entry]:
    for model in config.models:
        askings = (asking for asking in benchmark.askings if _takes_part(model, asking))
        if prompts := {asking.task.name: _prompt(model, asking) for asking in askings}:
            yield Entry(entrant_of(model), prompts)
    yield from _imports(benchmark, config)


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


def _prompt(model: Model, asking: Asking) -> Prompt:
    task = asking.task
    if own := model.prompts.get(task.name) or model.prompts.get(task.benchmark):
        return registry.planning(task.package).read_prompt(task, Path(own).expanduser())
    return asking.prompt


def _imports(benchmark: Benchmark, config: Config) -> Iterator[Entry]:
    prompts = {asking.task.name: asking.prompt for asking in benchmark.askings}
    taken = {model.name.lower(): "an entry of `models`" for model in config.models}
    for found in benchmark.imports:
        name, path = found.name, found.path
        if is_reserved(name) or not name.isprintable() or set(name) & set("{}/"):
            raise MatchboxError(f"{path}: {name!r} cannot be a row's name; rename the file")
        if name.lower() in taken:
            raise MatchboxError(
                f"duplicate name {name!r}: both {path} and {taken[name.lower()]} have it; "
                "give one of them another name"
            )
        if path.resolve() == (config.results / found.task / f"{name}.json").resolve():
            raise MatchboxError(f"{path}: its own results would replace it; import a copy")
        taken[name.lower()] = str(path)
        origin = found.setup or path.name
        entrant = Entrant(name, "imported", found.provider, imported_from=origin)
        yield Entry(entrant, {found.task: prompts[found.task]}, found)
