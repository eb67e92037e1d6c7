"""Read the store's folders, and follow what other jobs append to them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.progress import warn
from matchbox.core.reply import Ending, Reply
from matchbox.core.wording import counted
from matchbox.models.apis.endings import reread
from matchbox.models.store import records
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.ledger import Bills, Ledger, Prices, shape_of
from matchbox.models.store.locks import JOB_DIGITS, Locks
from matchbox.models.store.records import ANSWERS, LEDGER, Hold

_STAMP = len("20261225T210848Z-")
_LIST_EVERY_S = 5
_PROBE_EVERY_S = 0.2


class Entry(NamedTuple):
    """Where an answer or a tool's result lies. Its text stays on disk.

    Entries sort by the time in their line, so that every copy of a store agrees on the earliest.
    """

    time: str
    id: str
    ending: Ending | None  # None for a tool's result
    output_tokens: int
    is_format_1: bool
    path: Path
    offset: int

    @property
    def finished(self) -> bool:
        """Whether a higher token limit would have made no difference to it."""
        return self.ending in ("complete", "refused", "paused")

    def reply(self) -> Reply:
        line = self._line()
        assert isinstance(line, records.Answer)
        return reread(line.reply) or line.reply

    def was_offered_tools(self) -> bool:
        line = self._line()
        return isinstance(line, records.Answer) and line.tools

    def calls_an_offered_tool(self) -> bool:
        """Such a reply is an ordinary turn of a conversation."""
        line = self._line()
        return isinstance(line, records.Answer) and line.tools and bool(line.reply.tool_calls)

    def bought_by(self) -> tuple[str | None, str]:
        """The name of the entry that paid for this answer, and the benchmark."""
        line = self._line()
        assert isinstance(line, records.Answer)
        return line.entry, line.benchmark

    def result(self) -> Json:
        line = self._line()
        assert isinstance(line, records.ToolResult)
        return line.result

    def _line(self) -> records.Line:
        with self.path.open("rb") as file, suppress(*records.DAMAGE):
            file.seek(self.offset)
            if (line := records.decode(file.readline())) and line.id == self.id:
                return line
        raise MatchboxError(f"{self.path} was rewritten during the run; run again")


class Index:
    """One folder's answers by key. Of several, the earliest that is not retired counts."""

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self.retired: set[str] = set()
        # The most output of a format 1 answer, where one that was truncated counts as endless.
        self.longest_of_format_1: float = 0
        self._entries: dict[str, tuple[Entry, ...]] = {}

    def find(self, key: str) -> Entry | None:
        return min(self.candidates(key), default=None)

    def candidates(self, key: str) -> list[Entry]:
        return [entry for entry in self._entries.get(key, ()) if entry.id not in self.retired]

    def answers(self) -> Iterator[list[Entry]]:
        """For each answered request, its answers that are not retired, the earliest first."""
        found = (sorted(self.candidates(key)) for key in self._entries)
        return (entries for entries in found if entries and entries[0].ending)

    def add(self, key: str, entry: Entry) -> None:
        known = self._entries.get(key, ())
        if all(each.id != entry.id for each in known):  # the file may be a copy
            self._entries[key] = (*known, entry)


@dataclass
class _Cursor:
    folder: str
    path: Path
    # With an offset, this names a line that has no id, alike in every copy of its file.
    landmark: str
    offset: int = 0
    has_our_format: bool = False

    @property
    def job(self) -> int | None:
        with suppress(ValueError):
            return abs(int(self.path.name[_STAMP : _STAMP + JOB_DIGITS], 16))
        return None


