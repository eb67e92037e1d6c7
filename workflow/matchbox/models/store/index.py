"""Read one folder of the append-only answer store. docs/store.md describes its format."""

import json
import os
from collections.abc import Container, Iterator
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Ending, Reply
from matchbox.core.wording import counted
from matchbox.models.apis.endings import reread
from matchbox.models.notices import warn
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.layout import ANSWERS, FORMAT, LEDGER, reply_in, text_in, usage_in
from matchbox.models.store.ledger import Hold, Ledger

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_STAMPED_NAME = len("20261225T210848Z-dd9c5afdf823")


@dataclass(frozen=True, order=True, slots=True)
class Entry:
    """Where an answer lies. The earliest one to a request counts, even in merged stores."""

    time: str
    id: str
    path: Path
    offset: int
    size: int
    key: str
    ending: Ending

    @property
    def finished(self) -> bool:
        """Whether a higher token limit would have made no difference to it."""
        return self.ending in ("complete", "refused")

    def reply(self) -> Reply:
        with FileIO(self.path) as file:
            stored = reply_in(json.loads(os.pread(file.fileno(), self.size, self.offset)))
        return reread(stored) or stored


@dataclass
class _Cursor:
    path: Path
    # With an offset, this names a line that has no id, alike in every copy of its file.
    landmark: str
    offset: int = 0
    in_our_format: bool = False


class Index:
    """Finds a folder's answers without holding their text, and follows what other jobs add."""

    def __init__(
        self,
        folder: ModelFolder,
        wanted: Container[str] | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.folder = folder
        self.ledger = ledger or Ledger()
        self._wanted = wanted
        self._entries: dict[str, tuple[Entry, ...]] = {}
        self.retired: set[str] = set()
        self._cursors: dict[str, _Cursor] = {}
        self.refresh()

    def find(self, key: str) -> Entry | None:
        return min(self._serving(key), default=None)

    def entries(self) -> Iterator[Entry]:
        for key in self._entries:
            yield from self._serving(key)

    def refresh(self) -> None:
        # Answers first, so that the holds which they settle need not be kept.
        for suffix in (ANSWERS, LEDGER):
            # A hidden file is not whole yet, and may be gone before it is read.
            for path in sorted(self.folder.path.glob(f"[!.]*{suffix}")):
                cursor = self._cursors.get(path.name) or _Cursor(path, path.stem[:_STAMPED_NAME])
                self._cursors[path.name] = cursor
                self._read(cursor)

    def _serving(self, key: str) -> Iterator[Entry]:
        return (entry for entry in self._entries.get(key, ()) if entry.id not in self.retired)

    def _read(self, cursor: _Cursor) -> None:
        skipped: list[int] = []
        later_format = None
        # Opened even if its size seems unchanged: only that makes NFS look at the file afresh.
        with cursor.path.open("rb") as file:
            file.seek(cursor.offset)
            for line in file:
                try:
                    if (record := json.loads(line))["format"] > FORMAT:
                        later_format = record["format"]
                        skipped.append(cursor.offset)
                    else:
                        cursor.in_our_format = True
                        self._take(record, cursor, len(line))
                except _DAMAGE:
                    if not line.endswith(b"\n"):
                        break  # torn by a crash, or still being written
                    skipped += [cursor.offset] if line.strip() else []
                cursor.offset += len(line)
        # A file has one writer, and so one format: among our lines, another number is damage.
        if later_format and not cursor.in_our_format:
            raise MatchboxError(
                f"{cursor.path} is in store format {later_format}, and this matchbox reads up to "
                f"{FORMAT}; upgrade matchbox"
            )
        if skipped:
            lines = counted(len(skipped), "damaged line")
            warn(f"{cursor.path}: skipped {lines}, from byte {skipped[0]}")

    def _take(self, record: Json, cursor: _Cursor, size: int) -> None:
        match record["kind"]:
            case "answer":
                self._take_answer(record, cursor, size)
            case "charge" if usage := usage_in(record):
                id = record.get("id", f"{cursor.landmark}+{cursor.offset}")
                self.ledger.bill(id, usage, record.get("pictures"))
            case "retired":
                self.retired.add(text_in(record, "id"))
            case "hold" if not self.ledger.has_seen(text_in(record, "id")):
                self.ledger.hold(self._hold_in(record))
            case "released" | "cut_off":
                self.ledger.end(text_in(record, "id"), cut_off=record["kind"] == "cut_off")

    def _take_answer(self, record: Json, cursor: _Cursor, size: int) -> None:
        id, key, stored = text_in(record, "id"), text_in(record, "key"), reply_in(record)
        reply = reread(stored)  # None if an earlier release mistook a failure for an answer
        cursor.landmark = id
        if usage := (reply or stored).usage:
            self.ledger.bill(id, usage, record.get("pictures"))
        if reply and (self._wanted is None or key in self._wanted):
            known = self._entries.get(key, ())
            if all(entry.id != id for entry in known):
                place = cursor.path, cursor.offset, size
                entry = Entry(reply.time or "", id, *place, key, reply.ending)
                self._entries[key] = (*known, entry)

    def _hold_in(self, record: Json) -> Hold:
        id, key, item = (text_in(record, name) for name in ("id", "key", "item"))
        repeat, pictures, job = (int(record[name]) for name in ("repeat", "pictures", "job"))
        batch = None if record["batch"] is None else text_in(record, "batch")
        return Hold(id, key, item, repeat, pictures, usage_in(record), job, batch, self.folder)
