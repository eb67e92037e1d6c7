"""Progress that redraws itself on a terminal, and is plain lines anywhere else."""

import sys
from contextlib import suppress
from time import monotonic

_PLAIN_EVERY_S = 10


def say(text: str) -> None:
    with suppress(OSError):  # the terminal may be closed, and the run must still end in good order
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


class PlainScreen:
    def __init__(self) -> None:
        self._shown: dict[str, str] = {}
        self._shown_at = monotonic()

    def say(self, text: str) -> None:
        say(text)

    def show(self, lines: dict[str, str], *, last: bool = False) -> None:
        if last or monotonic() - self._shown_at >= _PLAIN_EVERY_S:
            for label, line in lines.items():
                if self._shown.get(label) != line:
                    say(line)
            self._shown, self._shown_at = lines, monotonic()


class LiveScreen:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        console = Console(markup=False, highlight=False, emoji=False)
        self._live = Live(console=console, auto_refresh=False, redirect_stderr=False)
        self._live.start()

    def say(self, text: str) -> None:
        with suppress(OSError):
            self._live.console.print(text, soft_wrap=True)

    def show(self, lines: dict[str, str], *, last: bool = False) -> None:
        from rich.text import Text

        with suppress(OSError):
            shown = lines.values() if last else [*lines.values(), "Working. Ctrl-C stops safely."]
            self._live.update(Text("\n".join(shown)), refresh=True)
            if last:
                self._live.stop()


def choose_screen() -> PlainScreen | LiveScreen:
    """Snakemake's own log, on stderr, would tear a display that redraws."""
    return LiveScreen() if sys.stdout.isatty() and not sys.stderr.isatty() else PlainScreen()
