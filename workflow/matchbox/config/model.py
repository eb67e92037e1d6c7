"""One entry of `models`, the checks across entries, and the retry policy's settings."""

import os
import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal, Self, TypeGuard
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    ModelWrapValidatorHandler,
    StringConstraints,
    field_validator,
    model_validator,
)

from matchbox.config import request_checks as checks
from matchbox.config.price import Price as Price
from matchbox.config.price import asked_context, listed_price
from matchbox.config.public import NAMED_ENDPOINT
from matchbox.config.secrets import endpoint_variables, expand, masked_url, plain_url, value_of
from matchbox.config.section import Count, Section, Several, Text
from matchbox.core.files import Json, digest, is_reserved
from matchbox.core.reply import Rate

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com/v1"
# The variable for a key to any endpoint, and those that belong to one provider.
ANY_KEY = "API_KEY"
PROVIDER_KEYS = {"api.openai.com": "OPENAI_API_KEY", "api.anthropic.com": "ANTHROPIC_API_KEY"}
NAME_THE_KEYS = (
    "name each one's own variable in `api_key_env`, or write `api_key_env: null` if it needs no key"
)
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_SEEDS = ("seed", "random_seed")  # the second is Mistral's
_GREEDY = (("temperature", 0), ("top_k", 1), ("do_sample", False))
# What a host's chat endpoint takes without an error, and without any effect.
IGNORED_IN_CHAT = {
    "api.anthropic.com": ("reasoning_effort", "seed", "service_tier", "response_format"),
}
NO_FLEX_DISCOUNT = ("api.groq.com",)
MAX_SHOTS = 200
CONVERSATION_KEYS = ("shots", "feedback", "reprompt", "tools", "max_turns")
_FOR_ANY_ROW = {
    *("name", "baseline", "provider", "benchmarks", "regimes"),
    *("series", "released", "prompts"),
}

_BlankIsEmpty = BeforeValidator(lambda value: {} if value is None else value)
_Parameters = Annotated[
    dict[str, JsonValue], _BlankIsEmpty, AfterValidator(checks.check_parameters)
]
_Headers = Annotated[dict[str, str], _BlankIsEmpty, AfterValidator(checks.check_headers)]
_VariableName = Annotated[str, AfterValidator(checks.check_variable_name)]


def token_limit(parameters: Json) -> int | None:
    limits = (parameters.get(name) for name in TOKEN_LIMITS)
    # Some servers take -1 for no limit.
    return max((int(n) for n in limits if _is_number(n) and n >= 1), default=None)


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _origin(url: str) -> tuple[str, str]:
    """The scheme, and the host with any port that is not the scheme's own."""
    scheme, _, rest = url.strip().lower().partition("://")
    host = rest.partition("/")[0]
    return scheme, host.removesuffix(":443" if scheme == "https" else ":80")


