"""One entry of `models`, and the retry policy's settings."""

import os
import re
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from matchbox.config.section import Count, Section, Several, Text
from matchbox.core.files import Json

OPENAI_URL = "https://api.openai.com/v1"
KEY_VARIABLES = ["API_KEY", "OPENAI_API_KEY"]
VARIABLE = re.compile(r"\$\{(\w+)\}")

_SET_ELSEWHERE = {
    "model": "set `model` beside `name`",
    "messages": "matchbox writes the message",
    "input": "matchbox writes the message",
    "stream": "set `stream` beside `name`",
    "extra_body": "set `extra_body` beside `name`",
    "extra_headers": "set `extra_headers` beside `name`",
    "api_key": "keys stay in the environment; name the variable in `api_key_env`",
}


def is_reserved(name: str) -> bool:
    """Whether a row of this name would overwrite another result file."""
    return name.lower() == "leaderboard" or name.lower().endswith(".score")


class Retry(Section):
    attempts: Annotated[Count, Field(le=100)] = 6
    idle_timeout_s: float = Field(default=600, gt=0)
    backoff_s: float = Field(default=1, ge=0, le=60)


class Price(Section):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)
    batch_factor: float = Field(default=0.5, ge=0)


class Series(Section):
    """A checkpoint's place in a training run."""

    name: Text
    step: float


class Model(Section):
    name: str
    baseline: Text | None = None
    provider: str | None = None
    benchmarks: Several[Text] | None = None
    regimes: Several[Text] | None = None
    series: Series | None = None
    released: date | None = None

    model: Text | None = None
    base_url: Text | None = None
    api: Literal["chat", "responses", "messages"] = "chat"
    api_version: Text | None = None
    params: dict[str, JsonValue] = Field(default_factory=dict)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    revision: Text | None = None
    system: Text | None = None
    prompts: dict[str, Text] = Field(default_factory=dict)
    seed_per_repeat: bool = False

    api_key_env: Several[str] | None = Field(default=KEY_VARIABLES, min_length=1)
    extra_headers: dict[str, str] = Field(default_factory=dict)
    frozen: bool = False
    keep_finished: bool = False
    batch: bool = False
    batch_wait_s: float | None = Field(default=None, ge=0)
    stream: bool = False
    stream_usage: bool = True
    concurrency: Annotated[Count, Field(le=4096)] = 16
    requests_per_minute: float | None = Field(default=None, gt=0)
    shards: Count = 1
    price: Price | None = None
    budget_usd: float | None = Field(default=None, ge=0)

    @property
    def url(self) -> str:
        url = self.base_url or os.getenv("BASE_URL") or os.getenv("OPENAI_BASE_URL") or OPENAI_URL
        return url.strip().rstrip("/").removesuffix("/chat/completions")

    @property
    def asked(self) -> Json:
        """All that decides an answer besides the request. Transport settings are left out."""
        # Only when set, so that the keys of answers that were stored without them still serve.
        later = {"revision": self.revision, "system": self.system}
        return {
            "endpoint": self.url,
            "api": self.api,
            "model": self.model or self.name,
            "params": self.params | self.extra_body,
            **{name: value for name, value in later.items() if value is not None},
        }

    @field_validator("name")
    @classmethod
    def _name_is_a_file_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][\w.+:@-]{0,99}", name, re.ASCII):
            raise ValueError(
                f"{name!r} is used in file names, so keep to 100 letters, digits and . _ - + : @, "
                "starting with a letter or digit; the API's own id goes in `model`"
            )
        if is_reserved(name):
            raise ValueError(f"{name!r} would overwrite another result file; choose another name")
        return name

    @field_validator("params", "extra_body", "extra_headers", mode="before")
    @classmethod
    def _blank_is_empty(cls, value: object) -> object:
        return {} if value is None else value

    @field_validator("params", "extra_body")
    @classmethod
    def _only_parameters(cls, params: Json) -> Json:
        for key, advice in _SET_ELSEWHERE.items():
            if key in params:
                raise ValueError(f"`{key}` does not belong here: {advice}")
        return params

    @field_validator("api_key_env")
    @classmethod
    def _variable_names(cls, names: list[str] | None) -> list[str] | None:
        if not all(re.fullmatch(r"[A-Za-z_]\w{0,39}", name, re.ASCII) for name in names or []):
            raise ValueError("should be the name of an environment variable, not the key itself")
        return names

    @field_validator("extra_headers")
    @classmethod
    def _no_literal_secret(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w-]+", name, re.ASCII):
                raise ValueError(f"{name!r} is not a header's name")
            secret = re.search(r"(auth|authorization|key|token|secret|cookie)$", name.lower())
            if secret and not VARIABLE.search(value):
                raise ValueError(
                    f'{name} looks secret; keep it in the environment and write "${{MY_KEY}}"'
                )
        return headers

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.baseline:
            for_any_row = {"name", "baseline", "provider", "benchmarks", "regimes"}
            if unused := sorted(self.model_fields_set - for_any_row):
                raise ValueError(f"a baseline calls no API, so it takes no `{unused[0]}`")
            return self
        url = urlsplit(self.url)
        where = "base_url" if self.base_url else "$BASE_URL or $OPENAI_BASE_URL"
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError(f"{where} should start with http:// or https:// and name a host")
        if url.query or "@" in url.netloc:
            raise ValueError(
                f"{where} is saved with the results, so it takes no query or password; "
                "use `api_key_env`, `api_version` or `extra_headers`"
            )
        if self.budget_usd is not None and self.price is None:
            raise ValueError("`budget_usd` needs `price: {input: ..., output: ...}`")
        if self.shards > self.concurrency:
            raise ValueError("`shards` share `concurrency`, so there cannot be more of them")
        return self
