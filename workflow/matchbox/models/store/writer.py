"""Append to the answer store. Each file has one writer, ever, so no lock guards a write."""

import json
import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from io import FileIO
from pathlib import Path
from time import gmtime, strftime

from matchbox.core.files import Json, write_json, write_jsonl
from matchbox.core.reply import Reply, Usage
from matchbox.models.store.index import FORMAT, Entry
from matchbox.models.store.keys import RETIRED_PREFIX, ModelFolder

RESERVE_PER_CALL = 128 * 1024
MAX_RESERVE = 64 * 1024 * 1024


def _new_file(folder: ModelFolder, prefix: str = "") -> Path:
    stamp = strftime("%Y%m%dT%H%M%SZ", gmtime())
    return folder.path / f"{prefix}{stamp}-{uuid.uuid4().hex[:12]}.jsonl"


def retire(folder: ModelFolder, entries: Iterable[Entry]) -> Path:
    """The answers stay in the store, but no longer serve their requests."""
    records = ({"format": FORMAT, "kind": "retired", "id": entry.id} for entry in entries)
    write_jsonl(path := _new_file(folder, RETIRED_PREFIX), records)
    return path


class Writer:
    """Sets disk space aside first, so that replies in flight have room when the disk fills."""

    def __init__(self, folder: ModelFolder, lane: int, concurrency: int) -> None:
        self.disk_error: OSError | None = None
        self._folder = folder
        self._file: FileIO | None = None
        self._reserve = folder.path / f"lane-{lane}.reserve"
        if not (label := folder.path / "asked.json").exists():
            write_json(label, folder.asked)
        try:
            with self._reserve.open("wb") as file:
                for _ in range(min(concurrency, MAX_RESERVE // RESERVE_PER_CALL)):
                    file.write(bytes(RESERVE_PER_CALL))
        except OSError:
            self._reserve.unlink(missing_ok=True)
            raise

    def add_answer(self, key: str, item: str, repeat: int, reply: Reply) -> None:
        record = {"kind": "answer", "id": uuid.uuid4().hex, "key": key, "item": item}
        self._append({**record, "repeat": repeat, "reply": reply.to_json()})

    def add_charge(self, key: str, usage: Usage) -> None:
        """A call that was billed but gave no answer still counts against the budget."""
        self._append({"kind": "charge", "key": key, "usage": vars(usage)})

    def sync(self) -> None:
        if self._file:
            try:
                os.fsync(self._file.fileno())
            except OSError as error:
                self.disk_error = error

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.truncate()  # gives back what is left of a reserve
            self.sync()
            self._file.close()
        self._reserve.unlink(missing_ok=True)

    def _append(self, record: Json) -> None:
        line = json.dumps({"format": FORMAT, **record}).encode() + b"\n"
        try:
            self._file = self._file or FileIO(_new_file(self._folder), "x")
            _write_all(self._file, line)
        except OSError as error:
            self.disk_error = error
            if not self._reserve.exists():
                raise
            # Overwriting blocks that we own needs no free space.
            self._file = FileIO(self._reserve.rename(_new_file(self._folder)), "r+")
            _write_all(self._file, line)


def _write_all(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
