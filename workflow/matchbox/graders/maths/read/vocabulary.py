"""English around a value. A word's token is the word in lower case, after a double quote."""

import re

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.read.brackets import find
from matchbox.graders.maths.read.notation import names, table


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
    " group tuple pair option choice namely number integer prime order cyclic winner"
    " profit loss gain increase decrease length height width distance speed volume perimeter"
    " solution unique player"
)
ANNOUNCERS = words(
    "exactly precisely has have admits contains needs requires get obtain takes costs"
)

# Nearly any noun may follow a value, so here it is the harmful words that are listed.
MODIFIERS = words(
    "or and not no non nor never more less fewer greater larger smaller bigger higher lower upper"
    " bound bounds least most above below over under beyond than about around nearly almost ish so"
    " approx approximate estimate estimated rounded plus minus times twice double doubled triple"
    " tripled half halved halves third thirds quarter quarters squared cubed factorial root power"
    " inverse reciprocal negative negated divided multiplied choose dozen dozens hundred hundreds"
    " thousand thousands million millions billion billions trillion excluded excluding onwards"
    " onward upwards up to is are log fails impossible per except without tens"
)
# A heading with one of these is not about the answer.
DENIALS = words("not no never cannot isn't neither nor half twice reciprocal")
_WEAKENERS = words("bound approximate approximation estimate error")
_SHARP = words("sharp tight best optimal exact")
DOUBTS = words(
    "maybe perhaps possibly probably likely presumably unsure uncertain unknown unclear guess"
    " alternatively except unless but however although though wrong incorrect might could"
    " sometimes some"
)

# Short words are told from products of letters by this list.
SHORT_WORDS = names(
    "or and for if is are the all not odd yes no as any of at by so to one two six ten can has per"
    " way day dne pct"
)

# These say nothing that another answer could contradict.
_FILLERS = COPULAS | words(
    "the a an answer ans final result value exact exactly precisely always just only all total of"
    " in there it its this that we i such possible number solution required desired option choice"
    " namely has have get obtain with for altogether"
)
_SYNONYMS = table("""
    min minimum minimal smallest least lowest
    max maximum maximal largest greatest highest biggest
    vertex vertice
    person people
    converge convergent
    diverge divergent
    win winner
""")


def check_wording(tokens: list[str], harmful: frozenset[str] = frozenset()) -> None:
    """Raise if a label or a qualifier weakens the value, as "a lower bound" does."""
    weakening = _WEAKENERS - {'"bound'} if _SHARP.intersection(tokens) else _WEAKENERS
    if find(tokens, weakening | harmful):
        raise UndecidableError("its words deny or weaken the value")


def gist(tokens: list[str]) -> tuple[str, ...]:
    """What some words say: each in one form, and without those that say nothing."""
    stems = (stem(token.lstrip('"')) for token in tokens if token not in _FILLERS)
    return tuple(word for word in stems if f'"{word}' not in _FILLERS and word not in ",.;:!")


def stem(word: str) -> str:
    singular = re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=\w[^su])s$", "", re.sub("ies$", "y", word))
    return _SYNONYMS.get(singular, singular)
