"""Who takes part in a benchmark, and with which prompt."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.import_files import Import
from matchbox.benchmarks.interface import Benchmark, PlannedTask
from matchbox.config.model import Model
from matchbox.config.public import public
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, is_reserved, plain, typed
from matchbox.core.task import Prompt
from matchbox.models.store.keys import Sources, identity
from matchbox.pipeline.configuration import as_localhost
from matchbox.scoring.provenance import ModelInfo


@dataclass(frozen=True)
class Entry:
    """One name's part in one benchmark."""

    model_info: ModelInfo
    prompts: dict[str, Prompt]  # by task
    imported: Import | None = None

    @cached_property
    def variants(self) -> dict[str, str]:
        """By task. Entries with the same prompt share a file of requests."""
        return {task: digest(plain(prompt))[:16] for task, prompt in self.prompts.items()}


def entries_of(benchmark: Benchmark, config: Config) -> list[Entry]:
    entries = []
    for model in config.models:
        own = (planned for planned in benchmark.planned_tasks if _takes_part(model, planned))
        if prompts := {planned.task.name: _prompt(model, planned) for planned in own}:
            shots = model.shots_in(benchmark.name)
            _refuse_what_it_lacks(model, benchmark)
            prompts = {task: replace(prompt, shots=shots) for task, prompt in prompts.items()}
            entries.append(Entry(replace(model_info_of(model, config), shots=shots), prompts))
    _refuse_copies(entries, config.api_models, benchmark.repeats or config.repeats)
    return [*entries, *_imports(benchmark, config)]


def model_info_of(model: Model, config: Config) -> ModelInfo:
    """What the results say of an entry, which is nothing private."""
    shown = model.model_dump(
        mode="json", include={"name", "provider", "price", "series", "released"}
    )
    if point := config.sweep_of(model.name):
        shown["sweep"] = asdict(point)
    if model.baseline:
        return typed(ModelInfo, shown | {"kind": "baseline", "model": model.baseline})
    # With no variable set, only the store knows at which address the model was asked.
    asked = Sources(config.store, model).own.asked
    shown |= model.conversation_settings | {"shots": 0}  # which goes by benchmark
    return typed(ModelInfo, shown | {"kind": "model"} | public(asked))


def _refuse_what_it_lacks(model: Model, benchmark: Benchmark) -> None:
    package = benchmark.planned_tasks[0].task.package
    needs = {"examples": model.shots_in(benchmark.name), "feedback": model.has_follow_ups}
    for role in (role for role, is_needed in needs.items() if is_needed):
        if not registry.has(package, role):
            raise MatchboxError(
                f"{model.name}: {benchmark.name} has no {role} to give; leave it out of this "
                "entry's `benchmarks`"
            )


def _takes_part(model: Model, planned: PlannedTask) -> bool:
    task = planned.task
    return (
        not planned.imports_only
        and (model.benchmarks is None or task.benchmark in model.benchmarks)
        and (model.regimes is None or not task.regime or task.regime in model.regimes)
        and (model.baseline is None or model.baseline in planned.baselines)
    )


def _prompt(model: Model, planned: PlannedTask) -> Prompt:
    """A regime's prompt also serves its styles, which must differ in the picture alone."""
    task = planned.task
    for name in (task.name, f"{task.benchmark}/{task.regime}", task.benchmark):
        if own := model.prompts.get(name):
            return registry.planning(task.package).read_prompt(task, Path(own).expanduser())
    return planned.prompt


def _refuse_copies(entries: Iterable[Entry], models: Iterable[Model], repeats: int) -> None:
    """Two entries that send the same requests would be ranked as two results, and are one.

    Those that differ on one task may agree on another, as in an ablation of one task's prompt.
    """
    by_name = {model.name: model for model in models}
    seen: dict[str, list[Model]] = {}
    for entry in entries:
        if model := by_name.get(entry.model_info.name):
            for sent, (task, prompt) in product(_sent(model, repeats), entry.prompts.items()):
                same = seen.setdefault(digest([sent, task, prompt.template]), [])
                if copy := next((m for m in same if _prompts(m) == _prompts(model)), None):
                    raise MatchboxError(
                        f"{copy.name} and {model.name} send the same requests in {task}, so they "
                        "would share one set of answers. If they are different weights, give each "
                        "a `revision`; otherwise remove one"
                    )
                same.append(model)


def _sent(model: Model, repeats: int) -> Iterator[list[object]]:
    """All but the prompt that can tell two entries' requests apart, as stored and as sent now."""
    manner = [model.own_seeds and repeats > 1, model.conversation_settings]
    yield ["stored", identity(model.asked), *manner]
    if not (model.frozen or model.address_is_unknown):  # `endpoint` is no part of what is sent
        asked = model.asked_at_url
        yield ["sent", identity(asked | {"endpoint": as_localhost(asked["endpoint"])}), *manner]


def _prompts(model: Model) -> dict[str, bytes | None]:
    paths = {task: Path(name).expanduser() for task, name in model.prompts.items()}
    return {task: path.read_bytes() if path.is_file() else None for task, path in paths.items()}


def _imports(benchmark: Benchmark, config: Config) -> Iterator[Entry]:
    prompts = {planned.task.name: planned.prompt for planned in benchmark.planned_tasks}
    taken = {model.name.lower(): "an entry of `models`" for model in config.models}
    for found in benchmark.imports:
        name, path = found.name, found.path
        if is_reserved(name) or not name.isprintable() or set(name) & set("{}<>/"):
            raise MatchboxError(f"{path}: {name!r} cannot be a row's name; rename the file")
        if name.lower() in taken:
            raise MatchboxError(
                f"duplicate name {name!r}: both {path} and {taken[name.lower()]} have it; "
                "give one of them another name"
            )
        if (config.results / found.task / f"{name}.json").resolve() in map(
            Path.resolve, found.files
        ):
            raise MatchboxError(f"{path}: its own results would replace it; import a copy")
        taken[name.lower()] = str(path)
        origin = found.setup or path.name
        model_info = ModelInfo(name, "imported", found.provider, imported_from=origin)
        yield Entry(model_info, {found.task: prompts[found.task]}, found)
