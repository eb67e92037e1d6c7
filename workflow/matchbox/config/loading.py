"""Lay overlays over the defaults, and turn any mistake into one line."""

import difflib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from matchbox.config.model import Model, Price, Retry
from matchbox.config.schema import ArxivMath, Config, MathSticks
from matchbox.config.section import Section
from matchbox.config.yaml_file import Layer, read_layer
from matchbox.core.bundle import BUNDLE
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json

DEFAULTS = Path("config/config.yaml")

_SECTIONS: dict[str, type[Section]] = {
    "retry": Retry,
    "models": Model,
    "price": Price,
    "mathsticks": MathSticks,
    "arxivmath": ArxivMath,
}


def load_config(overlays: Sequence[Path] = (), overrides: Json | None = None) -> Config:
    """The working directory's config/config.yaml, or else the bundled one, under the overlays."""
    base = DEFAULTS if DEFAULTS.is_file() else BUNDLE / DEFAULTS
    layers = [*map(read_layer, [base, *overlays]), Layer("the options", overrides or {})]
    try:
        return Config.model_validate(reduce(_overlay, layers, dict[str, object]()))
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise MatchboxError(_explain(first, layers)) from None


def _overlay(under: Json, over: Layer) -> Json:
    merged = dict(under)
    for key, value in over.values.items():
        # A section whose keys are all commented out is null.
        if key in ("retry", "mathsticks", "arxivmath") and isinstance(value, dict | None):
            section = under.get(key)
            merged[key] = (section if isinstance(section, dict) else {}) | (value or {})
        else:
            merged[key] = value
    return merged


def _explain(fault: ErrorDetails, layers: Sequence[Layer]) -> str:
    at = fault["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in at).lstrip(".")
    return ": ".join(filter(None, [_origin(at, layers), key, _cause(fault)]))


def _origin(at: tuple[str | int, ...], layers: Sequence[Layer]) -> str:
    """The file and line that set this key last."""
    # A list is replaced whole, so only the last layer that sets it can be at fault.
    owned = at[:1] if at[:1] == ("models",) else at[:2]
    for path in (owned, at[:1], ()):
        for layer in reversed(layers):
            if layer.values and _holds(layer.values, path):
                known = [at[:n] for n in range(len(at), 0, -1) if at[:n] in layer.lines]
                return f"{layer.source}, line {layer.lines[known[0]]}" if known else layer.source
    return "the config"


def _holds(values: object, path: tuple[str | int, ...]) -> bool:
    if not path:
        return True
    return isinstance(values, dict) and path[0] in values and _holds(values[path[0]], path[1:])


def _cause(fault: ErrorDetails) -> str:
    """Never quotes the value, which could be a key pasted in the wrong place."""
    if fault["type"] == "extra_forbidden":
        *parents, key = (part for part in fault["loc"] if isinstance(part, str))
        if key == "api_key":
            return "keys stay in the environment; name the variable in `api_key_env`"
        known = list(_SECTIONS[parents[-1]].model_fields if parents else Config.model_fields)
        if close := difflib.get_close_matches(key.lower(), known, n=1):
            return f"unknown key; did you mean `{close[0]}`?"
        return f"unknown key; the keys here are {', '.join(known)}"
    if fault["type"] == "missing":
        return "this key is required"
    if fault["type"] == "model_type":
        return "should hold keys and values, as in {key: value}"
    return fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
