"""What a failed call means: try again, give up on the item, or stop the model."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from matchbox.config.model import Model
from matchbox.core.reply import Reply, Usage
from matchbox.models.apis.fields import mapping

Kind = Literal[
    "transient",  # try again
    "throttled",  # try again, more slowly
    "quota",  # as throttled, but it may be for good
    "silent",  # the wait ran out, and would again
    "empty",  # the reply finished and was billed, but holds no text
    "item",  # this request is refused
    "no_pictures",  # every request with a picture is refused
    "fatal",  # every request is refused
]


@dataclass(frozen=True)
class Failure:
    """Why a call gave no answer, and what to do about it."""

    kind: Kind
    cause: str
    advice: str = "Run again: only what is missing is asked."
    retry_after_s: float | None = None
    usage: Usage | None = None  # what was billed all the same
    cut_off: bool = False  # it may have been billed, and no usage says for how much
    reply: Reply | None = None  # a finished reply with no text, to keep if no better one comes


@dataclass(frozen=True)
class Fault:
    """An error as the endpoint reported it, under any status."""

    status: int
    body: object
    usage: Usage | None = None
    retry_after_s: float | None = None
    cut_off: bool = False


def disk_failure(error: OSError) -> Failure:
    cause = f"the store cannot be written: {error.strerror}"
    return Failure("fatal", cause, "Free some disk space or change `store`, and run again.")


# Anthropic's, for errors that come inside a stream or a batch, with no status of their own.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}
_PASSING_LIMIT = re.compile(r"error-code#token-limit|in_flight_budget_exhausted|capacity_exceeded")
_ACCOUNT = re.compile(
    r"arrearage|good standing|credit balance|specified.{0,20}usage limit|spend_limit_reached"
    r"|insufficient.(account.)?(balance|credit|funds)|billing.(hard.limit|not.active)"
    r"|(account|organization).{0,20}(suspended|deactivated|disabled|restricted)"
    r"|data_residency_mismatch|budget has been exceeded|location is not supported"
)
_TEXT_ONLY = re.compile(
    # Not "does not support images over 20 MB", which is about one picture.
    r"(no |not |n't ).{0,30}supports? (images?\b(?! (?!input|in )\w)|image_|vision|multi-?modal)"
    r"|(image.inputs?|image_url|vision)\W.{0,12}(not|only) (supported|enabled)"
    r"|(?<!multiple )(?<!animated )images are not supported (by|for|on|with)"
    r"|not an? (multi-?modal|vision)|unknown variant .image_url|at most 0 image"
    r"|required for image input|content.{0,3} must be a string"
)
_ABOUT_THE_ITEM = re.compile(
    r"context.(length|window|limit|size)|too long|(model|prompt|input) length|input token count"
    r"|`inputs` tokens|reduce the length|request.too.large"
    r"|content.(filter|policy|management)|inspection.failed|moderation|flagged|inappropriate"
    r"|signature. in|encrypted.content"
    # The codes of a Responses stream's final errors, with which the words begin.
    r"|^(invalid_prompt|\w+_policy(_violation)?|(?!server_error)\w*image\w*) "
)
# More than a minute's allowance of tokens, so that no wait lets it through.
_LARGER_THAN_THE_LIMIT = re.compile(r"request too large for")
_BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|expired).{0,12}api.key|api.key.{0,12}(invalid|not valid|expired)"
    r"|valid api.key|authentication.error"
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
    r"should be|range|too (large|high|small|low)|deprecated|cannot|exceed|maximum allowed"
)
# `n`, `stop` or `stream` could be plain words, so such names count only in quotes.
_NO_PLAIN_WORDS = ("temperature", "seed", "logprobs", "thinking")

_Finding = tuple[Kind, str]  # with the advice
_OF_THE_ITEM: _Finding = ("item", "The endpoint refuses these items; the next run tries again.")
_THROTTLED: _Finding = ("throttled", "Lower `concurrency` or set `requests_per_minute`; run again.")


def classify(fault: Fault, model: Model) -> Failure:
    error = _innermost_error(fault.body)
    status, code = fault.status, str(error.get("code"))
    if status == 200:
        is_status = re.fullmatch(r"[45]\d\d", code)
        by_type = 429 if "rate_limit" in code else _STATUS_OF_TYPE.get(str(error.get("type")), 200)
        status = int(code) if is_status else by_type
    said = str(error.get("message") or error.get("detail") or error or "no details")
    reasons = [error.get("details"), mapping(error.get("metadata")).get("reason")]
    words = f"{code} {error.get('type')} {said[:5000]} {str(reasons)[:1000]}".lower()
    kind, advice = (
        _of_the_account(status, words)
        or _of_the_request(status, words, model)
        or _of_a_setting(status, str(error.get("param")), said.lower()[:5000], model)
        or (("transient", Failure.advice) if _may_pass(status) else _OF_THE_ITEM)
    )
    # A gateway that stops waiting does not stop the model behind it.
    cut_off = not fault.usage and (fault.cut_off or status in (504, 524))
    return Failure(
        kind, f"HTTP {status}: {said}", advice, fault.retry_after_s, fault.usage, cut_off
    )


def blamed_for_streaming(
    fault: Fault, model: Model
) -> Literal["stream", "stream_options", "anything"] | None:
    """What an unbilled refusal may be about, if it may be about streaming.

    `anything` means that it names no cause that we know.
    """
    if fault.usage or fault.cut_off:
        return None
    words = str(fault.body)[:5000].lower()
    is_refusal = fault.status in (400, 406, 415, 422, 501)
    may_be_one = fault.status in (200, 403, 404, 405, 500) and _REFUSAL.search(words)
    if (is_refusal or may_be_one) and re.search(r"stream_?options|include_usage", words):
        return "stream_options"
    if (is_refusal or may_be_one) and re.search(r"(?<![a-z])stream", words):
        return "stream"
    if not is_refusal or re.search(r"image|picture", words):
        return None
    is_unexplained = classify(fault, model).kind in ("item", "transient")
    code = _innermost_error(fault.body).get("code")
    return "anything" if is_unexplained and not _ABOUT_THE_ITEM.search(f"{code} {words}") else None


def _may_pass(status: int) -> bool:
    return status in (200, 408, 409, 425) or status >= 500


def _of_the_account(status: int, words: str) -> _Finding | None:
    if status == 429 and _LARGER_THAN_THE_LIMIT.search(words):
        return "item", "Lower the token limit in `params`, or raise the account's rate limit."
    if _PASSING_LIMIT.search(words):
        return _THROTTLED
    if "insufficient_quota" in words:
        return "quota", "Add credit, or set `requests_per_minute` if the quota is a rate."
    if status == 402 or (status < 500 and _ACCOUNT.search(words)):
        return "fatal", "The account is at fault: add credit or lift its limit, and run again."
    if status in (429, 498) or (status == 200 and "rate_limit" in words):
        return _THROTTLED
    if status == 407:
        return "fatal", "Give the proxy's variable a user and password that it accepts."
    return None


def _of_the_request(status: int, words: str, model: Model) -> _Finding | None:
    if _TEXT_ONLY.search(words):
        advice = "The model is text-only: keep it to such tasks with `benchmarks` or `regimes`."
        return "no_pictures", advice
    if status in (200, 400, 403, 413, 422) and _ABOUT_THE_ITEM.search(words):
        return _OF_THE_ITEM
    if status in (401, 403) or (status < 500 and _BAD_KEY.search(words)):
        if variables := " or ".join(model.api_key_env or []):
            return "fatal", f"Set {variables} to a key that may use this model."
        return "fatal", "No key was sent: name the variable that holds one in `api_key_env`."
    misdirected = status in (404, 405) or 300 <= status < 400
    if misdirected or (status < 500 and _NO_SUCH_MODEL.search(words)):
        return "fatal", "Check `model`, `api` and `base_url`, which often ends in /v1."
    return None


def _of_a_setting(status: int, param: str, said: str, model: Model) -> _Finding | None:
    if status not in (200, 400, 422, 500, 501):
        return None
    if status != 500 and model.stream is False and _NEEDS_STREAM.search(said):
        return "fatal", "This model must stream: remove `stream: false`, or set `stream: true`."
    refuses_store = param == "store" or re.search(r"""['"`]store['"`]""", said)
    if refuses_store and model.api == "responses" and "store" not in model.parameters:
        return (
            "fatal",
            "The endpoint refuses `store: false`; `params: {store: null}` leaves it out.",
        )
    if key := _refused_key(param, said, model):
        return "fatal", f"Change or remove `{key}` in this model's config."
    return None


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
        is_plain_word = "_" not in name and " " not in name and name not in _NO_PLAIN_WORDS
        edge = r"""(^|['"`.:])""" if is_plain_word else r"\b"
        if found := re.search(f"{edge}{re.escape(name.lower())}{edge}", said):
            named.append((found.start(), key))
    return min(named)[1] if named else None


def _config_keys(model: Model) -> Iterator[tuple[str, str]]:
    yield from ((name, f"params.{name}") for name in model.params)
    yield from ((name, f"extra_body.{name}") for name in model.extra_body)
    if model.system:
        nouns = ("role", "message", "prompt", "instruction")
        names = ("system", "developer instruction", *(f"system {noun}" for noun in nouns))
        yield from ((name, "system") for name in names)
    if model.stream:
        yield from (("stream", "stream: true"), ("stream_options", "stream_usage"))
