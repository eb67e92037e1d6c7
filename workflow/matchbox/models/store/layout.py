"""How replies and bills are written in the store's lines. docs/store.md describes the format.

Release 1 takes an unknown field of a reply or a usage, or an unknown kind of line in a .jsonl
file, for damage. So newer facts stand beside those, and newer kinds of line in .ledger files.
"""

import math
from dataclasses import fields
from types import NoneType
from typing import Any, get_args

from matchbox.core.files import Json
from matchbox.core.reply import TOKEN_COUNTS, Ending, Rate, Reply, Usage

FORMAT = 1
ANSWERS, LEDGER = ".jsonl", ".ledger"

_LATER_USAGE = {field.name: field.default for field in fields(Usage)[len(TOKEN_COUNTS) :]}
_USAGE_TYPES = dict.fromkeys((*TOKEN_COUNTS, "cache_write_tokens"), (int,)) | {
    "reported_usd": (int, float, NoneType),
    "rate": (str,),
}
_REPLY_TYPES = {
    **dict.fromkeys(("text", "reasoning", "ending"), (str,)),
    **dict.fromkeys(("finish_reason", "served_model", "time"), (str, NoneType)),
    "latency_s": (int, float, NoneType),
}
_ENDINGS, _RATES = get_args(Ending), get_args(Rate)


def usage_fields(usage: Usage | None) -> Json:
    if usage is None:
        return {"usage": None}
    counts = {name: vars(usage)[name] for name in TOKEN_COUNTS}
    later = {n: vars(usage)[n] for n, usual in _LATER_USAGE.items() if vars(usage)[n] != usual}
    return {"usage": counts, "billing": later} if later else {"usage": counts}


def reply_fields(reply: Reply) -> Json:
    beside = usage_fields(reply.usage)
    known = {name: vars(reply)[name] for name in _REPLY_TYPES}
    return {"reply": known | {"usage": beside.pop("usage")}, **beside}


def usage_in(record: Json) -> Usage | None:
    counts = record.get("reply", record)["usage"]
    if counts is None:
        return None
    known = _known(counts | record.get("billing", {}), _USAGE_TYPES)
    if known.get("rate") not in _RATES:
        known["rate"] = "standard"
    return Usage(**known)


def reply_in(record: Json) -> Reply:
    known = _known(record["reply"], _REPLY_TYPES)
    if known.get("ending", "complete") not in _ENDINGS:
        known["ending"] = "unknown"
    return Reply(**known, usage=usage_in(record))


def text_in(record: Json, name: str) -> str:
    if not isinstance(value := record[name], str):
        raise TypeError(name)
    return value


def _known(given: Json, types: dict[str, Any]) -> Json:
    """Leaves out what a later release may have added. A value that cannot be is damage."""
    known = {name: value for name, value in given.items() if name in types}
    for name, value in known.items():
        kind = type(value)
        if kind not in types[name] or (kind in (int, float) and not 0 <= float(value) < math.inf):
            raise ValueError(name)
    return known