class Retry(Section):
    attempts: Annotated[Count, Field(le=100)] = 6
    idle_timeout_s: float = Field(default=600, gt=0)
    backoff_s: float = Field(default=1, ge=0, le=60)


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
    endpoint: Text | None = None
    api: Literal["chat", "responses", "messages"] = "chat"
    api_version: Text | None = None
    params: Annotated[_Parameters, AfterValidator(checks.check_not_the_sdks_extra_body)] = Field(
        default_factory=dict
    )
    extra_body: _Parameters = Field(default_factory=dict)
    revision: Text | None = None
    system: Annotated[Text, StringConstraints(strip_whitespace=False)] | None = None
    prompts: Annotated[dict[str, Text], _BlankIsEmpty] = Field(default_factory=dict)
    seed_per_repeat: bool | None = None

    shots: int | dict[str, int] = 0  # for every benchmark, or by benchmark
    feedback: int = 0
    reprompt: bool = False
    tools: Several[Literal["python"]] = Field(default_factory=list)
    max_turns: Annotated[Count, Field(le=1000)] = 20

    # Unless it is given, the host decides it: see `_default_key_variables`.
    api_key_env: Several[_VariableName] | None = Field(default=[ANY_KEY], min_length=1)
    extra_headers: _Headers = Field(default_factory=dict)
    frozen: bool = False
    keep_finished: bool = False
    batch: bool = False
    batch_wait_s: float | None = Field(default=None, ge=0)
    stream: bool | None = None  # None streams wherever the endpoint can
    stream_usage: bool = True
    concurrency: Annotated[Count, Field(le=4096)] = 16
    requests_per_minute: float | None = Field(default=None, gt=0)
    shards: Count = 1
    price: Price | None = None
    expected_output_tokens: Count | None = None
    budget_usd: float | None = Field(default=None, ge=0)

    @property
    def url(self) -> str:
        """As typed: a `${VARIABLE}` in it is filled in only for a call."""
        url = self.base_url or os.getenv("BASE_URL")
        if self.api == "messages":
            return plain_url(url or ANTHROPIC_URL).removesuffix("/messages")
        return plain_url(url or os.getenv("OPENAI_BASE_URL") or OPENAI_URL)

    @property
    def host(self) -> str:
        return urlsplit(expand(self.url)).hostname or ""

    def is_at(self, domain: str) -> bool:
        return f".{self.host}".endswith(f".{domain}")

    @property
    def address_is_unknown(self) -> bool:
        """Whether the environment lacks what says where the calls go, so that none can be made."""
        if self.base_url or os.getenv("BASE_URL"):
            return not all(map(value_of, endpoint_variables(self.url)))
        variables = ["OPENAI_BASE_URL", *(self.api_key_env or [])]
        return not any(map(value_of, variables))

    @property
    def parameters(self) -> Json:
        return self.params | self.extra_body

    @property
    def key_variable(self) -> str | None:
        """The variable whose key is sent: the first of `api_key_env` that is set."""
        return next(filter(value_of, self.api_key_env or []), None)

    @property
    def sends_any_key(self) -> bool:
        """Whether its calls would carry $API_KEY, which belongs to no particular host."""
        return self.key_variable == ANY_KEY and not self.address_is_unknown

    @property
    def token_limit(self) -> int | None:
        return token_limit(self.parameters)

    @property
    def rate(self) -> Rate:
        """The rate that the entry asks to be billed at."""
        is_flex = self.parameters.get("service_tier") == "flex" and self.has_flex_discount
        return "batch" if self.batch else "flex" if is_flex else "standard"

    @property
    def own_seeds(self) -> bool:
        """Whether each repeat is sent a seed of its own, counted up from the entry's."""
        return self.seed_per_repeat is not False and bool(self._seeds())

    @property
    def repeats_may_be_copies(self) -> bool:
        """Whether they share a seed or are decoded greedily. Some APIs nest such settings."""
        nested = [value for value in self.parameters.values() if isinstance(value, dict)]
        has_one_seed = bool(self._seeds()) and not self.own_seeds
        has_one_seed |= any(each.get("seed") not in (None, -1) for each in nested)
        pairs = (pair for each in (self.parameters, *nested) for pair in each.items())
        return has_one_seed or any(pair in _GREEDY for pair in pairs)

    def shots_in(self, benchmark: str) -> int:
        return self.shots.get(benchmark, 0) if isinstance(self.shots, dict) else self.shots

    @property
    def has_follow_ups(self) -> bool:
        """Whether a reply's verdict decides if another turn follows."""
        return bool(self.feedback or self.reprompt)

    @property
    def has_later_turns(self) -> bool:
        return self.has_follow_ups or bool(self.tools)

    @property
    def most_turns(self) -> int:
        """The most replies that one repeat of one item can take."""
        answers = 1 + self.feedback + self.reprompt
        return self.max_turns if self.tools else min(answers, self.max_turns)

    @property
    def conversation_settings(self) -> Json:
        """Those of the conversation's keys that have an effect. It is empty for a plain entry."""
        given = {key: getattr(self, key) for key in CONVERSATION_KEYS}
        if isinstance(self.shots, dict):
            given["shots"] = {name: count for name, count in self.shots.items() if count}
        if not self.tools and self.max_turns > self.feedback + self.reprompt:
            del given["max_turns"]
        return {key: value for key, value in given.items() if value}

    def params_for(self, repeat: int) -> Json:
        """The parameters that one repeat is sent in place of the entry's."""
        seeds = self._seeds() if self.own_seeds else {}
        return {name: seed + repeat for name, seed in seeds.items()}

    def _seeds(self) -> dict[str, int]:
        given = {name: str(self.parameters.get(name)).removesuffix(".0") for name in _SEEDS}
        seeds = {name: int(n) for name, n in given.items() if re.fullmatch(r"-?\d+", n)}
        # Local servers take -1 for a random seed.
        return {name: n for name, n in seeds.items() if n != -1 or self.seed_per_repeat}

    @property
    def ignored_parameters(self) -> list[str]:
        ignored = IGNORED_IN_CHAT.get(self.host, ()) if self.api == "chat" else ()
        return [name for name in ignored if name in self.parameters]

    @property
    def has_flex_discount(self) -> bool:
        return self.host not in NO_FLEX_DISCOUNT

    @property
    def why_no_price(self) -> str:
        auto = "" if "price" in self.model_fields_set else "`price: auto` or "
        typed = "`price: {input: ..., output: ...}`"
        terms = [f"`{name}: {value}`" for name, value in asked_context(self.parameters).items()]
        terms += ["`batch: true`"] * self.batch
        terms += ["its tools"] * checks.has_unlisted_fees(self.parameters)
        asked = f" with {' and '.join(terms)}" if terms and not auto else ""
        return f"no price is known for {self.model or self.name!r}{asked}; set {auto}{typed}"

    @property
    def why_no_budget(self) -> str | None:
        """What a budget needs and this entry lacks: the most that a call can cost must be known."""
        if self.frozen or self.baseline or (self.price and self.price.is_free):
            return None
        if self.price is None:
            return f"needs `price`, and {self.why_no_price}"
        if self.token_limit is None:
            name = "max_output_tokens" if self.api == "responses" else "max_tokens"
            if self.api == "chat" and self.is_at("api.openai.com"):
                name = "max_completion_tokens"
            return (
                "needs a token limit, or one long reply could pass it; set "
                f"`params: {{{name}: ...}}`. "
                "With `keep_finished: true`, stored replies that finished within it still serve"
            )
        if self.parameters.get("tools") or "web_search_options" in self.parameters:
            return "cannot hold what a provider's own tools cost; remove them or the budget"
        return None

    @property
    def asked(self) -> Json:
        """All that decides an answer besides the request. Transport settings are left out.

        It may hold private text, so results show `public(asked)`.
        """
        asked = self.asked_at_url
        if self.endpoint:
            asked.pop("endpoint_digest", None)
            asked["endpoint"] = NAMED_ENDPOINT + self.endpoint
        return asked

    @property
    def asked_at_url(self) -> Json:
        """What `asked` would be without `endpoint`."""
        # Only when set, so that the keys of answers that were stored without them still serve.
        later = {
            "revision": self.revision,
            "system": self.system,
            "endpoint_digest": self._endpoint_digest(),
        }
        return {
            "endpoint": self.url,
            "api": self.api,
            "model": self.model or self.name,
            "params": self.parameters,
            **{name: value for name, value in later.items() if value is not None},
        }

    def _endpoint_digest(self) -> str | None:
        """Tells apart the endpoints that a variable can stand for. A new key changes nothing."""
        if not (deciding := endpoint_variables(self.url)) or self.address_is_unknown:
            return None
        return digest(masked_url(plain_url(expand(self.url, deciding.__contains__))))[:16]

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

    @field_validator("endpoint")
    @classmethod
    def _endpoint_is_a_name(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[\w.+@-]{1,100}", name):
            raise ValueError("should be a short name such as `lab`; the address goes in `base_url`")
        return name

    @field_validator("shots", mode="before")
    @classmethod
    def _counts_of_examples(cls, shots: object) -> object:
        counts = shots.values() if isinstance(shots, dict) else [shots]
        if not all(str(n).isdecimal() and int(str(n)) <= MAX_SHOTS for n in counts):
            raise ValueError(
                f"should be a number of examples from 0 to {MAX_SHOTS}, or one for each "
                "benchmark, as in {gsm8k: 8}"
            )
        return shots

    @field_validator("feedback", mode="before")
    @classmethod
    def _count_of_tries(cls, tries: object) -> object:
        if not str(tries).isdecimal() or int(str(tries)) >= 1000:
            raise ValueError("should be the number of further tries, such as 2")
        return tries

    @field_validator("price", mode="before")
    @classmethod
    def _auto_or_rates(cls, price: object) -> object:
        if isinstance(price, str | float | int):
            raise ValueError("should be `auto`, or dollars per million: {input: ..., output: ...}")
        return price

    @field_validator("budget_usd", mode="before")
    @classmethod
    def _not_blank(cls, budget: object) -> object:
        if budget == "":
            raise ValueError("is blank; give an amount, or remove the line to have no budget")
        return budget

    @model_validator(mode="wrap")
    @classmethod
    def _settled(cls, entry: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Resolve `price: auto` and the key's variables, so that no other code has to."""
        if not isinstance(entry, dict):
            return validate(entry)
        auto = entry.get("price") == "auto"
        model = validate({**entry, "price": None} if auto else entry)
        settled = vars(model)  # frozen, but not yet handed out
        if "api_key_env" not in entry:
            settled["api_key_env"] = model._default_key_variables()
        model._check_together()
        if auto and not checks.has_unlisted_fees(model.parameters):
            name, asked = model.model or model.name, asked_context(model.parameters)
            settled["price"] = listed_price(name, expand(model.url), asked, model.rate)
        if model.budget_usd is not None and model.why_no_budget:
            raise ValueError(f"`budget_usd` {model.why_no_budget}")
        return model

    def _default_key_variables(self) -> list[str]:
        """A provider's variable goes only to that provider, and OpenAI's to $OPENAI_BASE_URL."""
        scheme, host = origin = _origin(expand(self.url))
        for domain, variable in PROVIDER_KEYS.items():
            if scheme == "https" and f".{host}".endswith(f".{domain}"):
                return [variable, ANY_KEY]
        is_openais = origin == _origin(os.getenv("OPENAI_BASE_URL", ""))
        return [ANY_KEY, "OPENAI_API_KEY"] if is_openais else [ANY_KEY]

    def _check_together(self) -> None:
        if self.baseline:
            if unused := sorted(self.model_fields_set - _FOR_ANY_ROW):
                raise ValueError(f"a baseline calls no API, so it takes no `{unused[0]}`")
            return
        where = "base_url" if self.base_url else "$BASE_URL or $OPENAI_BASE_URL"
        checks.check_url(self.url, where, self.api_key_env or [])
        if not self.frozen:
            checks.check_worth_buying(self.api, self.parameters, self.ignored_parameters)
        if self.system and {"system", "instructions"} & set(self.parameters):
            raise ValueError("`system` is set twice: beside `name`, and among the parameters")
        if self.seed_per_repeat and not self._seeds():
            raise ValueError("`seed_per_repeat` counts up from `params: {seed: ...}`; set one")
        if self.feedback >= self.max_turns and "max_turns" not in self.model_fields_set:
            raise ValueError(f"`feedback` needs more than {self.max_turns} turns; set `max_turns`")
        if self.shards > self.concurrency:
            raise ValueError("`shards` share `concurrency`, so there cannot be more of them")


def check_entries(models: Sequence[Model], study_budget_usd: float | None) -> None:
    """Refuse what only the entries together show to be wrong. `models` includes the judge."""
    live = [model for model in models if not model.frozen and not model.baseline]
    for model in live if study_budget_usd is not None else ():
        if why := model.why_no_budget:
            raise ValueError(f"for {model.name!r}, the study's `budget_usd` {why}")
    if conflict := key_conflict(live):
        raise ValueError(f"{conflict}; {NAME_THE_KEYS}")


def key_conflict(models: Sequence[Model]) -> str | None:
    """Why these entries cannot all make calls, if they would send one key to two hosts."""
    sharing = [model for model in models if model.sends_any_key]
    # Ports of one machine count as two hosts, unless every entry asks for this very variable.
    all_name_it = all(
        "api_key_env" in m.model_fields_set and m.api_key_env == [ANY_KEY] for m in sharing
    )
    by_host = {m.host if all_name_it else _origin(expand(m.url))[1]: m for m in sharing}
    if len(by_host) < 2:
        return None
    first, second = (model.name for model in list(by_host.values())[:2])
    return f"${ANY_KEY} would go to two hosts, those of {first!r} and {second!r}"
