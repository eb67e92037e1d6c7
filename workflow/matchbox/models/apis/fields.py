"""Read a body's fields. Endpoints omit, null or mistype any of them."""

import json

import msgspec

from matchbox.core.files import Json


def parsed(text: str) -> object:
    """The JSON value, or else the text itself."""
    # msgspec is several times as fast, but refuses the lone surrogates and NaN that models send.
    for decode in (msgspec.json.decode, json.loads):
        try:
            return decode(text)
        except (ValueError, RecursionError):
            continue
    return text


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def text_of(value: object) -> str:
    """A string, or the joined `text` of a list of parts."""
    if isinstance(value, list):
        return "".join(
            text_of(part.get("text") if isinstance(part, dict) else part) for part in value
        )
    return value if isinstance(value, str) else ""


def amount(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None


def count(value: object) -> int:
    return int(amount(value) or 0)
