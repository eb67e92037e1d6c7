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
from matchbox.models.store.index import Entry
from matchbox.models.store.keys import LABEL, RETIRED_PREFIX, ModelFolder
from matchbox.models.store.layout import ANSWERS, FORMAT, LEDGER, reply_fields, usage_fields
from matchbox.models.store.ledger import Hold

SPARE_BYTES_PER_CALL = 128 * 1024
MAX_SPARE_BYTES = 64 * 1024 * 1024


def _new_file(folder: ModelFolder, suffix: str, prefix: str = "") -> Path:
    stamp = strftime("%Y%m%dT%H%M%SZ", gmtime())
    return folder.path / f"{prefix}{stamp}-{uuid.uuid4().hex[:12]}{suffix}"


def retire(folder: ModelFolder, entries: Iterable[Entry]) -> Path:
    """The answers stay in the store, but no longer serve their requests."""
    records = ({"format": FORMAT, "kind": "retired", "id": entry.id} for entry in entries)
    write_jsonl(path := _new_file(folder, ANSWERS, RETIRED_PREFIX), records)
    return path


class Writer:
    def __init__(self, folder: ModelFolder) -> None:
        self.disk_error: OSError | None = None
        self._folder = folder
        self._files: dict[str, FileIO] = {}  # by suffix
        self._torn: list[FileIO] = []
        self._spare: Path | None = None
        if not ModelFolder.at(folder.path):
            write_json(folder.path / LABEL, folder.asked)

    def set_space_aside(self, lane: int, calls: int) -> None:
        """So that replies in flight have room when the disk fills."""
        self._spare = self._folder.path / f"lane-{lane}.reserve"
        with self._spare.open("wb") as file:
            for _ in range(min(calls, MAX_SPARE_BYTES // SPARE_BYTES_PER_CALL)):
                file.write(bytes(SPARE_BYTES_PER_CALL))

    def add_answer(self, hold: Hold, reply: Reply) -> None:
        self._add_paid({"kind": "answer", **_call_fields(hold), **reply_fields(reply)})

    def add_charge(self, hold: Hold, usage: Usage) -> None:
        """A call that was billed but gave no answer still counts against the budget."""
        self._add_paid({"kind": "charge", **_call_fields(hold), **usage_fields(usage)})

    def add_hold(self, hold: Hold) -> None:
        holder = {"job": hold.job, "batch": hold.batch}
        record = {"kind": "hold", **_call_fields(hold), **holder, **usage_fields(hold.worst)}
        self._append(LEDGER, record)

    def end_hold(self, hold: Hold, *, cut_off: bool) -> None:
        self._append(LEDGER, {"kind": "cut_off" if cut_off else "released", "id": hold.id})

    def sync(self) -> None:
        for file in (*self._files.values(), *self._torn):
            try:
                os.fsync(file.fileno())
            except OSError as error:
                self.disk_error = error

    def close(self) -> None:
        with suppress(OSError, KeyError):
            self._files[ANSWERS].truncate()  # gives back what is left of the spare space
        self.sync()
        for file in (*self._files.values(), *self._torn):
            file.close()
        if self._spare:
            self._spare.unlink(missing_ok=True)

    def _add_paid(self, record: Json) -> None:
        try:
            self._append(ANSWERS, record)
        except OSError:
            if not (self._spare and self._spare.exists()):
                raise
            # Overwriting blocks that we own needs no free space.
            self._files[ANSWERS] = FileIO(
                self._spare.rename(_new_file(self._folder, ANSWERS)), "r+"
            )
            self._append(ANSWERS, record)

    def _append(self, suffix: str, record: Json) -> None:
        try:
            if suffix not in self._files:
                self._files[suffix] = FileIO(_new_file(self._folder, suffix), "x")
            _write_all(
                self._files[suffix], json.dumps({"format": FORMAT, **record}).encode() + b"\n"
            )
        except OSError as error:
            self.disk_error = error
            if suffix in self._files:  # whatever followed a torn line would be lost with it
                self._torn.append(self._files.pop(suffix))
            raise


def _call_fields(hold: Hold) -> Json:
    return {name: getattr(hold, name) for name in ("id", "key", "item", "repeat", "pictures")}


def _write_all(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
