"""Settle the tokens whose meaning depends on their neighbours: bars, brackets and wide spaces."""

from matchbox.graders.maths.read.brackets import CLOSERS, OPENERS
from matchbox.graders.maths.read.notation import is_number, is_symbol, names
from matchbox.graders.maths.read.vocabulary import is_word, words

_POSTFIX = names("! !! ' † % ° ∞")
_BESIDE_SETS = names("∪ ∩ ∖ ∈ ∉ = , ; * .")
_AFTER_A_NAME = names("= : ≈ } ) , .")
_ALSO_WORDS = names(r"\min \max \floor \sec")
_CURRENCIES = words("$ € £ ¥")


def settle(tokens: list[str]) -> list[str]:
    return _pair_bars(_settle_gaps(_by_neighbours(tokens)))


def _by_neighbours(tokens: list[str]) -> list[str]:
    settled = [".", *tokens, "."]
    for place, token in enumerate(tokens, 1):
        before, after = settled[place - 1], settled[place + 1]
        if token == "]" and (before in _BESIDE_SETS or before in ('"or', '"and', '"is')):
            settled[place] = "("
        elif token == "[" and (after in _BESIDE_SETS or after in ('"or', '"and')):
            settled[place] = ")"
        elif token == "-" and after == r"\{" and before in (*"ℕℤℚℝ)]", r"\}"):
            settled[place] = "∖"
        elif token in _ALSO_WORDS and (after in _AFTER_A_NAME or is_word(after)):
            settled[place] = f'"{token[1:]}'
        elif token in _CURRENCIES and settled[place] == token and is_number(after):
            settled[place : place + 2] = after, token  # a unit comes last
        elif token == '"$' and settled[place] == token and not is_number(before):
            settled[place] = ""
    return [token for token in settled[1:-1] if token]


def ends_value(token: str) -> bool:
    return token in CLOSERS or token in _POSTFIX or is_symbol(token) or is_number(token)


def _settle_gaps(tokens: list[str]) -> list[str]:
    """A wide space between two values parts them as a comma would. Elsewhere it is only space."""
    settled: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], "."], strict=False):
        if token != r"\quad":
            settled.append(token)
        elif settled and ends_value(settled[-1]):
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
        if token == "|" and open_bars[-1] and ends_value(paired[place - 1]):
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
