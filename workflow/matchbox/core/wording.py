"""How numbers, names and tasks are put into words."""

from collections.abc import Sequence

MARKS = (
    "A dot is an accuracy and a line its 95% interval. A hollow dot marks an incomplete row: "
    "its band reaches to the score it would have if every unanswered item were right."
)
METHOD = (
    "Intervals are Wilson's, clustered by item where there are repeats. Ties share a rank. "
    "A rank's range holds the places that paired tests cannot rule out, at 5% with Holm's "
    "correction, however the unanswered items might have gone."
)


def percent(share: float, decimals: int = 1) -> str:
    return f"{share:.{decimals}%}"


def at_least(share: float, unanswered: int, decimals: int = 1) -> str:
    """An accuracy, marked as a lower bound where answers are missing."""
    return ("≥" if unanswered else "") + percent(share, decimals)


def span(ends: Sequence[float]) -> str:
    return " to ".join(map(percent, ends))


def dollars(amount: float) -> str:
    return f"${amount:,.{2 if amount >= 0.1 else 4}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(text: str, longest: int = 300) -> str:
    """Untrusted text without line breaks, control characters or lone surrogates."""
    words = " ".join(text[: longest + 1].split())
    shown = "".join(character if character.isprintable() else "\ufffd" for character in words)
    return shown[:longest] + "…" if len(text) > longest else shown
