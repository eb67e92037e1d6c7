"""The one error that users see."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

ERROR_PREFIX = "matchbox: "
EXIT_INCOMPLETE = 3


class MatchboxError(ValueError):
    """Bad input or a bad setting. Commands print it as one line, with no traceback."""


@contextmanager
def exit_cleanly() -> Iterator[None]:
    """End the process with one line if the input, the disk or the user stops the work."""
    try:
        yield
    except BrokenPipeError:  # as under `| head`; what is still buffered must go nowhere
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (MatchboxError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
    except KeyboardInterrupt:
        sys.exit(130)
