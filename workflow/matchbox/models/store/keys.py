"""Where an answer is filed and under which key, and which folders can serve a model entry.

A folder's name and a request's key never change between releases, or users would pay again.
"""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from matchbox.config.model import Model, token_limit
from matchbox.config.public import NAMED_ENDPOINT, public_url
from matchbox.config.secrets import as_typed_out
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, canonical, digest, plain, read_json, write_json
from matchbox.core.request import Message, Request

LABEL = "asked.json"
ADOPTION_PREFIX = "endpoint-"
_FROM_ENVIRONMENT = "from-environment.json"
_ADDRESS = ("endpoint", "endpoint_digest")
# These change how a reply is billed, cached or delivered, and not what it says.
_NOT_SHAPING = (
    *("service_tier", "speed", "store", "stream_options", "include", "usage"),
    *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
    *("session_id", "diagnostics"),  # OpenRouter's and Anthropic's, both for the cache
    *("cache_salt", "cache_prompt", "metadata", "user", "safety_identifier"),
)
_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")  # at any depth
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class ModelFolder:
    """The folder that holds all that was bought from one endpoint, model and set of parameters."""

    def __init__(self, store: Path, asked: Json) -> None:
        self.asked = asked
        self.identity = identity(asked)
        self._digest = digest(asked)
        self.prefix = re.sub(r"[^A-Za-z0-9.]+", "-", asked["model"]).strip(".-")[:60]
        self.name = f"{self.prefix}-{self._digest[:16]}"
        self.path = store / self.name

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """None unless the folder's label is whole, and is the one that its name was made from."""
        try:
            folder = cls(path.parent, read_json(path / LABEL))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        return folder if folder.path == path else None

    def key(self, request: Request, repeat: int, own_seed: bool = False) -> str:
        """With `own_seed`, each repeat after the first is sent a seed of its own."""
        seeded = ["own seed"] if own_seed and repeat else []
        if request.is_plain:
            hashes: list[str | None] = [picture.sha256 for picture in request.pictures]
            first, *further = hashes or [None]
            return digest([self._digest, request.prompt, first, repeat, *further, *seeded])
        turns = [_as_keyed(message) for message in request.messages]
        return digest([self._digest, turns, plain(request.tools), repeat, *seeded])

    def ticket(self, batch: str) -> Path:
        """Where a batch's state is kept, until nothing is left to do about it."""
        return self.path / "batches" / f"{batch}.json"

    def tickets(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("batches/[!.]*.json"))

    def adoption(self, endpoint: str) -> Path:
        """The file which says that this folder's answers came from the named endpoint."""
        return self.path / f"{ADOPTION_PREFIX}{digest(endpoint)[:16]}.json"

    def adopt(self, endpoint: str) -> None:
        if not self.adoption(endpoint).exists():
            write_json(self.adoption(endpoint), {"endpoint": endpoint})

    @property
    def is_adopted(self) -> bool:
        return any(self.path.glob(f"{ADOPTION_PREFIX}*.json"))


def model_folders(
    store: Path, prefix: str = "[!.]*", known: Container[str] = ()
) -> Iterator[ModelFolder]:
    """The store's folders, or those of the model id that `prefix` stands for."""
    for path in sorted(store.glob(f"{prefix}-{'?' * 16}")):
        if path.name not in known and (folder := ModelFolder.at(path)):
            yield folder


class Match(IntEnum):
    """How a folder's settings compare with an entry's. A closer match serves first."""

    OWN = 0
    SAME = 1  # another spelling of the same settings, or an adopted address
    OTHER_LIMIT = 2  # only the token limit differs, so a reply that finished may serve


@dataclass(frozen=True)
class Source:
    folder: ModelFolder
    match: Match

    @property
    def has_limit(self) -> bool:
        return token_limit(self.folder.asked["params"]) is not None


