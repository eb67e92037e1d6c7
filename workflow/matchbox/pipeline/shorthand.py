"""A config from the words of EvalScope's `run_task`, which `matchbox eval` uses too."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from matchbox.benchmarks import registry
from matchbox.config.model import ANY_KEY, CONVERSATION_KEYS, TOKEN_LIMITS, Model, key_conflict
from matchbox.config.price import asked_context
from matchbox.config.schema import Config
from matchbox.config.sweep import as_name
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.models.budget import note_name
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import identity
from matchbox.pipeline.configuration import load_config, served_at

_ON_THE_MODEL = {
    "api_url": "base_url",
    "eval_batch_size": "concurrency",
    "model_id": "name",
    **{key: key for key in ("revision", "series", "stream", "system", *CONVERSATION_KEYS)},
}
_DATASET_ARGS = {
    "subset_list": "subsets",
    "local_path": "source",
    "dataset_id": "source",
}
_REAL_SET = {"source": "hub"}
_API_EVAL_TYPES = (None, "openai_api", "service", "server")


def resolve(
    overlays: Sequence[Path], words: Mapping[str, Any], money: Json | None = None
) -> tuple[Json, dict[str, str]]:
    """The overrides that the words stand for beside the user's config, and the environment.

    `money` is a `budget_usd` or a `price` for each model that the words name.
    """
    overrides, environment = expand(words)
    names_datasets = isinstance(words.get("datasets"), str | list | tuple)
    if "model" not in words and not names_datasets:
        return overrides, environment
    own = {
        key: value for key, value in overrides.items() if key != "models" or "model" not in words
    }
    config = load_config(overlays, own)
    if names_datasets:
        overrides |= {name: (overrides.get(name) or {}) | _REAL_SET for name in _samples(config)}
    if "model" in words:
        with _setting(environment):
            models = load_config(overlays, overrides | {"budget_usd": None}).models
            overrides["models"] = [
                _within_budgets(entry, model, config, money or {})
                | _key_settings(model, config, is_given=bool(environment))
                | _endpoint_name(model, config)
                for entry, model in zip(overrides["models"], models, strict=True)
            ]
    return overrides, environment


def expand(words: Mapping[str, Any]) -> tuple[Json, dict[str, str]]:
    """The config, and the environment that carries the key. Our own keys pass unchanged."""
    config = dict(words)
    environment = {ANY_KEY: str(key)} if (key := config.pop("api_key", None)) else {}
    if config.pop("eval_type", None) not in _API_EVAL_TYPES:
        raise MatchboxError("eval_type: matchbox asks models through an API only")
    if "model" in config:
        if "models" in config:
            raise MatchboxError("give `model` or `models`, not both")
        config["models"] = _models(config)
    elif stray := [key for key in (*_ON_THE_MODEL, "generation_config") if key in config]:
        raise MatchboxError(f"`{stray[0]}` needs `model`; in `models`, set it on an entry")
    if isinstance(config.get("datasets"), str | list | tuple):
        names = config.pop("datasets")
        config["benchmarks"] = [names] if isinstance(names, str) else list(names)
    if "work_dir" in config:
        config["results"] = config.pop("work_dir")
    _add_dataset_args(config, config.pop("dataset_args", None) or {})
    return config, environment


def _models(config: Json) -> list[Json]:
    ids = config.pop("model")
    given = {ours: config.pop(theirs, None) for theirs, ours in _ON_THE_MODEL.items()}
    entry = {key: value for key, value in given.items() if value is not None}
    params = dict(_mapping("generation_config", config.pop("generation_config", None) or {}))
    entry |= {
        key: params.pop(key) for key in ("stream", "extra_body", "extra_headers") if key in params
    }
    return [
        _named(str(id), entry) | {"params": params}
        for id in (ids if isinstance(ids, list) else [ids])
    ]


def _named(id: str, entry: Json) -> Json:
    if (revision := entry.get("revision")) is None:
        return {"name": as_name(id), "model": id} | entry
    named: Json = {"name": as_name(f"{id}@{revision}"), "model": id}
    with suppress(ValueError):  # a revision that is a number is its step
        named["series"] = {"name": id, "step": int(str(revision))}
    return named | entry


def _samples(config: Config) -> Iterator[str]:
    """The benchmarks that would be our sample problems only by default. EvalScope has none."""
    for name in config.benchmarks or ():
        section: Any = vars(config).get(name)
        if (
            getattr(section, "source", None) == "sample"
            and "source" not in section.model_fields_set
        ):
            yield name


@contextmanager
def _setting(environment: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.getenv(name) for name in environment}
    os.environ.update(environment)
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})


def _key_settings(model: Model, config: Config, *, is_given: bool) -> Json:
    """A key that is given outranks a provider's variable. The config's own key stays its hosts'."""
    if is_given:
        return {"api_key_env": [ANY_KEY]}
    live = [other for other in config.api_models if not other.frozen]
    if conflict := key_conflict([*live, model]):
        raise MatchboxError(f"{conflict}; give this model's own key with --api-key, or `api_key`")
    return {} if model.key_variable else {"api_key_env": None}


