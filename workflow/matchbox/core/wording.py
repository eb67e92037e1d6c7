"""How numbers, names and tasks are put into words."""

from collections.abc import Sequence

from matchbox.core.files import Json

REGIMES = {
    "visual": "The model sees only a picture of a false equation, and must make it true.",
    "text": "The model sees the picture and is told the equation.",
    "symbolic": "The model sees no picture: the board and its labels are given in words.",
    "read": "The model only transcribes the picture's equation.",
}
SLICES = {
    "level": "Accuracy by level",
    "subset": "Accuracy by subset",
    "moves": "By the moves that a solution takes",
    "multiplicity": "By the number of solutions",
    "operator_change": "By whether the operator must change",
}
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


def is_sample(provenance: Json) -> bool:
    return bool(provenance["source"] == "sample")


def task_title(provenance: Json) -> str:
    benchmark, _, regime = provenance["task"].partition("/")
    if benchmark == "mathsticks":
        return f"MathSticks, {regime}" if regime else "MathSticks"
    return "Sample maths problems" if is_sample(provenance) else "ArXiv-Math"


def task_description(provenance: Json, items: int) -> str:
    benchmark, _, regime = provenance["task"].partition("/")
    source = provenance["source"]
    if benchmark == "mathsticks":
        if provenance.get("release_subset"):
            origin = "the release's public subset"
        elif source == "release":
            origin = "drawn from the release, but not its public subset"
        else:
            origin = "generated, so scores do not compare with published ones"
        return f"{counted(items, 'puzzle')}, {origin}. {REGIMES[regime]}"
    problems = counted(items, "problem")
    if is_sample(provenance):
        return f"A sample of {problems} that ships with matchbox. These are not ArXiv-Math scores."
    origin = "MathArena's data sets" if source == "hub" else source
    return f"{problems} from {origin}, asked zero-shot and graded on the boxed answer."
