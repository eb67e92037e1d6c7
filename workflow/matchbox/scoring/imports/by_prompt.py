"""Find the item that a prompt asks, by its text."""

import re
from collections import Counter
from collections.abc import Sequence

from matchbox.core.task import Item

_PIECE = re.compile(r"\w+|\S")


class PromptIndex:
    """Each item is filed under its rarest word, so a prompt is tried against few."""

    def __init__(self, items: Sequence[Item]) -> None:
        pieces = [_PIECE.findall(str(item.fields.get("problem") or "")) for item in items]
        counts = Counter(piece for own in pieces for piece in set(own))
        self._filed: dict[str, list[tuple[str, Item]]] = {}
        for item, own in zip(items, pieces, strict=True):
            if own:
                rarest = min(own, key=counts.__getitem__)
                self._filed.setdefault(rarest, []).append((_spaced(own), item))

    def find(self, prompt: str) -> list[Item]:
        """The longest of the items whose text ends last in it: worked examples come first."""
        pieces = _PIECE.findall(prompt)
        whole = _spaced(pieces)
        places = [
            ((start + len(text), len(text)), item)
            for piece in set(pieces)
            for text, item in self._filed.get(piece, ())
            if (start := whole.rfind(text)) >= 0
        ]
        best = max((place for place, _ in places), default=None)
        return [item for place, item in places if place == best]


def _spaced(pieces: Sequence[str]) -> str:
    return f" {' '.join(pieces)} "