def _endpoint_name(model: Model, config: Config) -> Json:
    """Where the config names this server, its answers are stored under that name."""
    live = (other for other in config.api_models if other.endpoint and not other.frozen)
    names = {other.endpoint for other in live if served_at(other) & served_at(model)}
    return {"endpoint": names.pop()} if len(names) == 1 else {}


def _within_budgets(entry: Json, model: Model, config: Config, money: Json) -> Json:
    """A budget belongs to an entry's name, so the same model is asked under that name."""
    listed = _same_entries(model, config)
    budgeted = [other for other in listed if other.budget_usd is not None]
    if len(budgeted) > 1:
        if "budget_usd" not in money:
            raise MatchboxError(
                f"the config's entries {budgeted[0].name} and {budgeted[1].name} each have a "
                f"budget for {model.asked['model']}; say whose this is with --model-id, or give "
                "--budget-usd"
            )
        budgeted = []
    if not (budgeted or "budget_usd" in money or config.budget_usd is not None):
        return entry | money
    entry = entry | {"price": "auto"}
    if other := next(iter(budgeted or listed), None):
        if other.price and not other.price.listed_as and not _may_cost_more(model, other):
            entry["price"] = other.price.model_dump(mode="json", exclude_unset=True)
        if model.token_limit is None:
            limits = {name: n for name, n in other.parameters.items() if name in TOKEN_LIMITS}
            entry["params"] = entry["params"] | limits
        if budgeted:
            note_name(Store(config.store, other))  # no run may have seen this name yet
            entry |= {"name": other.name, "budget_usd": other.budget_usd}
    return entry | money


def _may_cost_more(model: Model, other: Model) -> bool:
    """Whether it asks for a tier or speed that the other entry's typed price is not for."""
    asked = asked_context(model.parameters).items() - {("service_tier", "flex")}
    return not asked <= asked_context(other.parameters).items()


def _same_entries(model: Model, config: Config) -> list[Model]:
    """The config's entries that are most like this one, by name, by settings or by weights."""
    others = [other for other in config.models if not other.baseline]
    named = [other for other in others if other.name.lower() == model.name.lower()]
    weights = [other for other in others if served_at(other) & served_at(model)]
    settings = [other for other in weights if identity(other.asked) == identity(model.asked)]
    settings = [
        other for other in settings if other.conversation_settings == model.conversation_settings
    ] or settings
    live = [other for other in weights if not other.frozen]
    return named or settings or live or weights


def _add_dataset_args(config: Json, args: object) -> None:
    sections = {key for p in registry.PACKAGES for key in registry.planning(p).SECTIONS}
    for name, given in _mapping("dataset_args", args).items():
        settings = _mapping(f"dataset_args.{name}", given)
        ours = {_DATASET_ARGS.get(key, key): value for key, value in settings.items()}
        if shots := ours.pop("few_shot_num", 0):
            _add_shots(config, name, shots)
        if name in sections:
            config[name] = {**(config.get(name) or {}), **ours}
        else:
            datasets = config["datasets"] = dict(config.get("datasets") or {})
            datasets[name] = {**datasets.get(name, {}), **ours}


def _add_shots(config: Json, benchmark: str, count: object) -> None:
    """EvalScope gives examples to a data set, and we give them to each entry that calls an API."""
    entries = config.get("models") or []
    if not entries or not all(isinstance(entry.get("shots", {}), dict) for entry in entries):
        raise MatchboxError(
            f"dataset_args.{benchmark}.few_shot_num needs `model` and no `shots`; or write "
            f"`shots: {{{benchmark}: {count}}}` in an entry"
        )
    config["models"] = [
        entry
        if "baseline" in entry
        else entry | {"shots": entry.get("shots", {}) | {benchmark: count}}
        for entry in entries
    ]


def _mapping(name: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise MatchboxError(f'{name}: should hold keys and values, as in {{"key": value}}')
    return value
