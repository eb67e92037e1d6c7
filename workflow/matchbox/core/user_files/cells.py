"""A table's column names, and its typed cells as text."""

import math
import re
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """What `Problem idx` and `problem_idx` have in common."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def cell_text(value: object) -> str:
    """Raises ValueError, with the rest of a sentence about the column, if it has no such form."""
    if isinstance(value, dict | list | tuple):
        raise ValueError("should be text")
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise ValueError("should be text, not binary data") from None
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _float_text(value: float) -> str:
    if math.isnan(value):  # how pandas marks an empty cell
        return ""
    if abs(value) >= 2**53:
        raise ValueError(f"is the float {value}, which has lost its digits; store it as text")
    return f"{Decimal(repr(value)):f}".removesuffix(".0")
