"""Look at the top level of a list of tokens, past whatever is in brackets."""

from collections.abc import Container, Iterator

from matchbox.graders.maths.read.notation import names

OPENERS = names(r"( [ { \{ ⌊ ⌈ \lvert \root \cases \matrix \lines")
CLOSERS = names(r") ] } \} ⌋ ⌉ \rvert \end")


def top_level(tokens: list[str]) -> Iterator[tuple[int, str]]:
    """The tokens outside all brackets, the outermost brackets among them, with their places."""
    depth = 0
    for place, token in enumerate(tokens):
        depth -= token in CLOSERS
        if depth <= 0:
            yield place, token
        depth += token in OPENERS


def find(tokens: list[str], wanted: Container[str]) -> list[int]:
    if not any(map(wanted.__contains__, tokens)):
        return []
    return [place for place, token in top_level(tokens) if token in wanted]


def split(tokens: list[str], separators: Container[str]) -> list[tuple[str, list[str]]]:
    """Each non-empty part, after the separator that came before it ("" at the start)."""
    cuts = [-1, *find(tokens, separators)]
    return [
        (tokens[start] if start >= 0 else "", tokens[start + 1 : end])
        for start, end in zip(cuts, [*cuts[1:], len(tokens)], strict=True)
        if end > start + 1
    ]


def closer(tokens: list[str], start: int) -> int:
    """Where the bracket at `start` closes, or the end if it never does."""
    outside = top_level(tokens[start:])
    next(outside)
    return next((start + place for place, _ in outside), len(tokens))


def is_enclosed(tokens: list[str], opener: str) -> bool:
    return tokens[:1] == [opener] and closer(tokens, 0) == len(tokens) - 1
