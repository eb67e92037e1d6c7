"""Turn English that means notation, such as "at least" or "twenty-seven", into that notation."""

import re

from matchbox.graders.maths.read.vocabulary import is_word

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CARDINALS = {word: n for n, word in enumerate(_UNITS.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS = {word: n for n, word in enumerate(_PLACES.split(), 1)}
ORDINALS |= {f"{word}th".replace("yth", "ieth"): n for word, n in _CARDINALS.items() if n > 12}
ORDINALS |= {
    f"{tens}-{place}": _CARDINALS[tens] + ORDINALS[place]
    for tens in _TENS.split()
    for place in _PLACES.split()[:9]
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= {"trillion": 10**12, "lakh": 10**5, "crore": 10**7}
_PARTS = {word: n for word, n in ORDINALS.items() if n > 2} | {"half": 2, "halve": 2, "quarter": 4}

_BELOW_100 = "(?:{})(?:[ -](?:{}))?|{}".format(
    _TENS.replace(" ", "|"), "|".join(_UNITS.split()[1:10]), "|".join(_UNITS.split()[::-1])
)
_BELOW_1000 = f"(?:{_BELOW_100})(?: hundred(?:(?: and)? (?:{_BELOW_100}))?)?"
_CARDINAL = f"{_BELOW_1000}(?: thousand(?:(?: and)? {_BELOW_1000})?)?"
_NO_PLACE = f"(?![a-z]+ty-(?:{'|'.join(_PLACES.split()[:9])})(?!s))"  # twenty-third is not 20/3
_SPELLED = f"{_NO_PLACE}(?P<count>{_CARDINAL})(?:[ -](?P<part>{'|'.join(_PARTS)})s?)?"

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
    "for some(?= (integer|constant|real|arbitrary|positive))": '"for',
    "such that": '"with',
    "respectively": "",
    "up to (isomorphism|equivalence|conjugacy|symmetry)|almost (surely|everywhere)": "",
    "(positive |plus )?infinity|infinite|infinitely many|unbounded": "∞",
    "none(?! )|(the )?empty set": "∅",
    "(there (is|are) )?no (real |integer )?(solution|root)s?( exists?)?": "∅",
    "(all|any) real numbers? except( for)?": "ℝ ∖",
    "(all|any) real numbers?|all reals": "ℝ",
    "all (positive integers|natural numbers)": "ℕ",
    "all integers": "ℤ",
    "(the )?trivial group": "0",
    "(the )?cyclic (group )?of order": "ℤ /",
    "does not exist|doesn't exist": '"dne',
    "not possible": '"impossible',
    "(has (a|the) winning strategy|(can |will )?(always )?wins?)( the game)?(?! )": '"wins',
    f"an?(?= ({'|'.join(_PARTS)})(?! ))": '"one',
    "negative|minus": "-",
    "percent|per cent|pct": "%",
    "degrees|degree(?! )|deg(?! )": "°",
    "noon|midday": '12 "pm',
    "midnight": '12 "am',
    "true": '"yes',
    "false": '"no',
}
_MEANINGS = {f"p{i}": meaning for i, meaning in enumerate(_PHRASES.values())}


def _over_words(pattern: str) -> re.Pattern[str]:
    """Every word's token begins with a quote."""
    quoted = pattern.replace("[ -]", "(?: |-)").replace(" ", ' "')
    return re.compile(rf'"(?:{quoted})(?!\S)')


_PHRASE = _over_words("|".join(f"(?P<p{i}>{phrase})" for i, phrase in enumerate(_PHRASES)))
_NUMBER = _over_words(_SPELLED)
# What translating leaves over, and the "and" of 2 hours and 30 minutes.
_IDLE = re.compile(
    r'\(  \)|, (?=[=≈] )|(?<==) ,|12 (?=12 "[ap]m)|° (?=°)'
    r'|(?:(?<="hour )|(?<="hours )|(?<="feet ))"and (?=\d+ "(?:min|inch))'
    r'|(?<="minutes )"and (?=\d+ "sec)'
)


def translate_phrases(tokens: list[str]) -> list[str]:
    if not any(map(is_word, tokens)):
        return tokens
    text = _PHRASE.sub(lambda found: _MEANINGS[str(found.lastgroup)], " ".join(tokens))
    text = _NUMBER.sub(_in_digits, text)
    return _IDLE.sub("", text).split()


def _in_digits(found: re.Match[str]) -> str:
    total = 0
    for word in re.findall("[a-z]+", found["count"]):
        if word == "hundred":
            total += total % 1000 * 99
        else:
            total = total * SCALES.get(word, 1) + _CARDINALS.get(word, 0)
    digits = rf"\frac {total} {_PARTS[found['part']]}" if found["part"] else str(total)
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_gloss = re.search(r"\d \( $", before) and after.startswith(" )")  # 8 (eight)
    return f"= {digits}" if is_gloss else digits