class Sources:
    """Decides which folders hold answers to an entry's requests."""

    def __init__(self, store: Path, model: Model) -> None:
        self.own = ModelFolder(store, _with_known_address(store, model))
        self._model = model
        # An answer may be filed under the value that a ${VARIABLE} now stands for.
        spellings = map(plainest, (self.own.asked, as_typed_out(self.own.asked)))
        self._params = {family(asked): canonical(asked["params"]) for asked in spellings}
        at_url = model.asked_at_url if model.endpoint else self.own.asked
        self._addresses = {address_of(at_url), address_of(as_typed_out(at_url))}

    def source(self, folder: ModelFolder) -> Source | None:
        if folder.name == self.own.name:
            return Source(folder, Match.OWN)
        theirs = plainest(folder.asked)
        if not (params := self._params.get(family(theirs))) or not self.has_endpoint_of(folder):
            return None
        if canonical(theirs["params"]) == params:
            return Source(folder, Match.SAME)
        limit, ours = token_limit(theirs["params"]), self._model.token_limit
        is_lower = limit is not None and (ours is None or limit <= ours)
        if (is_lower and self._model.keep_finished) or (limit is None and ours is not None):
            return Source(folder, Match.OTHER_LIMIT)
        return None

    def asks_the_same(self, folder: ModelFolder) -> bool:
        source = self.source(folder)
        return source is not None and source.match <= Match.SAME

    def has_endpoint_of(self, folder: ModelFolder) -> bool:
        address, name = address_of(folder.asked), self._model.endpoint
        if address == address_of(self.own.asked) or (name and folder.adoption(name).exists()):
            return True
        return address in self._addresses and not (name and folder.is_adopted)

    def record_address(self) -> None:
        """Note in the store what a later run needs, when the server has moved or is unknown."""
        model = self._model
        is_from_environment = not (model.endpoint or model.base_url or model.address_is_unknown)
        if not (model.endpoint or is_from_environment):
            return
        with suppress(OSError):  # a store that cannot be written can still be read
            for folder in model_folders(self.own.path.parent, self.own.prefix):
                if model.endpoint and self._is_unnamed_predecessor(folder):
                    folder.adopt(model.endpoint)
                marker = folder.path / _FROM_ENVIRONMENT
                if is_from_environment and self.source(folder) and not marker.exists():
                    write_json(marker, {})

    def _is_unnamed_predecessor(self, folder: ModelFolder) -> bool:
        is_named = folder.asked["endpoint"].startswith(NAMED_ENDPOINT)
        is_same_model = folder.asked["model"] == self.own.asked["model"]
        return is_same_model and not is_named and self.has_endpoint_of(folder)


def key_settings(model: Model) -> str:
    """A hash of all in an entry that decides which stored answers serve it."""
    return digest([model.asked, model.seed_per_repeat, model.keep_finished])


def identity(asked: Json) -> str:
    """Equal for two model entries exactly if the same request gets them the same answer."""
    return digest(plainest(asked))


def address_of(asked: Json) -> str:
    """Equal for two entries that call the same server."""
    return canonical([plainest(asked).get(name) for name in _ADDRESS])


def family(asked: Json) -> str:
    """Equal for two entries that differ at most in their address and their token limit."""
    params = plainest(asked)["params"]
    others = {name: value for name, value in params.items() if not token_limit({name: 1})}
    return digest(
        {name: v for name, v in asked.items() if name not in _ADDRESS} | {"params": others}
    )


def plainest(asked: Json) -> Json:
    """The settings in one spelling, and without those that shape no reply."""
    params = _normalised({n: v for n, v in asked["params"].items() if n not in _NOT_SHAPING})
    if params.get("n") == 1:
        del params["n"]
    url = urlsplit(asked["endpoint"])
    host = url.netloc.lower().removesuffix(_DEFAULT_PORTS.get(url.scheme, ""))
    return asked | {"endpoint": url._replace(netloc=host).geturl(), "params": params}


def settings(asked: Json) -> Iterator[tuple[str, str]]:
    """Each setting's name, and its value as JSON."""
    for name, value in asked.items():
        if name == "params":
            yield from ((f"params.{key}", canonical(each)) for key, each in value.items())
        else:
            yield name, json.dumps(value, ensure_ascii=False)


def _with_known_address(store: Path, model: Model) -> Json:
    """Where no variable says which address is meant, take the only one that the store knows."""
    asked = model.asked
    if model.endpoint or not model.address_is_unknown:
        return asked
    addresses: dict[str, Json] = {}
    for folder in model_folders(store, ModelFolder(store, asked).prefix):
        if family(folder.asked) != family(asked):
            continue
        is_as_typed = plainest(folder.asked)["endpoint"] == plainest(asked)["endpoint"]
        if is_as_typed and "endpoint_digest" not in folder.asked:
            return asked
        if is_as_typed or (not model.base_url and (folder.path / _FROM_ENVIRONMENT).exists()):
            parts = {name: folder.asked[name] for name in _ADDRESS if name in folder.asked}
            addresses[address_of(folder.asked)] = parts
    if len(addresses) > 1:
        hosts = ", ".join(sorted({public_url(each["endpoint"]) for each in addresses.values()}))
        raise MatchboxError(
            f"{model.name}: the store has answers from {len(addresses)} addresses ({hosts}), and "
            "no variable says which is meant; set the variable, or write `base_url` in full"
        )
    return asked | next(iter(addresses.values()), {})


def _normalised(value: Any) -> Any:
    """With 0.0 as 0, and with no cache marks, at any depth."""
    if isinstance(value, dict):
        return {name: _normalised(each) for name, each in value.items() if name not in _CACHE_MARKS}
    if isinstance(value, list):
        return list(map(_normalised, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_keyed(message: Message) -> list[object]:
    """What shapes a reply: not where a picture lies, nor whether the message is cached."""
    parts = [p if isinstance(p, str) else {"picture": p.sha256} for p in message.content]
    return [message.role, parts, plain(message.tool_calls), message.tool_call_id, message.native]
