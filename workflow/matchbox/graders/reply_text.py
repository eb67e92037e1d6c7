"""The text of a reply or a gold answer, in whatever form a caller holds it."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Rational, Real

_MODEL_ROLES = (None, "assistant", "model")
_TEXT_PARTS = (None, "text", "output_text")


def reply_text(reply: object) -> str:
    """What the model said last: never the user's words, a tool's, or the model's reasoning.

    `reply` is None, text, a chat message, or a list of chat messages or of content parts.
    Messages and parts are mappings, or objects with the same fields.
    """
    reply = _plain(reply)
    if isinstance(reply, str):
        return reply
    if isinstance(reply, bytes):
        return reply.decode(errors="replace")
    if isinstance(reply, Sequence):
        turns = [entry for entry in reply if _field(entry, "role")]
        spoken = [turn for turn in turns if _field(turn, "role") in _MODEL_ROLES]
        return "".join(map(reply_text, spoken[-1:] if turns else reply))
    if role := _field(reply, "role"):
        return reply_text(_field(reply, "content")) if role in _MODEL_ROLES else ""
    if reply is None or _field(reply, "type") not in _TEXT_PARTS:
        return ""
    return reply_text(_field(reply, "content") or _field(reply, "text"))


def gold_text(gold: object) -> str:
    """A gold answer as one would write it. A missing one (None, NaN) is empty."""
    if isinstance(gold, Real | Decimal) and not isinstance(gold, Rational):
        return _decimal_text(gold)
    gold = _plain(gold)
    if isinstance(gold, list | tuple | set | frozenset):
        entries = [gold_text(entry) for entry in gold]
        if isinstance(gold, set | frozenset):
            return rf"\{{{', '.join(sorted(entries))}\}}"
        return f"({', '.join(entries)})" if isinstance(gold, tuple) else ", ".join(entries)
    if isinstance(gold, complex):
        sign = "-" if gold.imag < 0 else "+"
        return f"{gold_text(gold.real)} {sign} {gold_text(abs(gold.imag))}i"
    if isinstance(gold, int) and not isinstance(gold, bool):
        return f"{Decimal(gold):f}"  # str() refuses a long integer
    return "" if gold is None else str(gold)


def _decimal_text(value: Real | Decimal) -> str:
    """Its shortest digits, with no exponent: 1e-07 could be read as e, less seven."""
    digits = Decimal(str(value))
    if not digits.is_finite():
        return "" if math.isnan(digits) else r"-\infty" if digits < 0 else r"\infty"
    return f"{digits:f}".removesuffix(".0")


def _plain(value: object) -> object:
    """An array or a scalar of numpy's or pandas' becomes its Python equivalent."""
    return value.tolist() if hasattr(value, "tolist") else value


def _field(entry: object, name: str) -> object:
    return entry.get(name) if isinstance(entry, Mapping) else getattr(entry, name, None)
