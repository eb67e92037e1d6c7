"""Where a data set's tables are, and which subset each stands for."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from matchbox.benchmarks.dataset.recipe import Source
from matchbox.benchmarks.dataset.splits import (
    ALL,
    SHARD,
    choose_split,
    is_plainly_test,
    keywords,
    other_keywords,
    splits_of,
)
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, file_sha256
from matchbox.core.user_files import WORKBOOKS
from matchbox.core.wording import counted, one_line

Warn = Callable[[str], None]

_TEXT_TABLES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
_TABLES = (*_TEXT_TABLES, ".parquet")
_UNREADABLE = (*WORKBOOKS, ".arrow", ".gz", ".zst")
_PICTURES = ["*.[pP][nN][gG]", "*.[jJ][pP]*[gG]", "*.[wW][eE][bB][pP]"]
_METADATA = ("dataset_infos", "dataset_info", "dataset_dict", "state", "configuration")
_SPLIT = re.compile(r"(train|test|testmini|validation|dev)-.*")


@dataclass(frozen=True)
class TableFile:
    path: Path
    subset: str  # of the rows that name none
    was_named: bool = False  # rather than found in a folder
    fence: Path | None = None  # the folder that its pictures must lie in


@dataclass(frozen=True)
class Found:
    tables: list[TableFile]
    version: str  # in words
    split: str | None = None  # None if the files were not chosen by their split


def find_tables(setting: str, source: Source, has_pictures: bool, warn: Warn) -> Found:
    if source.is_hub:
        return _from_hub(setting, source, has_pictures, warn)
    root = Path(source.location).expanduser()
    if root.is_file():
        table = TableFile(root, source.subset or _subset_names([root])[0], was_named=True)
        return Found([table], f"{root.name}, sha256 {file_sha256(root)[:16]}")
    paths, split = _in_folder(setting, source, root)
    hashes = digest([(path.relative_to(root).as_posix(), file_sha256(path)) for path in paths])
    version = f"{root.resolve().name}/, {counted(len(paths), 'file')}, sha256 {hashes[:16]}"
    subsets = [source.subset or name for name in _subset_names(paths)]
    return Found(list(map(TableFile, paths, subsets)), version, split)


def local_tables(setting: str, source: Source) -> list[Path]:
    root = Path(source.location).expanduser()
    return [root] if root.is_file() else _in_folder(setting, source, root)[0]


def _in_folder(setting: str, source: Source, root: Path) -> tuple[list[Path], str | None]:
    if not root.is_dir():
        words = "sample, hub, " if "." not in setting else ""
        raise MatchboxError(f"{setting}.source: {root} is not {words}a file or a folder")
    usual = source.usual_files if _matching(root, source.usual_files, _TABLES) else []
    paths = _matching(root, source.files or usual, (*_TABLES, *_UNREADABLE))
    if source.without:
        paths = [path for path in paths if not path.is_relative_to(root / source.without)]
    paths, split = _of_split(setting, source, root, paths)
    tables = [path for path in paths if path.suffix.lower() in _TABLES]
    if not tables:
        raise _no_tables(setting, source)
    if broken := next((path for path in tables if not path.exists()), None):
        raise MatchboxError(
            f"{broken}: it is a link to {broken.readlink()}, which is missing; copy the file "
            f"itself (`cp -L`), or name the tables to read in {setting}.files"
        )
    # A workbook beside its own export is no loss, and a packed archive holds pictures.
    read = {path.name.partition(".")[0] for path in tables}
    for path in paths:
        if path.name.partition(".")[0] not in read and ".tar" not in path.suffixes:
            raise MatchboxError(
                f"{path}: only JSON, JSONL, CSV, TSV and Parquet are read; save it as one of "
                f"them, or name the tables to read in {setting}.files"
            )
    return tables, split


def _of_split(
    setting: str, source: Source, root: Path, paths: Sequence[Path]
) -> tuple[list[Path], str | None]:
    splits = splits_of([path.relative_to(root) for path in paths], source)
    if not any(splits.values()):  # the rows may still name theirs in a column
        return list(paths), None
    if source.split is None and any(map(is_plainly_test, splits)):
        splits = {path: split for path, split in splits.items() if split}
    split = choose_split(setting, source, list(splits.values()))
    return [root / path for path in splits if split in (None, splits[path])], split


def _no_tables(setting: str, source: Source) -> MatchboxError:
    return MatchboxError(
        f"{setting}.source: {source.location} holds no JSON, JSONL, CSV, TSV or Parquet file"
        + (" that `files` matches" if source.files else "")
    )


def _matching(folder: Path, patterns: Sequence[str], suffixes: Sequence[str]) -> list[Path]:
    """List the folder's files, without the hidden ones and the metadata of a download."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    return [
        path
        for path in sorted(found)
        if (path.is_file() or not path.exists())  # a broken link is refused later, if it is needed
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not (path.suffix == ".json" and path.stem in _METADATA)
        and any(fnmatch(path.relative_to(folder).as_posix(), p) for p in patterns or ["*"])
    ]


