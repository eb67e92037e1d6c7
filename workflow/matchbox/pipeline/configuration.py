"""The whole config: the common keys, and the section of each registered benchmark."""

import json
import re
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, create_model

from matchbox.benchmarks import registry
from matchbox.benchmarks.interface import BenchmarkInfo
from matchbox.config.loading import merged, read_layers, validated
from matchbox.config.model import Model
from matchbox.config.schema import Config
from matchbox.config.secrets import expand
from matchbox.config.yaml_file import Layer, Location
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json

_THIS_MACHINE = re.compile(r"(?:^|(?<=@))(?:127\.0\.0\.1|\[::1\]|0\.0\.0\.0)(?=:|$)")
Mistakes = Iterator[tuple[Location, str]]


def load_config(overlays: Sequence[Path] = (), overrides: Json | None = None) -> Config:
    """config/config.yaml, under the overlays, under the overrides."""
    schema = _schema()
    layers = read_layers(schema, overlays, _as_json(overrides or {}))
    return validated(schema, layers, _mistakes)


def typed_entries(overlays: Sequence[Path], overrides: Json) -> list[Json]:
    """The entries of `models` as they were written, with their sweeps."""
    schema = _schema()
    return list(merged(schema, read_layers(schema, overlays, overrides)).get("models", []))


def module_config(given: Mapping[str, Any], results: str) -> Config:
    """What a Snakefile's `module` gives is the whole config: no file lies under it."""
    schema = _schema()
    baselines = dict.fromkeys(
        name for _, info in available_benchmarks(schema()) for name in info.baselines
    )
    models = [{"name": name, "baseline": name} for name in baselines]
    own = {key: value for key, value in given.items() if key != "pathvars"}
    defaults = Layer("the defaults", {"results": results, "models": models})
    return validated(schema, [defaults, Layer("the module's config", _as_json(own))], _mistakes)


def all_configfiles(arguments: Sequence[str], kept: Sequence[Path], start: Path) -> list[Path]:
    """Every --configfile. Of a flag that is given twice, Snakemake silently keeps the last.

    `kept` are those that Snakemake found, and `start` is where its command was typed.
    """
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", action="append", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="append", default=[])
    given = parser.parse_known_args(arguments)[0]
    if len(given.config) > 1:
        raise MatchboxError("give --config once, with all of its key=value pairs after it")
    return [*(start / name for names in given.configfile[:-1] for name in names), *kept]


def available_benchmarks(config: Config) -> Iterator[tuple[str, BenchmarkInfo]]:
    """Each benchmark that this config could run, after its package."""
    for package in registry.PACKAGES:
        yield from (
            (package, info) for info in registry.planning(package).available_benchmarks(config)
        )


def as_localhost(url: str) -> str:
    """The URL with one name for this machine, however it was written."""
    parts = urlsplit(url)
    return parts._replace(netloc=_THIS_MACHINE.sub("localhost", parts.netloc)).geturl()


def served_at(model: Model) -> set[tuple[object, ...]]:
    """Two entries that share any of these are answered by the same weights."""
    url, id = urlsplit(as_localhost(expand(model.url))), model.asked["model"]
    port = url.netloc.rpartition("]")[2].partition(":")[2]
    port = port or {"http": "80", "https": "443"}.get(url.scheme, "")
    named: set[tuple[object, ...]] = {(model.endpoint, id)} if model.endpoint else set()
    # Where no variable is set, a named endpoint's URL is only the default.
    return (
        named
        if named and model.address_is_unknown
        else {(url.hostname, port, url.path, id), *named}
    )


def _schema() -> type[Config]:
    sections: dict[str, Any] = {
        key: (kind, Field(default_factory=default))
        for package in registry.PACKAGES
        for key, (kind, default) in registry.planning(package).SECTIONS.items()
    }
    return create_model("WholeConfig", __base__=Config, **sections)


def _as_json(values: Json) -> Json:
    """As the workflow will be given them, with paths and dates as text."""
    return dict(json.loads(json.dumps(values, default=str)))


def _mistakes(config: Config) -> Mistakes:
    yield from _unknown_names(config)
    yield from _several_live_revisions(config)


def _unknown_names(config: Config) -> Mistakes:
    infos = [info for _, info in available_benchmarks(config)]
    benchmarks = [info.name for info in infos]
    regimes = [regime for info in infos for regime in info.regimes]
    baselines = [baseline for info in infos for baseline in info.baselines]
    tasks = [*benchmarks, *(f"{i.name}/{regime}" for i in infos for regime in i.regimes)]

    def unknown(at: Location, given: Sequence[str] | None, known: Sequence[str]) -> Mistakes:
        if set(given or ()) - set(known):
            yield at, f"should be among {', '.join(dict.fromkeys(known))}"

    yield from unknown(("benchmarks",), config.benchmarks, benchmarks)
    for number, model in enumerate(config.models):
        at = ("models", number)
        yield from unknown((*at, "benchmarks"), model.benchmarks, benchmarks)
        yield from unknown((*at, "regimes"), model.regimes, regimes)
        yield from unknown((*at, "baseline"), [model.baseline] if model.baseline else [], baselines)
        for name in model.shots if isinstance(model.shots, dict) else ():
            yield from unknown((*at, "shots", name), [name], benchmarks)
        for task in model.prompts:
            yield from unknown((*at, "prompts", task), [task], tasks)


def _several_live_revisions(config: Config) -> Mistakes:
    """An endpoint serves one set of weights under an id, and only the user knows which."""
    entries: list[tuple[Location, Model]] = [
        (("models", number), model) for number, model in enumerate(config.models)
    ]
    if config.judge and config.judge.revision:
        entries.append((("judge",), config.judge))
    live: dict[object, Model] = {}
    for at, model in entries:
        for place in served_at(model) if not (model.baseline or model.frozen) else ():
            if (other := live.setdefault(place, model)).revision != model.revision:
                cause = (
                    f"{other.name} and {model.name} are different revisions at one endpoint and "
                    "model id, which serves only one of them. Set `frozen: true` on each that it "
                    "does not serve now"
                )
                yield at, cause
