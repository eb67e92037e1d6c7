"""What a failed call means: try again, give up on the item, or stop the model."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from matchbox.config.model import Model
from matchbox.core.reply import Usage

Kind = Literal[
    "transient",  # try again
    "throttled",  # try again, more slowly
    "quota",  # as throttled, but it may be for good
    "silent",  # the wait ran out, and would again
    "item",  # this request is refused
    "no_pictures",  # every request with a picture is refused
    "fatal",  # every request is refused
]


@dataclass(frozen=True)
class Failure:
    kind: Kind
    cause: str
    advice: str = "Run again: only what is missing is asked."
    retry_after_s: float | None = None
    usage: Usage | None = None  # what was billed all the same
    cut_off: bool = False  # it may have been billed, and no usage says for how much


@dataclass(frozen=True)
class Fault:
    """An error as the endpoint reported it, under any status."""

    status: int
    body: object
    usage: Usage | None = None
    retry_after_s: float | None = None
    cut_off: bool = False


_ABOUT_THE_ITEM = re.compile(
    r"context.(length|window)|too long|content.(filter|policy|management)|inspection.failed"
    r"|moderation|flagged|inappropriate",
)
_BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|expired).{0,12}api.key|api.key.{0,12}(invalid|not valid|expired)"
    r"|authentication.error"
)
_NO_SUCH_MODEL = re.compile(
    r"model.not.(found|exist)|(unknown|invalid|no such|not a valid) model"
    r"|model \S+ (does not exist|not found)"
)
_NEEDS_STREAM = re.compile(
    r"non-stream|only.{0,30}stream|enable.{0,10}stream"
    r"|stream.{0,20}(required|must be (set to )?true)"
)
_REFUSAL = re.compile(
    r"support|invalid|unknown|unrecogni|unexpected|not (allowed|permitted|enabled|valid)|must |"
    r"should be|range|too (large|high|small|low)|deprecated|cannot|exceed"
)


def disk_failure(error: OSError) -> Failure:
    cause = f"the store cannot be written: {error.strerror}"
    return Failure("fatal", cause, "Free some disk space or change `store`, and run again.")


def classify(fault: Fault, model: Model) -> Failure:
    error = _innermost_error(fault.body)
    status, code = fault.status, str(error.get("code"))
    if status == 200 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)
    said = str(error.get("message") or error.get("detail") or error or "no details")
    cause = f"HTTP {status}: {said}"
    words = f"{code} {error.get('type')} {said}".lower()[:5000]

    def failure(kind: Kind, advice: str = Failure.advice) -> Failure:
        # A gateway that stops waiting does not stop the model behind it.
        cut_off = not fault.usage and (fault.cut_off or status in (504, 524))
        return Failure(kind, cause, advice, fault.retry_after_s, fault.usage, cut_off)

    if "insufficient_quota" in words:
        return failure("quota", "Add credit, or set `requests_per_minute` if the quota is a rate.")
    if status == 429 or (status == 200 and "rate_limit" in words):
        return failure("throttled", "Lower `concurrency` or set `requests_per_minute`; run again.")
    if status == 402:
        return failure("fatal", "Add credit to the account, and run again.")
    about_the_item = failure("item", "The endpoint refuses these items; the next run tries again.")
    if status in (200, 400, 403, 413, 422) and _ABOUT_THE_ITEM.search(words):
        return about_the_item
    if status in (401, 403) or (status < 500 and _BAD_KEY.search(words)):
        if variables := " or ".join(model.api_key_env or []):
            return failure("fatal", f"Set {variables} to a key that may use this model.")
        return failure("fatal", "No key was sent: set API_KEY, and name it in `api_key_env`.")
    if (
        status in (404, 405)
        or 300 <= status < 400
        or (status < 500 and _NO_SUCH_MODEL.search(words))
    ):
        return failure("fatal", "Check `model`, `api` and `base_url`, which often ends in /v1.")
    if status in (200, 400, 422, 500, 501):
        if status != 500 and not model.stream and _NEEDS_STREAM.search(words):
            return failure("fatal", "Set `stream: true` for this model.")
        if key := _refused_key(str(error.get("param")), said.lower()[:5000], model):
            return failure("fatal", f"Change or remove `{key}` in this model's config.")
    if status in (200, 408, 409, 425) or status >= 500:
        return failure("transient")
    return about_the_item


def _innermost_error(body: object) -> dict[str, object]:
    """Errors come bare, in a list, under `error`, as text, or inside a router's own error."""
    if isinstance(body, list) and body:
        return _innermost_error(body[0])
    if not isinstance(body, dict):
        return {"message": re.sub(r"<[^<>]*>", " ", str(body))} if body else {}
    if isinstance(body.get("error"), dict | list):
        return _innermost_error(body["error"])
    if isinstance(metadata := body.get("metadata"), dict) and (raw := metadata.get("raw")):
        detail = raw if isinstance(raw, str) else json.dumps(raw)
        return {**body, "message": f"{body.get('message')}: {detail}"}
    return {"message": body.get("error"), **body} if body.get("error") else body


def _refused_key(param: str, said: str, model: Model) -> str | None:
    """The config key behind a parameter that the error names."""
    sent = dict(_config_keys(model))
    if (root := re.split(r"[.\[]", param)[0]) in sent:
        return sent[root]
    if not _REFUSAL.search(said):
        return None
    named = []
    for name, key in sent.items():
        # `n`, `stop` or `stream` could be plain words, so those count only in quotes.
        plain_word = "_" not in name and name not in ("temperature", "seed", "logprobs")
        edge = r"""['"`]""" if plain_word else r"\b"
        if found := re.search(f"{edge}{re.escape(name.lower())}{edge}", said):
            named.append((found.start(), key))
    return min(named)[1] if named else None


def _config_keys(model: Model) -> Iterator[tuple[str, str]]:
    yield from ((name, f"params.{name}") for name in model.params)
    yield from ((name, f"extra_body.{name}") for name in model.extra_body)
    if model.stream:
        yield from (("stream", "stream: true"), ("stream_options", "stream_usage"))