def _from_hub(setting: str, source: Source, has_pictures: bool, warn: Warn) -> Found:
    name, _, revision = source.location.removeprefix("hf:").partition("@")
    for patterns, ignored in _downloads(source):
        folder = _download(setting, name, revision, [*patterns, *_PICTURES * has_pictures], ignored)
        # Text files beside Parquet are its raw material, or metadata.
        paths = _matching(folder, patterns, [".parquet"]) or _matching(folder, patterns, _TABLES)
        if paths and (not ignored or _holds_its_split(source, folder, paths)):
            break
    else:
        raise _no_tables(setting, source)
    paths, split = _of_split(setting, source, folder, paths)
    commit = folder.name
    if not commit.startswith(revision):
        warn(f"{name}@{revision} can change. To pin it as it is today, write {name}@{commit}")
    subsets = _subset_names(paths)
    if len(set(subsets)) == 1:
        subsets = [source.subset or name.rpartition("/")[2]] * len(paths)
    else:
        subsets = [subset.replace(commit, name.rpartition("/")[2]) for subset in subsets]
    tables = [TableFile(*pair, fence=folder) for pair in zip(paths, subsets, strict=True)]
    return Found(tables, f"{name} at revision {commit}", split)


def _downloads(source: Source) -> Iterator[tuple[list[str], list[str]]]:
    """Yield patterns to take and to ignore, narrowest first, so that no split comes for nothing."""
    split = source.split or source.usual_split
    others = [f"{up}{word}[-./]*" for word in other_keywords(split) for up in ("", "*/")]
    tables = [f"*{suffix}" for suffix in _TABLES]
    if files := source.files or source.usual_files:
        yield from [] if split == ALL else [(files, others)]
        yield files, []
    if not source.files:
        of_split = [f"*{word}{table}" for word in keywords(split) for table in tables]
        yield from [] if split == ALL else [(of_split, others)]
        yield tables, []


def _holds_its_split(source: Source, folder: Path, paths: Sequence[Path]) -> bool:
    splits = splits_of([path.relative_to(folder) for path in paths], source)
    return not set(splits.values()).isdisjoint(keywords(source.split or source.usual_split))


def _download(
    setting: str, name: str, revision: str, patterns: list[str], ignored: list[str]
) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.logging import set_verbosity
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    set_verbosity(logging.ERROR)
    try:
        folder = snapshot_download(
            name,
            repo_type="dataset",
            revision=revision,
            allow_patterns=patterns,
            ignore_patterns=ignored,
        )
    except Exception as error:  # the hub's client passes on its HTTP library's errors too
        raise MatchboxError(
            f"could not download {name}@{revision}: {_hub_failure(error, name)}. "
            f"With a copy on disk, set {setting}.source to its path"
        ) from None
    return Path(folder)


def _hub_failure(error: BaseException, name: str) -> str:
    causes = [cause for cause in (error, error.__cause__) if cause]
    kinds = {type(cause).__name__ for cause in causes}
    statuses = {getattr(getattr(cause, "response", None), "status_code", None) for cause in causes}
    if "GatedRepoError" in kinds or statuses & {401, 403}:
        what = "gated" if "GatedRepoError" in kinds else "gated, private or misspelt"
        return (
            f"it is {what}; accept its terms at https://huggingface.co/datasets/{name}, "
            "and set HF_TOKEN or run `hf auth login`"
        )
    if 404 in statuses:
        return "the hub has no such data set, revision or file"
    if "OfflineModeIsEnabled" in kinds:
        return "HF_HUB_OFFLINE is set, and it is not in the cache"
    cause = one_line(str(causes[-1]).strip().partition("\n")[0], 120)
    return f"the hub cannot be reached ({cause})"


def _subset_names(paths: Sequence[Path]) -> list[str]:
    """A file's name, or as much of its path as tells it from the others. Shards share one."""
    places = list(map(_place, paths))
    namesakes = defaultdict(set)
    for folder, stem, usual in places:
        namesakes[usual].add((folder, stem))
    names = []
    for folder, stem, usual in places:
        folders = {other for other, _ in namesakes[usual]}
        if len(namesakes[usual]) == 1:
            names.append(usual)
            continue
        depth = next(n for n in range(1, 999) if len({f[-n:] for f in folders}) == len(folders))
        alone = all(other == stem for where, other, _ in places if where == folder)
        names.append("/".join([*folder[-depth:], *([] if alone else [stem])]))
    return names


def _place(path: Path) -> tuple[tuple[str, ...], str, str]:
    """Return a file's folder, its name without a shard's number, and its usual subset name.

    The hub names files after their split, so there the data set's folder says more.
    """
    folder = next(up for up in path.absolute().parents if up.name != "data").parts
    if split := _SPLIT.fullmatch(path.stem):
        return folder, split[1], folder[-1]
    stem = SHARD.sub("", path.stem)
    return folder, stem, stem
