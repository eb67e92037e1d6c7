"""Find the tags of an answer's parts, as in "(i) 15, (ii) 28", or of its option: "(B) 12"."""

from itertools import pairwise

from matchbox.graders.maths.read.brackets import find
from matchbox.graders.maths.read.notation import is_number
from matchbox.graders.maths.read.vocabulary import gist, is_word

_ROMAN = "i ii iii iv v vi vii viii"
_SERIES = [series.split() for series in ("1 2 3 4 5 6 7 8", "a b c d e f g h", _ROMAN)]
_SEPARATORS = (",", ";", ".", ":", '"and')


def tagged_parts(tokens: list[str]) -> list[tuple[str, list[str]]]:
    """Parts are tagged by their number, however it is written, and an option by its letter."""
    start = next(iter(find(tokens, "(")), None)
    is_tagged = start is not None and not gist(tokens[:start])  # "Answer:" may come first
    return (is_tagged and _parts(tokens[start:])) or [("", tokens)]


def _parts(tokens: list[str]) -> list[tuple[str, list[str]]]:
    tags = _tags(tokens)
    if not tags or tags[0][1]:
        return []
    for series in _SERIES:
        found = [tag for tag in tags if tag[0].lower() in series]
        starts = [*(start for _, start, _ in found), len(tokens)]
        bodies = [
            _trimmed(tokens[tag[2] : end])
            for tag, (_, end) in zip(found, pairwise(starts), strict=True)
        ]
        places = [series.index(text.lower()) + 1 for text, _, _ in found]
        is_complete = len(found) > 1 and sorted(places) == list(range(1, len(found) + 1))
        if (
            is_complete
            and not starts[0]
            and all(body and body[0] not in "+*/^" and body != ["-"] for body in bodies)
        ):
            return [(str(place), body) for place, body in zip(places, bodies, strict=True)]
    letter, _, end = tags[0]
    body = _trimmed(tokens[end:])
    is_apart = body and (is_number(body[0]) or is_word(body[0]) or body[0][0] in "\\-")
    if letter in ("A", "B", "C", "D", "E") and is_apart and body[0] != '"or' and len(tags) == 1:
        return [(letter, body)]
    return []


def _tags(tokens: list[str]) -> list[tuple[str, int, int]]:
    """What each short pair of brackets holds, and where it starts and ends. f(1) is no tag."""
    spans = zip(find(tokens, "("), find(tokens, ")"), strict=False)
    return [
        ("".join(tokens[start + 1 : end]).lstrip('"'), start, end + 1)
        for start, end in spans
        if 1 < end - start < 6 and not (start and tokens[start - 1] in ("f", "g", "h", "P"))
    ]


def _trimmed(tokens: list[str]) -> list[str]:
    kept = [place for place, token in enumerate(tokens) if token not in _SEPARATORS]
    return tokens[kept[0] : kept[-1] + 1] if kept else []
