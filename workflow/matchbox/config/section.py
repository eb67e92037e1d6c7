"""What every part of the config shares."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        defer_build=True,
    )


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _no_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    return value


def _folder(value: object) -> object:
    text = str(value)
    if not isinstance(value, str | Path) or not text.strip() or "{" in text or "}" in text:
        raise ValueError("should be a folder's path, with no { or }")
    return Path(text).expanduser()


Several = Annotated[
    list[T], BeforeValidator(_as_list), AfterValidator(lambda values: list(dict.fromkeys(values)))
]
Count = Annotated[int, Field(ge=1), BeforeValidator(_no_switch)]
Folder = Annotated[Path, BeforeValidator(_folder)]
File = Annotated[Path, AfterValidator(Path.expanduser)]
Text = Annotated[str, Field(min_length=1)]
