"""The files that an `import_results` setting names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from matchbox.config.model import is_reserved
from matchbox.core.errors import MatchboxError


def import_files(setting: str, paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_file():
            yield path
            continue
        files = [
            file
            for file in sorted(path.glob("[!.]*"))
            if file.suffix.lower() in (".json", ".jsonl") and not is_reserved(file.stem)
        ]
        if not files:
            raise MatchboxError(
                f"{setting}: {path} is no file, nor a folder with .json or .jsonl files"
            )
        yield from files
