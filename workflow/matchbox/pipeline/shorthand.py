"""A config from the words of EvalScope's `run_task`, which `matchbox eval` uses too."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from matchbox.benchmarks import registry
from matchbox.config.model import KEY_VARIABLES
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.pipeline.checkpoints import as_name

_ON_THE_MODEL = {
    "api_url": "base_url",
    "eval_batch_size": "concurrency",
    "model_id": "name",
    **{key: key for key in ("revision", "series", "stream", "system")},
}
_DATASET_ARGS = {
    "subset_list": "subsets",
    "local_path": "source",
    "dataset_id": "source",
}
_API_EVAL_TYPES = (None, "openai_api", "service", "server")


def expand(words: Mapping[str, Any]) -> tuple[Json, dict[str, str]]:
    """The config, and the environment that carries the key. Our own keys pass unchanged."""
    config = dict(words)
    environment = {KEY_VARIABLES[0]: str(key)} if (key := config.pop("api_key", None)) else {}
    if config.pop("eval_type", None) not in _API_EVAL_TYPES:
        raise MatchboxError("eval_type: matchbox asks models through an API only")
    if "model" in config:
        if "models" in config:
            raise MatchboxError("give `model` or `models`, not both")
        config["models"] = _models(config, has_key=bool(environment))
    elif stray := [key for key in (*_ON_THE_MODEL, "generation_config") if key in config]:
        raise MatchboxError(f"`{stray[0]}` needs `model`; in `models`, set it on an entry")
    if isinstance(config.get("datasets"), str | list | tuple):
        names = config.pop("datasets")
        config["benchmarks"] = [names] if isinstance(names, str) else list(names)
    if "work_dir" in config:
        config["results"] = config.pop("work_dir")
    _add_dataset_args(config, config.pop("dataset_args", None) or {})
    return config, environment


def _models(config: Json, *, has_key: bool) -> list[Json]:
    ids = config.pop("model")
    given = {ours: config.pop(theirs, None) for theirs, ours in _ON_THE_MODEL.items()}
    entry = {key: value for key, value in given.items() if value is not None}
    params = dict(_mapping("generation_config", config.pop("generation_config", None) or {}))
    entry |= {
        key: params.pop(key) for key in ("stream", "extra_body", "extra_headers") if key in params
    }
    if not has_key and not any(map(os.getenv, KEY_VARIABLES)):
        entry["api_key_env"] = None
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


def _add_dataset_args(config: Json, args: object) -> None:
    sections = {key for p in registry.PACKAGES for key in registry.planning(p).SECTIONS}
    for name, given in _mapping("dataset_args", args).items():
        settings = _mapping(f"dataset_args.{name}", given)
        ours = {_DATASET_ARGS.get(key, key): value for key, value in settings.items()}
        if ours.get("few_shot_num") == 0:
            del ours["few_shot_num"]
        if name in sections:
            config[name] = {**(config.get(name) or {}), **ours}
        else:
            datasets = config["datasets"] = dict(config.get("datasets") or {})
            datasets[name] = {**datasets.get(name, {}), **ours}


def _mapping(name: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise MatchboxError(f'{name}: should hold keys and values, as in {{"key": value}}')
    return value
