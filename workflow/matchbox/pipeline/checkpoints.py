"""Remember the checkpoints that `eval` and `matchbox.run` asked, to rank them beside later ones.

The notes are in the store, so they outlive results/. There is one file for each checkpoint and
benchmark, so that copying one store over another merges them.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from matchbox.config.model import Model
from matchbox.config.schema import Config
from matchbox.config.sweep import as_name
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, digest, plain, read_json, typed, write_json
from matchbox.models.store.answers import Store, has_answers
from matchbox.models.store.keys import identity
from matchbox.pipeline.plan import Plan

# Where release 0.2 kept them, in the results folder.
OLD_NOTES = "checkpoints.json"


@dataclass(frozen=True)
class _Note:
    results: str  # the folder whose tables rank it, as a path from the store
    benchmark: str
    entry: Json  # frozen


def remembered(config: Config) -> list[Model]:
    """Every checkpoint that an earlier call asked, as a frozen entry."""
    return [_model(path, note.entry) for path, note in _notes(config)]


def earlier_entries(config: Config, benchmarks: Iterable[str]) -> list[Json]:
    """Frozen entries for the checkpoints that were asked on these benchmarks, but not now."""
    wanted = set(benchmarks)
    asked = [model for model in config.models if not model.baseline]
    # A named endpoint adopts what was asked at its address before it had the name.
    unnamed = [model.model_copy(update={"endpoint": None}) for model in asked]
    current = set(map(_checkpoint, [*asked, *unnamed]))
    earlier: dict[str, tuple[Model, list[str]]] = {}
    for path, note in _notes(config):
        model = _model(path, note.entry)
        is_wanted = note.results == _scope(config) and note.benchmark in wanted
        if is_wanted and _checkpoint(model) not in current:
            earlier.setdefault(_checkpoint(model), (model, []))[1].append(note.benchmark)
    names = {model.name.lower() for model in (*config.models, *config.api_models)}
    entries = []
    # A run that was killed may have noted a checkpoint and got nothing for it.
    answered = (pair for pair in earlier.values() if has_answers(config.store, pair[0]))
    for model, own in sorted(answered, key=lambda pair: _place(pair[0])):
        name = model.name
        while name.lower() in names:  # a script may give every checkpoint one name
            name = as_name(f"{name}@{model.revision}")
        names.add(name.lower())
        entries.append(_frozen(model) | {"name": name, "benchmarks": own})
    return entries


@contextmanager
def remembering(config: Config, plan: Plan) -> Iterator[None]:
    """Notes the checkpoints before the run, which may be killed, and drops any that got nothing."""
    _move_old_notes(config)
    models = [model for model in config.models if model.revision]
    before = {model.name: _stored(config, model) for model in models}
    new = [
        (model, benchmark, path)
        for model in models
        for benchmark in plan.benchmarks
        if (benchmark, model.name) in plan.entries and (path := _add_note(config, model, benchmark))
    ]
    finished = False
    try:
        yield
        finished = True
    finally:
        for model, benchmark, path in new:
            gained = _stored(config, model) != before[model.name]
            if not (_was_answered(plan, model, benchmark) if finished else gained):
                path.unlink(missing_ok=True)
        with suppress(OSError):
            _folder(config).rmdir()  # only if it is empty


def _add_note(config: Config, model: Model, benchmark: str) -> Path | None:
    """Its file, if the note is new."""
    note = _Note(_scope(config), benchmark, _frozen(model))
    id = digest([note.results, _checkpoint(model), benchmark])[:12]
    label = as_name(f"{model.asked['model']}@{model.revision}")
    path = _folder(config) / f"{label}-{benchmark}-{id}.json"
    is_new = not path.exists()
    if is_new or read_json(path) != plain(note):
        write_json(path, plain(note))
    return path if is_new else None


def _notes(config: Config) -> Iterator[tuple[Path, _Note]]:
    for path in sorted(_folder(config).glob("[!.]*.json")):
        with _naming(path):
            note = typed(_Note, read_json(path))
        yield path, note
    yield from _old_notes(config)


def _old_notes(config: Config) -> list[tuple[Path, _Note]]:
    path = config.results / OLD_NOTES
    with _naming(path):
        entries = read_json(path) if path.exists() else []
        return [(path, _Note(_scope(config), name, e)) for e in entries for name in e["benchmarks"]]


def _move_old_notes(config: Config) -> None:
    for path, note in (notes := _old_notes(config)):
        _add_note(config, _model(path, note.entry), note.benchmark)
    if notes:
        (config.results / OLD_NOTES).unlink()


def _model(path: Path, entry: Json) -> Model:
    with _naming(path):
        return Model.model_validate(entry | {"budget_usd": None})


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError):
        raise MatchboxError(f"{path}: not a checkpoint's entry; mend it, or delete it") from None


def _frozen(model: Model) -> Json:
    entry = model.model_dump(mode="json", exclude_unset=True, exclude={"benchmarks", "budget_usd"})
    return entry | {"model": model.asked["model"], "base_url": model.url, "frozen": True}


def _checkpoint(model: Model) -> str:
    return digest(
        [identity(model.asked), model.prompts, *filter(None, [model.conversation_settings])]
    )


def _place(model: Model) -> tuple[float, str, str]:
    return model.series.step if model.series else 0, model.revision or "", model.name


def _folder(config: Config) -> Path:
    return config.store / "checkpoints"


def _scope(config: Config) -> str:
    return os.path.relpath(config.results, config.store)


def _stored(config: Config, model: Model) -> tuple[int, int]:
    """How many answers it has, and how many batches that wait."""
    store = Store(config.store, model)
    return sum(1 for _ in store.answers()), len(store.ledger.in_batch)


def _was_answered(plan: Plan, model: Model, benchmark: str) -> bool:
    tasks = plan.entries[benchmark, model.name].prompts
    scores = (read_json(plan.config.results / task / f"{model.name}.score.json") for task in tasks)
    return model.batch or any(score["unanswered"] < score["total"] for score in scores)
