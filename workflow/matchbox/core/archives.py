"""Zip archives that users bring."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matchbox.core.errors import MatchboxError

if sys.version_info >= (3, 14):
    from zipfile import ZipFile
else:
    from backports.zstd.zipfile import ZipFile  # the standard one cannot read Zstandard


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except MatchboxError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise MatchboxError(f"{path}: not a readable archive: {error}") from None
