"""English around a value. A word's token is the word in lower case, after a double quote."""

import re

from matchbox.graders.maths.read.notation import names


def words(spec: str) -> frozenset[str]:
    return frozenset(f'"{word}' for word in spec.split())


def is_word(token: str) -> bool:
    return token[0] == '"'


COPULAS = words("is are equals be")
CONCLUSIONS = words("so hence therefore thus")
PROPERTIES = words("even odd prime composite")
OTHERWISE = words("otherwise else")
QUALIFIERS = OTHERWISE | words(
    "for if when whenever where with provided assuming given as since because valid independent"
    " independently regardless attained achieved realized realised"
)

# These may stand before a value. Any other word might change it, as "twice" or "below" does.
INTRODUCTIONS = words(
    "the a an answer final result value exact exactly precisely always just only all total minimum"
    " maximum min max minimal maximal optimal sharp limit probability dimension degree rank index"
    " sum constant exponent threshold critical radius area variance asymptotically of set interval"
    " group tuple pair option choice namely number integer prime order cyclic"
)
ANNOUNCERS = words("exactly precisely has have admits contains needs requires get obtain")

# Nearly any noun may follow a value, so here it is the harmful words that are listed.
MODIFIERS = words(
    "or and not no non nor never more less fewer greater larger smaller bigger higher lower upper"
    " bound bounds least most above below over under beyond than about around nearly almost ish so"
    " approx approximate estimate estimated rounded plus minus times twice double doubled triple"
    " tripled half halved halves third thirds quarter quarters squared cubed factorial root power"
    " inverse reciprocal negative negated divided multiplied choose dozen dozens hundred hundreds"
    " thousand thousands million millions billion billions trillion excluded excluding onwards"
    " onward upwards up to is are log fails impossible per"
)
DENIALS = words("not no never cannot isn't neither nor")
WEAKENERS = words("bound approximate approximation estimate error")
SHARP = words("sharp tight best optimal exact")
DOUBTS = words(
    "maybe perhaps possibly probably likely presumably unsure uncertain unknown unclear guess"
    " alternatively except unless but however although though wrong incorrect might could"
    " sometimes some"
)

# Short words are told from products of letters by this list.
SHORT_WORDS = names("or and for if is are the all not odd yes no as any of at by so to one two six")

_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_PARTS = {"half": 2, "thirds?": 3, "quarters?": 4, "fourths?": 4, "fifths?": 5}
_PHRASES = {
    "at least|no less than|no fewer than|greater than or equal to": "≥",
    "at most|no more than|less than or equal to": "≤",
    "more than|greater than|larger than|exceeds": ">",
    "less than|fewer than|smaller than": "<",
    "approximately|approx|roughly|about": "≈",
    "not equal to": "≠",
    "equal to|that is|(or )?equivalently|ie|isomorphic to": "=",
    "(tends|converges|diverges|asymptotic) to": "∼",
    "(and )?(is|are) (needed|necessary|required|attainable|achievable)": "",
    "if and only if|iff": '"iff',
    "only (if|when|for)": '"unless',
    "(under|in) (the |this )?(condition|assumption|regime|range|case)( that)?": '"for',
    "such that": '"with',
    "up to (isomorphism|equivalence|conjugacy|symmetry)|almost (surely|everywhere)": "",
    "(positive |plus )?infinity|infinite|infinitely many|unbounded": "∞",
    "(the )?empty set|no (real )?solutions?": "∅",
    "all real numbers|all reals": "ℝ",
    "(the )?trivial group": "0",
    "(the )?cyclic (group )?of order": "ℤ /",
    "does not exist|doesn't exist": '"dne',
    "negative|minus": "-",
    "percent": "%",
    "degrees": "°",
    "true": '"yes',
    "false": '"no',
}
_PHRASES |= {
    f"{count}( |-){part}": f"\\frac {top} {bottom}"
    for top, count in enumerate(("one", "two", "three"), 1)
    for part, bottom in _PARTS.items()
}
_PHRASES |= {name: str(value) for value, name in enumerate(_NUMBERS.split())}
_MEANINGS = {f"p{i}": meaning for i, meaning in enumerate(_PHRASES.values())}
_ANY_PHRASE = "|".join(f"(?P<p{i}>{phrase})" for i, phrase in enumerate(_PHRASES))
_PHRASE = '"(?:{})(?!\\S)'.format(_ANY_PHRASE.replace(" ", ' "'))


def translate_phrases(tokens: list[str]) -> list[str]:
    """Turn English that means notation, such as "at least" or "twelve", into that notation."""
    if not any(map(is_word, tokens)):
        return tokens
    text = re.sub(_PHRASE, lambda found: _MEANINGS[str(found.lastgroup)], " ".join(tokens))
    return re.sub(r"\(  \)|, (?=[=≈] )|(?<==) ,", "", text).split()
