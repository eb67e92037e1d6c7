"""The last release's code, to measure against in the same run."""

import compileall
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import CHECKOUT

COMMIT = "1b5cb87"


@contextmanager
def last_release() -> Iterator[Path]:
    """A checkout of it. Put its workflow/ on PYTHONPATH."""
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", COMMIT])
    with TemporaryDirectory() as name:
        subprocess.run(["tar", "-xC", name], input=archive, check=True)
        compileall.compile_dir(Path(name, "workflow"), quiet=1)
        yield Path(name)
