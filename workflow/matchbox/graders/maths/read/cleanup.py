"""Turn an answer's text into tokens, with one spelling for each and no styling."""

import re
from collections.abc import Iterator

from matchbox.graders.maths.limits import MAX_LENGTH, UndecidableError
from matchbox.graders.maths.read import notation
from matchbox.graders.maths.read.brackets import CLOSERS, OPENERS, closer, is_enclosed
from matchbox.graders.maths.read.spelling import respell
from matchbox.graders.maths.read.vocabulary import SHORT_WORDS, is_word, translate_phrases

_PIECE = re.compile(
    r"\\[A-Za-z]+|\\.|\.\.\.|[0-9]*\.?[0-9]+|[<>:=]=|->|!!|\s+"
    r"|[A-Za-z]{3,}(?:-[A-Za-z]{3,}|-[0-9]+(?= [a-z])|'[st]\b)+|[A-Za-z]+|.",
    re.DOTALL,
)
_CONTROLS = notation.STYLES | notation.TEXT_STYLES | notation.MARKS.keys() | {r"\operatorname"}
_ALSO_WORDS = ("area", "Area")
_POSTFIX = notation.names("! !! ' † % ° ∞")


def tokenise(text: str, expect_list: bool = False) -> list[str]:
    """Where a list is expected, 1,200 is two numbers."""
    if len(text) > MAX_LENGTH:
        raise UndecidableError(f"it is longer than {MAX_LENGTH:,} characters")
    tokens = _pair_bars(_settle_gaps(translate_phrases(list(_tokens(respell(text, expect_list))))))
    while tokens:
        if tokens[-1] in (".", ",", ";"):
            tokens.pop()
        elif is_enclosed(tokens, "{") and not _is_plain_set(tokens):
            tokens = tokens[1:-1]
        elif is_enclosed(tokens, r"\lines"):
            tokens = _join_lines(tokens[1:-1])
        else:
            break
    return tokens


def is_symbol(token: str) -> bool:
    return token[0] == "@" or token.isalpha()


def is_number(token: str) -> bool:
    return token[-1] in "0123456789" and token[0] not in '"@\\'


def _tokens(text: str) -> Iterator[str]:
    pieces = _PIECE.findall(text)
    groups: list[tuple[str, bool]] = []  # for each open brace: what closes it, and if it is prose
    previous = ""
    place = 0
    while place < len(pieces):
        piece = pieces[place]
        place += 1
        prose = bool(groups) and groups[-1][1]
        if piece.isspace() or piece in notation.IGNORED or piece[1:].isspace():
            if piece in ("$", r"\(", r"\)") and groups:
                groups[-1] = (groups[-1][0], not prose)
            continue
        if piece in notation.MARKS or piece == r"\operatorname":
            name, place = _argument(pieces, place)
            yield _named(piece, name)
        elif piece == "{":
            # A style's braces group nothing, unless the style is itself an argument.
            styled = previous in _CONTROLS and not _is_argument(pieces, place)
            groups.append(("" if styled else "}", previous in notation.TEXT_STYLES))
            yield from [] if styled else ["{"]
        elif piece == "}":
            yield from groups.pop()[0] if groups else "}"
        elif piece[0].isascii() and piece[0].isalpha():
            before, after = "".join(pieces[place - 2 : place - 1]), pieces[place : place + 2]
            yield from _letters(piece, prose, before, "".join(after))
        elif piece == "-" and prose and re.match("[a-z]{3}", "".join(pieces[place : place + 1])):
            yield from [] if pieces[place] not in notation.OPERATORS else "-"
        elif piece not in _CONTROLS:
            yield notation.SPELLINGS.get(piece, piece)
        previous = piece


def _is_argument(pieces: list[str], place: int) -> bool:
    """Whether the style whose brace ends at `place` follows ^ or _, or has a power on it."""
    end = closer(pieces, place - 1)
    powered = pieces[end + 1 : end + 2] == ["^"] and pieces[place - 2] in notation.STYLES
    return powered or "".join(pieces[max(0, place - 3) : place - 2]) in ("^", "_")


def _argument(pieces: list[str], place: int) -> tuple[str, int]:
    """The text of a command's argument, and the place after it."""
    while place < len(pieces) and (pieces[place].isspace() or pieces[place] == "*"):
        place += 1
    end = closer(pieces, place) if pieces[place : place + 1] == ["{"] else place
    inside = (notation.SPELLINGS.get(piece, piece) for piece in pieces[place : end + 1])
    return re.sub(r"[\s{}\\]", "", "".join(inside)), end + 1


def _named(command: str, name: str) -> str:
    if command in notation.MARKS:
        name = f"{notation.MARKS[command]}.{name}"
        return notation.MARKED.get(name, f"@{name}")
    return notation.OPERATORS.get(name, name if len(name) == 1 else f"@{name}")


def _letters(run: str, prose: bool, before: str, after: str) -> list[str]:
    """A run of letters is an operator, a word, or a product of variables."""
    if run in notation.OPERATORS and not (prose and run in _ALSO_WORDS):
        return [notation.OPERATORS[run]]
    if run in notation.GREEK:
        return [notation.GREEK[run]]
    if len(run) == 1:
        is_article = run in "aAI" and prose and re.match(" [a-z]{2}", after) and after[1:] != "is"
        return [f'"{run.lower()}' if is_article else run]
    apart = not before or before[-1].isspace() or before in "({$"
    english = run.lower() in SHORT_WORDS or run == "DNE" or _is_pronounceable(run)
    if prose or (apart and english):
        return [f'"{run.lower()}']
    return list(run)


def _is_pronounceable(run: str) -> bool:
    is_alphabet = list(run) == sorted(run)  # abcd
    return len(run) > 3 and run[1:].islower() and bool(set(run) & set("aeiou")) and not is_alphabet


def _ends_value(token: str) -> bool:
    return token in CLOSERS or token in _POSTFIX or is_symbol(token) or is_number(token)


def _settle_gaps(tokens: list[str]) -> list[str]:
    """A wide space between two values parts them as a comma would. Elsewhere it is only space."""
    settled: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], "."], strict=False):
        if token != r"\quad":
            settled.append(token)
        elif settled and _ends_value(settled[-1]):
            starts_value = is_symbol(following) or is_number(following) or following == r"\frac"
            settled += [","] * starts_value
    return settled


def _pair_bars(tokens: list[str]) -> list[str]:
    """Tell the two sides of |x| apart. A bar that is left over means "divides" or "such that"."""
    if "|" not in tokens:
        return tokens
    paired = list(tokens)
    open_bars: list[list[int]] = [[]]  # for each level of brackets
    for place, token in enumerate(tokens):
        if token == "|" and open_bars[-1] and _ends_value(paired[place - 1]):
            paired[open_bars[-1].pop()], paired[place] = r"\lvert", r"\rvert"
        elif token == "|":
            paired[place] = "∣"
            open_bars[-1].append(place)
        elif token in OPENERS:
            open_bars.append([])
        elif token in CLOSERS and len(open_bars) > 1:
            open_bars.pop()
        elif is_word(token) or token in (",", "&"):
            open_bars[-1].clear()
    return paired


def _is_plain_set(tokens: list[str]) -> bool:
    """{1,2,3}, with the backslashes left off."""
    return tokens[2:3] == [","]


def _join_lines(tokens: list[str]) -> list[str]:
    """A new line that begins with a relation carries on a chain; any other is a new clause."""
    text = " ".join(token for token in tokens if token != "&")
    return re.sub(r"\\\\ (?=[=≈∼])", "", text).replace("\\\\", ",").split()
