"""Find the rows that an `import_results` setting names, and the files that each is made of."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import is_reserved
from matchbox.core.task import Prompt

SHEET = "sheet"

_TABLES = (".csv", ".tsv", ".parquet")
_ANSWERS = (".json", ".jsonl", ".eval")
_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d"
# Inspect names a log after its time and its task, and the model only inside it.
_INSPECT_LOG = re.compile(_TIME)
_LM_EVAL_SAMPLES = re.compile(rf"samples_.+_{_TIME}[.\d]*\.jsonl")
# What the harnesses write beside their answers.
_SUMMARY = re.compile(rf"(?:logs|listing|eval-set|results_{_TIME}[.\d]*)\.json")
_HEAD_BYTES = 1_000_000


@dataclass(frozen=True)
class Import:
    """One row of answers that were made elsewhere."""

    name: str
    files: tuple[Path, ...]
    task: str
    provider: str | None = None
    setup: str | None = None  # whose prompt and pictures were used, if that is known
    prompt: Prompt | None = None  # the prompt that the answers are known to have been given

    @property
    def path(self) -> Path:
        """What stands for the row in a message: its file, or the folder of its files."""
        return self.files[0] if len(self.files) == 1 else self.files[0].parent


def imports_of(setting: str, paths: Iterable[Path], task: str) -> list[Import]:
    """The rows in these files and folders. All but people's sheets belong to `task`.

    A table is a row of its own. A harness may spread one model's answers over several files,
    which make one row, and so do all the sheets of one task.
    """
    rows: dict[object, Import] = {}
    files = {file.resolve(): file for path in paths for file in _files_of(setting, path)}
    for file in files.values():
        if shown := _task_of_sheet(file):
            key, row = shown, Import("people", (), shown, setup=SHEET)
        elif model := _model_of_harness(file):
            key, row = f"{file.resolve().parent}/{model}", Import(_short(model), (), task)
        else:
            key, row = str(file), Import(file.stem, (), task)
        row = rows.get(key, row)
        rows[key] = replace(row, files=(*row.files, file))
    several_tasks = sum(row.setup == SHEET for row in rows.values()) > 1
    return [
        replace(row, name=f"people-{row.task.rpartition('/')[2]}")
        if several_tasks and row.setup == SHEET
        else row
        for row in rows.values()
    ]


def is_inspect_log(file: Path) -> bool:
    if file.suffix.lower() != ".json":
        return file.suffix.lower() == ".eval"
    head = _head(file)
    # A tool may have sorted the keys, so that the samples come first.
    has_run = re.search(rb'"eval":\s*\{', head) and re.search(rb'"(?:plan|task_id)":', head)
    has_samples = re.search(rb'"samples":\s*\[', head) and b'"stop_reason":' in head
    return bool(re.match(rb"[^[{]*\{", head) and (has_run or has_samples))


def is_harness_output(file: Path) -> bool:
    return bool(_model_of_harness(file)) or is_inspect_log(file)


def _files_of(setting: str, path: Path) -> list[Path]:
    for file in path.rglob("[!.]*") if path.is_dir() else ():
        if file.suffix.lower() in (*_ANSWERS, *_TABLES) and not file.exists():
            raise MatchboxError(f"{file}: it is a link to {file.readlink()}, which is missing")
    if files := [path] if path.is_file() else _harness_files(path) or _files_in(path):
        return files
    raise MatchboxError(f"{setting}: {path} is no file, nor a folder with files of answers")


def _harness_files(folder: Path) -> list[Path]:
    """EvalScope and lm-eval keep a folder for each model, below the one that they are given."""
    patterns = ("predictions/*/*.jsonl", "*/predictions/*/*.jsonl", "*/*.jsonl", "*.jsonl")
    files = [file for pattern in patterns for file in sorted(folder.glob(pattern))]
    if predictions := [file for file in files if _is_evalscopes(file)]:
        return predictions
    below = [f for f in files if f.parent != folder and _LM_EVAL_SAMPLES.fullmatch(f.name)]
    return below and [*_files_in(folder), *below]


def _files_in(folder: Path) -> list[Path]:
    """Tables count only where there is nothing else: beside JSON they tend to be summaries."""
    files = [
        file
        for file in sorted(folder.glob("[!.]*"))
        if file.is_file() and not is_reserved(file.stem) and not _SUMMARY.fullmatch(file.name)
    ]
    answers = [file for file in files if file.suffix.lower() in _ANSWERS]
    return answers or [file for file in files if file.suffix.lower() in _TABLES]


def _model_of_harness(file: Path) -> str | None:
    """None for a table, and for a log that the user has renamed in order to name its row."""
    if _is_evalscopes(file):
        return file.resolve().parent.name
    if _LM_EVAL_SAMPLES.fullmatch(file.name):
        return file.resolve().parent.name.replace("__", "/")  # lm-eval's spelling of org/model
    if _INSPECT_LOG.match(file.name):
        with suppress(MatchboxError):  # reading its answers will say what is wrong
            return next(_values(_head(file), "model"), None)
    return None


def _short(model: str) -> str:
    return model.rpartition("/")[2]


def _task_of_sheet(file: Path) -> str | None:
    if file.suffix.lower() != ".json" or is_inspect_log(file):
        return None
    head = _head(file)
    return next(_values(head, "person"), None) and next(_values(head, "task"), None)


def _is_evalscopes(file: Path) -> bool:
    is_in_place = file.resolve().parent.parent.name == "predictions"
    return is_in_place and not file.name.startswith(".") and b'"model_output"' in _head(file)


def _values(head: bytes, key: str) -> Iterator[str]:
    """A key's texts in the start of a JSON file. Planning must not parse whole logs."""
    for found in re.finditer(rb'"%b":\s*"((?:[^"\\]|\\.)++)"' % key.encode(), head):
        yield found[1].decode(errors="replace").replace("\\/", "/")


def _head(file: Path) -> bytes:
    if file.suffix.lower() == ".eval":
        from matchbox.core.archives import open_archive  # every score job loads this module

        with open_archive(file) as archive:
            name = "header.json" if "header.json" in archive.namelist() else "_journal/start.json"
            with archive.open(name) as member:
                return member.read(_HEAD_BYTES)
    try:
        with file.open("rb") as opened:
            return opened.read(_HEAD_BYTES)
    except OSError as error:
        raise MatchboxError(f"{file}: cannot be read: {error.strerror}") from None
