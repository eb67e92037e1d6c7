"""The files that an `import_results` setting names, and the name of each one's row."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from matchbox.config.model import is_reserved
from matchbox.core.archives import open_archive
from matchbox.core.errors import MatchboxError

_TABLES = (".csv", ".tsv", ".parquet")
_ANSWERS = (".json", ".jsonl", ".eval")
# Inspect names a log after its time and its task, and the model only inside it.
_INSPECT_LOG = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d")
_MODEL = re.compile(rb'"model":\s*"(?:[^"]*/)?([^"/\\]+)"')
_HEAD_BYTES = 1_000_000


def import_files(setting: str, paths: Iterable[Path]) -> Iterator[Path]:
    """One path for each row. EvalScope keeps a model's answers in a folder, a file a subset."""
    for path in paths:
        found = [path] if path.is_file() else _evalscope_folders(path) or _files_in(path)
        if not found:
            raise MatchboxError(f"{setting}: {path} is no file, nor a folder with files of answers")
        yield from found


def import_name(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    if path.absolute().parent.parent.name == "predictions" and _is_evalscopes(path.parent):
        return path.absolute().parent.name
    if _INSPECT_LOG.match(path.name):
        with suppress(MatchboxError):  # reading its answers will say what is wrong
            if named := _MODEL.search(_head(path)):
                return named[1].decode(errors="replace")
    return path.stem


def _head(log: Path) -> bytes:
    if log.suffix != ".eval":
        with log.open("rb") as file:
            return file.read(_HEAD_BYTES)
    with open_archive(log) as archive:
        name = "header.json" if "header.json" in archive.namelist() else "_journal/start.json"
        with archive.open(name) as member:
            return member.read(_HEAD_BYTES)


def _evalscope_folders(path: Path) -> list[Path]:
    patterns = ("predictions/*/*.jsonl", "*/predictions/*/*.jsonl", "*/*.jsonl", "*.jsonl")
    folders = (file.parent for pattern in patterns for file in sorted(path.glob(pattern)))
    return [
        f
        for f in dict.fromkeys(folders)
        if f.resolve().parent.name == "predictions" and _is_evalscopes(f)
    ]


def _is_evalscopes(folder: Path) -> bool:
    return all(
        b'"model_output"' in _head(file) for file in folder.glob("*.jsonl") if file.stat().st_size
    )


def _files_in(folder: Path) -> list[Path]:
    """Tables count only where there is nothing else: beside JSON they tend to be summaries."""
    files = [file for file in sorted(folder.glob("[!.]*")) if not is_reserved(file.stem)]
    answers = [file for file in files if file.suffix.lower() in _ANSWERS]
    return answers or [file for file in files if file.suffix.lower() in _TABLES]
