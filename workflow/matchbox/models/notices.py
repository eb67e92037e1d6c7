"""What a job tells its user."""

import sys
from contextlib import suppress


def say(line: str) -> None:
    with suppress(OSError, ValueError):  # a closed terminal or a full log must not cost answers
        print(line, file=sys.stderr, flush=True)


def warn(text: str) -> None:
    say(f"warning: {text}")
