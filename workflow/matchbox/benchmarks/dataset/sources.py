"""Where a data set's tables are, and which subset each stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from matchbox.benchmarks.dataset.recipe import Source
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, file_sha256
from matchbox.core.user_files import WORKBOOKS
from matchbox.core.wording import counted, one_line

Warn = Callable[[str], None]

_TEXT_TABLES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
_TABLES = (*_TEXT_TABLES, ".parquet")
_UNREADABLE = (*WORKBOOKS, ".arrow", ".gz", ".zst", ".zip")
_PICTURES = ["*.[pP][nN][gG]", "*.[jJ][pP]*[gG]", "*.[wW][eE][bB][pP]"]
_METADATA = ("dataset_infos", "dataset_info", "dataset_dict", "state", "configuration")
_SPLIT = re.compile(r"(train|test|validation)-.*")
_SHARD = re.compile(r"[-_]\d+-of-\d+(-[0-9a-f]+)?$")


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


def find_tables(setting: str, source: Source, has_pictures: bool, warn: Warn) -> Found:
    if source.is_hub:
        return _from_hub(setting, source, has_pictures, warn)
    root, paths = Path(source.location).expanduser(), local_tables(setting, source)
    if root.is_file():
        table = TableFile(root, source.subset or _subset_names(paths)[0], was_named=True)
        return Found([table], f"{root.name}, sha256 {file_sha256(root)[:16]}")
    for path in _matching(root, source.files, _UNREADABLE):
        warn(f"{path} is left out: only JSON, JSONL, CSV, TSV and Parquet are read")
    hashes = digest([(path.relative_to(root).as_posix(), file_sha256(path)) for path in paths])
    version = f"{root.resolve().name}/, {counted(len(paths), 'file')}, sha256 {hashes[:16]}"
    return Found(list(map(TableFile, paths, _subset_names(paths))), version)


def local_tables(setting: str, source: Source) -> list[Path]:
    root = Path(source.location).expanduser()
    if root.is_file():
        return [root]
    if not root.is_dir():
        words = "sample, hub, " if "." not in setting else ""
        raise MatchboxError(f"{setting}.source: {root} is not {words}a file or a folder")
    if paths := _matching(root, source.files, _TABLES):
        return paths
    raise _no_tables(setting, source)


def _no_tables(setting: str, source: Source) -> MatchboxError:
    return MatchboxError(
        f"{setting}.source: {source.location} holds no JSON, JSONL, CSV, TSV or Parquet file"
        + (" that `files` matches" if source.files else "")
    )


def _matching(folder: Path, patterns: Sequence[str], suffixes: Sequence[str]) -> list[Path]:
    """A download also holds hidden folders and metadata."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    return [
        path
        for path in sorted(found)
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not (path.suffix == ".json" and path.stem in _METADATA)
        and any(fnmatch(path.relative_to(folder).as_posix(), p) for p in patterns or ["*"])
    ]


def _from_hub(setting: str, source: Source, has_pictures: bool, warn: Warn) -> Found:
    name, _, revision = source.location.removeprefix("hf:").partition("@")
    of_split = [f"{source.split}[-./]*", f"*/{source.split}[-./]*"]
    # Narrowest first, so that a training split is not downloaded for nothing.
    for patterns in [source.files] if source.files else [of_split, [f"*{s}" for s in _TABLES]]:
        folder = _download(setting, name, revision, [*patterns, *_PICTURES * has_pictures])
        # Text files beside Parquet are its raw material, or metadata.
        paths = _matching(folder, patterns, [".parquet"]) or _matching(folder, patterns, _TABLES)
        if paths:
            break
    else:
        raise _no_tables(setting, source)
    commit = folder.name
    if not commit.startswith(revision):
        warn(f"{name}@{revision} can change. To pin it as it is today, write {name}@{commit}")
    subsets = _subset_names(paths)
    if len(set(subsets)) == 1:
        subsets = [name.rpartition("/")[2]] * len(paths)
    else:
        subsets = [subset.replace(commit, name.rpartition("/")[2]) for subset in subsets]
    tables = [TableFile(*pair, fence=folder) for pair in zip(paths, subsets, strict=True)]
    return Found(tables, f"{name} at revision {commit}")


def _download(setting: str, name: str, revision: str, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    try:
        return Path(
            snapshot_download(name, repo_type="dataset", revision=revision, allow_patterns=patterns)
        )
    except Exception as error:  # the hub's client passes on its HTTP library's errors too
        cause = one_line(str(error).strip().partition("\n")[0])
        raise MatchboxError(
            f"could not download {name}@{revision} ({cause}); "
            f"with a copy on disk, set {setting}.source to its path"
        ) from None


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
    """Its folder, its name without a shard's number, and the one of them that it goes by.

    The hub names files after their split, so there the data set's folder says more.
    """
    folder = next(up for up in path.absolute().parents if up.name != "data").parts
    if split := _SPLIT.fullmatch(path.stem):
        return folder, split[1], folder[-1]
    stem = _SHARD.sub("", path.stem)
    return folder, stem, stem
