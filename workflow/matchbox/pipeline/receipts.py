"""A job is current only while the files that it read and wrote hold what they held.

Snakemake goes by time stamps, and cannot know the files that a job finds as it runs. So each job
leaves a receipt, whose token is among its params. A receipt that no longer holds gets a new token.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from matchbox.core.files import canonical, file_sha256, plain, read_json, typed, write_text

_ABSENT = (0, 0, 0)


@dataclass(frozen=True)
class Footprint:
    """What a job tells beyond its rule's inputs and outputs."""

    read: Sequence[Path] = ()
    wrote: Sequence[Path] = ()
    whole: bool = True  # False has the next run do the job again


@dataclass(frozen=True)
class Stamp:
    status: tuple[int, ...]  # while this stays the same, the file need not be read
    sha256: str


@dataclass(frozen=True)
class Receipt:
    token: str
    whole: bool = False
    read: dict[str, Stamp] = field(default_factory=dict)
    wrote: dict[str, Stamp] = field(default_factory=dict)
    undeclared: Sequence[str] = ()  # those of `wrote` that are no rule's output


@cache
def current_token(path: Path) -> str:
    receipt = _load(path)
    read, wrote = _restamp(receipt.read), _restamp(receipt.wrote)
    if receipt.whole and len(read) + len(wrote) == len(receipt.read) + len(receipt.wrote):
        checked = replace(receipt, read=read, wrote=wrote)
    else:
        checked = Receipt(_new_token(), False, {}, wrote, receipt.undeclared)
    if checked != receipt:
        _save(path, checked)
    return checked.token


def issued_token(path: Path) -> str:
    """For a cluster's job, which reads the workflow again and must change nothing."""
    return _load(path).token


def sign(path: Path, token: str, declared: Footprint, told: Footprint, started_ns: int) -> None:
    """Also removes last time's extra files that are not written again, unless they were edited."""
    read, wrote = _stamps([*declared.read, *told.read]), _stamps([*declared.wrote, *told.wrote])
    last = _load(path)
    dropped = set(last.undeclared) - set(wrote)
    for name in _restamp({name: stamp for name, stamp in last.wrote.items() if name in dropped}):
        Path(name).unlink(missing_ok=True)
    # A file that was edited while the job ran may have been read before the edit.
    settled = all(stamp.status[-1] <= started_ns for stamp in read.values())
    _save(path, Receipt(token, told.whole and settled, read, wrote, list(_stamps(told.wrote))))


def clock_ns(path: Path) -> int:
    """The time by the clock of the file system that holds this receipt."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path.stat().st_ctime_ns


def written_files(folder: Path, wanted: Iterable[str]) -> Iterator[Path]:
    """Files with these endings that are still as one of our jobs wrote them."""
    for path in folder.glob("[!.]*"):
        stamps = {n: stamp for n, stamp in _load(path).wrote.items() if n.endswith(tuple(wanted))}
        yield from map(Path, _restamp(stamps))


def _new_token() -> str:
    return os.urandom(8).hex()


def _load(path: Path) -> Receipt:
    try:
        return typed(Receipt, read_json(path))
    except (OSError, ValueError):
        return Receipt("")


def _save(path: Path, receipt: Receipt) -> None:
    write_text(path, canonical(plain(receipt)))


def _status(name: str) -> tuple[int, ...]:
    try:
        found = os.stat(name)  # noqa: PTH116, as there can be tens of thousands
    except OSError:
        return _ABSENT
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns


@cache
def _stamp(name: str, status: tuple[int, ...]) -> Stamp:
    try:
        return Stamp(status, file_sha256(Path(name)))
    except OSError:  # that a file is missing can matter too
        return Stamp(_ABSENT, "")


def _stamps(paths: Iterable[Path]) -> dict[str, Stamp]:
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return {str(file): _stamp(str(file), _status(str(file))) for file in files if not file.is_dir()}


def _restamp(stamps: dict[str, Stamp]) -> dict[str, Stamp]:
    """Those files that hold what they held, with their present status."""
    intact = {}
    for name, stamp in stamps.items():
        status = _status(name)
        now = stamp if status == stamp.status else _stamp(name, status)
        if now.sha256 == stamp.sha256:
            intact[name] = now
    return intact
