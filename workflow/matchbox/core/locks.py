"""Locks that the system frees when their holder dies, so that there is never an unlock step."""

import fcntl
from pathlib import Path
from typing import BinaryIO


def lock(path: Path, *, wait: bool) -> BinaryIO:
    """Held until the returned file is closed. Without `wait`, raises BlockingIOError if taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BaseException:
        file.close()
        raise
    return file
