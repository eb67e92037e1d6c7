"""The records of a JSON list, or of JSON values one after another, a few at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.user_files.utf8 import read_chunks

_GAP = re.compile(r"[\s,\ufeff]*")  # a mark survives inside files joined by `cat`
_LAST_WORD = re.compile(r"[\w\\.+-]{0,11}\s*")
# Decimals stay the text that was typed.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)


class CutOffError(MatchboxError):
    def __init__(self, where: str) -> None:
        super().__init__(f"{where}: the file ends in the middle of its records")
        self.where = where


def json_records(path: Path) -> Iterator[tuple[str, object]]:
    window = _Window(path)
    in_list = window.next_character() == "["
    window.advance(window.position + in_list)
    while (character := window.next_character()) and not (in_list and character == "]"):
        yield f"line {window.line}", window.next_value()
    if in_list:
        if not character:
            raise CutOffError(f"{path}, line {window.last_line}")
        window.advance(window.position + 1)
        if window.next_character():
            raise MatchboxError(f"{window.where}: not valid JSON: more follows the list's end")


class _Window:
    """The part of a file that is being read. A file of pictures would not fit in memory."""

    def __init__(self, path: Path) -> None:
        self._path, self._chunks = path, read_chunks(path)
        self._text = ""
        self.position = 0
        self.line = self.last_line = 1  # here, and where the last value ended

    @property
    def where(self) -> str:
        return f"{self._path}, line {self.line}"

    def advance(self, position: int) -> None:
        self.line += self._text.count("\n", self.position, position)
        self.position = position

    def next_character(self) -> str:
        """Passes what lies between records. Empty at the file's end."""
        while True:
            if gap := _GAP.match(self._text, self.position):
                self.advance(gap.end())
            if self.position < len(self._text) or not self._widen():
                return self._text[self.position : self.position + 1]

    def next_value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self.position)
            except json.JSONDecodeError as error:
                if not self._ran_out(error):
                    line = self.line + self._text.count("\n", self.position, error.pos)
                    where = f"{self._path}, line {line}"
                    raise MatchboxError(f"{where}: not valid JSON: {error.msg}") from None
                if not self._widen():
                    if self._text[self.position] == "{":
                        raise CutOffError(self.where) from None
                    raise MatchboxError(f"{self.where}: not valid JSON: {error.msg}") from None
            except (ValueError, RecursionError):
                raise MatchboxError(f"{self.where}: a value is too long or too deep") from None
            else:
                self.advance(end)
                self.last_line = self.line
                return value

    def _ran_out(self, error: json.JSONDecodeError) -> bool:
        unclosed = error.msg.startswith("Unterminated")
        return unclosed or bool(_LAST_WORD.fullmatch(self._text, error.pos))

    def _widen(self) -> bool:
        """At least doubles what is unread, so that a long record is not parsed over and over."""
        unread, added = self._text[self.position :], ""
        for chunk in self._chunks:
            if len(added := added + chunk) > len(unread):
                break
        self._text, self.position = unread + added, 0
        return bool(added)
