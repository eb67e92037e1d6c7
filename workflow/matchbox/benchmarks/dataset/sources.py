"""Where ArXiv-Math's files are: the bundled sample, the hub, or a user's path."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matchbox.core.bundle import BUNDLE
from matchbox.core.errors import MatchboxError

PINNED = "MathArena/arxivmath@f0a9cf83259855c31b37168eca646ec6f0e2598c"


def local_files(source: str) -> list[tuple[Path, str]]:
    """Each file, with a subset name for rows that have none."""
    if source == "sample":
        return [(BUNDLE / "data" / "sample_problems.jsonl", "sample")]
    path = Path(source).expanduser()
    if path.is_file():
        return [(path, path.stem)]
    if not path.is_dir():
        raise MatchboxError(f"arxivmath.source: {source} is not sample, hub, a file or a folder")
    files = [(file, _subset_name(file)) for file in _data_files(path)]
    if not files:
        raise MatchboxError(f"arxivmath.source: {source} holds no JSONL, CSV or Parquet file")
    return files


def hub_files(extra_datasets: Sequence[str]) -> Iterator[tuple[Path, str]]:
    from huggingface_hub import snapshot_download

    for dataset in (PINNED, *extra_datasets):
        name, _, revision = dataset.partition("@")
        try:
            folder = snapshot_download(
                name, repo_type="dataset", revision=revision or None, allow_patterns="*.parquet"
            )
        except Exception as error:  # the hub's client passes on its HTTP library's errors too
            raise MatchboxError(
                f"could not download {dataset} ({str(error).strip().splitlines()[0]}); "
                "with a copy on disk, set arxivmath.source to its path"
            ) from None
        files = _data_files(Path(folder))
        train = [file for file in files if "train" in str(file.relative_to(folder))]
        if not files:
            raise MatchboxError(f"{dataset} holds no Parquet file")
        yield from ((file, name.partition("/")[2]) for file in train or files)


def _data_files(folder: Path) -> list[Path]:
    """A download also holds hidden folders and .json metadata."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".jsonl", ".csv", ".tsv", ".parquet")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _subset_name(file: Path) -> str:
    """The hub names files after their split, so there the dataset's folder tells them apart."""
    if not file.stem.startswith(("train-", "test-")):
        return file.stem
    return next(parent.name for parent in file.absolute().parents if parent.name != "data")
