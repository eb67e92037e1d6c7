"""Mark what the grammar can't tell by one token: a set's "such that", and an integral's dx."""

from matchbox.graders.maths.read.brackets import closer, find
from matchbox.graders.maths.read.notation import is_symbol


def disambiguate(tokens: list[str]) -> list[str]:
    marked = list(tokens)
    for place in reversed(range(len(tokens))):
        if marked[place] == r"\{":
            _mark_such_that(marked, place)
        elif marked[place] == r"\int":
            _mark_differential(marked, place)
    return marked


def _mark_such_that(tokens: list[str], start: int) -> None:
    inside = tokens[start + 1 : closer(tokens, start)]
    for place in find(inside, ":∣")[:1]:
        if any(map(is_symbol, inside[:place])):
            tokens[start + 1 + place] = r"\st"


def _mark_differential(tokens: list[str], start: int) -> None:
    """A dx on top of a fraction moves to after the fraction."""
    places = range(start, len(tokens) - 1)
    place = next((p for p in places if tokens[p] == "d" and is_symbol(tokens[p + 1])), None)
    if place is None:
        return
    if tokens[place + 2 : place + 4] != ["}", "{"]:
        tokens[place] = r"\d"
        return
    end = closer(tokens, place + 3) + 1
    tokens[end:end] = r"\d", tokens[place + 1]
    tokens[place : place + 2] = ["1"] * (tokens[place - 1] == "{")
