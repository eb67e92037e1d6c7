"""Read the append-only answer store. docs/store.md describes its format."""

import json
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Reply, Usage
from matchbox.models.store.keys import ModelFolder

FORMAT = 1


@dataclass(frozen=True, order=True, slots=True)
class Entry:
    """Where an answer lies. The earliest one to a request counts, even in merged stores."""

    time: str
    id: str
    path: Path
    offset: int

    def reply(self) -> Reply:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return Reply.from_json(json.loads(file.readline())["reply"])


class Index:
    """Finds a folder's answers without holding their text, and follows what other jobs add."""

    def __init__(self, folder: ModelFolder, wanted: Container[str] | None = None) -> None:
        self.billed = Usage()
        self._folder = folder
        self._wanted = wanted
        self._entries: dict[str, tuple[Entry, ...]] = {}
        self._retired: set[str] = set()
        self._read_up_to: dict[Path, int] = {}
        self.refresh()

    def find(self, key: str) -> Entry | None:
        return min(self._live(key), default=None)

    def entries(self) -> Iterator[Entry]:
        for key in self._entries:
            yield from self._live(key)

    def refresh(self) -> None:
        # A hidden file is not whole yet, and may be gone before it is read.
        for path in sorted(self._folder.path.glob("[!.]*.jsonl")):
            if path.stat().st_size > self._read_up_to.setdefault(path, 0):
                self._read(path)

    def _live(self, key: str) -> Iterator[Entry]:
        return (entry for entry in self._entries.get(key, ()) if entry.id not in self._retired)

    def _read(self, path: Path) -> None:
        with path.open("rb") as file:
            file.seek(offset := self._read_up_to[path])
            for line in file:
                try:
                    if line.strip():
                        self._take(json.loads(line), path, offset)
                except MatchboxError:
                    raise
                except (ValueError, KeyError, TypeError):
                    if not line.endswith(b"\n"):
                        break  # torn by a crash, or still being written
                    print(f"{path}: skipped a damaged line at byte {offset}", file=sys.stderr)
                offset += len(line)
        self._read_up_to[path] = offset

    def _take(self, record: Json, path: Path, offset: int) -> None:
        if record["format"] > FORMAT:
            raise MatchboxError(
                f"{path} is in store format {record['format']}, and this matchbox reads up to "
                f"{FORMAT}; upgrade matchbox"
            )
        if record["kind"] == "retired":
            self._retired.add(record["id"])
        elif record["kind"] == "charge":
            self.billed += Usage(**record["usage"])
        else:
            reply, key = Reply.from_json(record["reply"]), record["key"]
            self.billed += reply.usage or Usage()
            if self._wanted is None or key in self._wanted:
                entry = Entry(reply.time or "", record["id"], path, offset)
                self._entries[key] = (*self._entries.get(key, ()), entry)