class Reader:
    """The answers and the ledger of the folders that it follows, as of the last `refresh`.

    Only a job's own files grow, and only while it lives. So a refresh reads the files of the
    living jobs, and lists the folders only when a job has announced a new file or has ended.
    """

    def __init__(self, store: Path) -> None:
        self.locks = Locks(store)
        self.ledger = Ledger()
        self.folders: dict[str, ModelFolder] = {}
        self.indexes: dict[str, Index] = {}
        self.living: dict[int, list[_Cursor]] = {}  # by job
        self._cursors: dict[str, dict[str, _Cursor]] = {}  # by folder and file
        self._news: bytes | None = None
        self._list_at = self._probe_at = 0.0

    @classmethod
    def of(cls, folder: ModelFolder, prices: Prices | None = None) -> "Reader":
        reader = cls(folder.path.parent)
        reader.follow(folder, prices or Prices(), index=True)
        reader.refresh()
        return reader

    def follow(self, folder: ModelFolder, prices: Prices, *, index: bool) -> None:
        """Without `index`, only the folder's money is counted."""
        self.folders[folder.name] = folder
        self.ledger.bills[folder.name] = Bills(prices)
        self._cursors[folder.name] = {}
        if index:
            self.indexes[folder.name] = Index(folder)
        self._news = None

    def find_folders(self) -> None:
        """A subclass follows new folders here, before each listing."""

    def refresh(self, *, everything: bool = False) -> None:
        """With `everything`, also see what was copied into the store meanwhile."""
        now, news = monotonic(), self.locks.news()
        must_list = everything or news != self._news or now >= self._list_at
        if now >= self._probe_at or everything:
            self._probe_at = now + _PROBE_EVERY_S
            for job in [job for job in self.living if not self.locks.is_alive(job)]:
                self._read_all(self.living.pop(job))
                must_list = True
        if must_list:
            self.find_folders()
            self._news, self._list_at = news, now + _LIST_EVERY_S
            # A job that had ended when we met its file may have made another since our listing.
            while self._read_new_files():
                pass
        if everything:
            self._read_all([c for known in self._cursors.values() for c in known.values()])
        else:
            self._read_all([cursor for cursors in self.living.values() for cursor in cursors])

    def is_under_way(self, hold: Hold) -> bool:
        """Whether an answer may still come of it. A live call ends with its job."""
        return bool(hold.batch) or hold.job in self.living

    def _read_new_files(self) -> bool:
        new: list[_Cursor] = []
        for name, known in self._cursors.items():
            path = self.folders[name].path
            for file in stored_files(path, (ANSWERS, LEDGER)):
                if file not in known:
                    known[file] = _Cursor(name, path / file, file[: _STAMP + JOB_DIGITS])
                    new.append(known[file])
        for cursor in new:
            job = cursor.job
            if job is not None and (job in self.living or self.locks.is_alive(job)):
                self.living.setdefault(job, []).append(cursor)
        self._read_all(new)
        return bool(new)

    def _read_all(self, cursors: list[_Cursor]) -> None:
        # Answers first, so that the holds which they settle need not be kept.
        for suffix in (ANSWERS, LEDGER):
            for cursor in cursors:
                if cursor.path.name.endswith(suffix):
                    self._read(cursor)

    def _read(self, cursor: _Cursor) -> None:
        skipped: list[int] = []
        later_format = None
        # Opened even if its size seems unchanged: only that makes NFS look at the file afresh.
        with suppress(FileNotFoundError), cursor.path.open("rb") as file:
            file.seek(cursor.offset)
            for data in file:
                try:
                    line = records.decode(data, f"{cursor.landmark}+{cursor.offset}")
                except records.LaterFormatError as error:
                    later_format = error.args[0]
                    skipped.append(cursor.offset)
                except records.DAMAGE:
                    if not data.endswith(b"\n"):
                        break  # torn by a crash, or still being written
                    skipped += [cursor.offset] if data.strip() else []
                else:
                    cursor.has_our_format = True
                    self._take(line, cursor)
                cursor.offset += len(data)
        # A file has one writer, and so one format: among our lines, another number is damage.
        if later_format and not cursor.has_our_format:
            raise MatchboxError(
                f"{cursor.path} is in store format {later_format}, and this matchbox reads up to "
                f"{records.FORMAT}; upgrade matchbox"
            )
        if skipped:
            lines = counted(len(skipped), "damaged line")
            warn(f"{cursor.path}: skipped {lines}, from byte {skipped[0]}")

    def _take(self, line: records.Line | None, cursor: _Cursor) -> None:
        index = self.indexes.get(cursor.folder)
        match line:
            case records.Answer():
                cursor.landmark = line.id
                self._take_answer(line, cursor, index)
            case records.Charge():
                self.ledger.bill(cursor.folder, line, line.usage)
                if line.empty:
                    self.ledger.came_empty.add(line.key)
            case records.Hold():
                line.folder = cursor.folder
                self.ledger.hold(line)
            case records.Released() | records.CutOff():
                self.ledger.end(line.id, cut_off=isinstance(line, records.CutOff))
            case records.Retired() if index:
                index.retired.add(line.id)
            case records.ToolResult() if index:
                place = cursor.path, cursor.offset
                index.add(line.key, Entry(line.time, line.id, None, 0, False, *place))

    def _take_answer(self, line: records.Answer, cursor: _Cursor, index: Index | None) -> None:
        reply = reread(line.reply)  # None if an earlier release mistook a failure for an answer
        if usage := (reply or line.reply).usage:
            self.ledger.bill(cursor.folder, line, usage)
        else:
            self.ledger.end(line.id, cut_off=True)
            self.ledger.bills[cursor.folder].most_input.setdefault(shape_of(line), 0)
        if reply and index:
            output_tokens = usage.output_tokens if usage else 0
            is_old, place = line.entry is None, (cursor.path, cursor.offset)
            index.add(
                line.key,
                Entry(reply.time or "", line.id, reply.ending, output_tokens, is_old, *place),
            )
            if is_old:
                length = output_tokens if usage and reply.ending != "truncated" else float("inf")
                index.longest_of_format_1 = max(index.longest_of_format_1, length)


def stored_files(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    """A hidden file is not whole yet, and may be gone before it is read."""
    try:
        names = os.listdir(folder)  # noqa: PTH208, as there can be thousands
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name for name in names if name.endswith(suffixes) and name[0] != ".")
