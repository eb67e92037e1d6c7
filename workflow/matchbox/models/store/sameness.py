"""Which settings ask a model the same thing, however they are written."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from matchbox.core.files import Json, canonical, digest

_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# These change how a reply is billed, cached or delivered, and not what it says.
_NOT_SHAPING = (
    "service_tier",
    "store",
    "stream_options",
    "prompt_cache_key",
    "prompt_cache_retention",
    "safety_identifier",
)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def identity(asked: Json) -> str:
    """Equal for two model entries exactly if the same request gets them the same answer."""
    return digest(plainest(asked))


def plainest(asked: Json) -> Json:
    params = {name: _whole(v) for name, v in asked["params"].items() if name not in _NOT_SHAPING}
    if params.get("n") == 1:
        del params["n"]
    url = urlsplit(asked["endpoint"])
    host = url.netloc.lower().removesuffix(_DEFAULT_PORTS.get(url.scheme, ""))
    return asked | {"endpoint": url._replace(netloc=host).geturl(), "params": params}


def token_limit(asked: Json) -> int | None:
    limits = (asked["params"].get(name) for name in _TOKEN_LIMITS)
    # Some servers take -1 for no limit.
    return max((int(n) for n in limits if isinstance(n, int | float) and n >= 1), default=None)


def has_lower_limit(asked: Json, than: Json) -> bool:
    """Whether all that tells them apart is a token limit that is no higher in `asked`."""
    limit, higher = token_limit(asked), token_limit(than)
    is_lower = limit is not None and (higher is None or limit <= higher)
    return is_lower and differences(asked, than).keys() <= {f"params.{n}" for n in _TOKEN_LIMITS}


def differences(asked: Json, other: Json) -> dict[str, tuple[str, str]]:
    """The two values, in words, of each setting that differs."""
    ours, theirs = dict(settings(plainest(asked))), dict(settings(plainest(other)))
    both = {name: (ours.get(name, "unset"), theirs.get(name, "unset")) for name in ours | theirs}
    return {name: values for name, values in both.items() if values[0] != values[1]}


def settings(asked: Json) -> Iterator[tuple[str, str]]:
    """Each setting's name, and its value as JSON."""
    for name, value in asked.items():
        if name == "params":
            yield from ((f"params.{key}", canonical(each)) for key, each in value.items())
        else:
            yield name, json.dumps(value, ensure_ascii=False)


def _whole(value: Any) -> Any:
    """With 0.0 as 0, at any depth."""
    if isinstance(value, dict):
        return {name: _whole(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
