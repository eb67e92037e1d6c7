"""The data sets that matchbox knows by name: ArXiv-Math, whole and month by month."""

from dataclasses import dataclass, field

from matchbox.core.bundle import BUNDLE
from matchbox.core.files import Json

PINNED = "MathArena/arxivmath@f0a9cf83259855c31b37168eca646ec6f0e2598c"
SAMPLE = BUNDLE / "data" / "sample_problems.jsonl"

_CREDIT = "ArXiv-Math is by MathArena, ETH Zurich SRI Lab (CC BY-SA 4.0)."
_DEPRECATED = "MathArena has deprecated its months up to April 2026."
_AGENTS = (
    "MathArena runs this month with coding agents and a model judge, so its leaderboard does "
    "not compare with these scores."
)
# By MMYY: the revision, where one is known, and what a reader should be told. There is no 0726.
_MONTHS = {
    "1225": ("90c60aa1eadbb72168640169d82154b079cdeaac", _DEPRECATED),
    "0126": ("bac939ba603c93f905aa48072980ea681a2824cd", _DEPRECATED),
    "0226": ("a038fd1b01405ea1102e165b6ef43693fd16ca6b", _DEPRECATED),
    "0326": ("14ff32983ae4c72b75fb64eba750f3c27f46607a", _DEPRECATED),
    "0426": ("main", _DEPRECATED),
    "0526": ("main", None),
    "0626": ("main", None),
    "0826": ("main", _AGENTS),
    "0926": ("main", _AGENTS),
    "1026": ("main", _AGENTS),
}


@dataclass(frozen=True)
class Preset:
    """The defaults of a data set, and what its results say of it."""

    title: str
    locations: tuple[str, ...] = ()
    columns: Json = field(default_factory=dict)
    subset: str | None = None
    split: str = "test"
    label: str | None = None  # in place of the source's name: in a word, and in a sentence
    origin: str | None = None
    credit: str | None = None
    caveat: str | None = None


# Its problems have numbers rather than ids, and are dated by their papers.
_COLUMNS = {"id": [], "image": [], "date": [], "arxiv_id": ["source"], "subset": ["competition"]}

MONTHLY = {
    f"arxivmath-{month}": Preset(
        f"ArXiv-Math {month[:2]}/20{month[2:]}",
        (f"hf:MathArena/arxivmath-{month}@{revision}",),
        _COLUMNS,
        split="train",
        credit=_CREDIT,
        caveat=caveat,
    )
    for month, (revision, caveat) in _MONTHS.items()
}

# For a problem that names no paper.
MONTH_OF_SUBSET = {
    "arxiv/december": "2025-12",
    "arxiv/january": "2026-01",
    "arxiv/february": "2026-02",
    "arxiv/march": "2026-03",
    **{f"arxivmath-{month}": f"20{month[2:]}-{month[:2]}" for month in _MONTHS},
}


def arxivmath(source: str, extra_datasets: list[str]) -> Preset:
    """What the `arxivmath` section stands for."""
    if source == "sample":
        return Preset(
            "Sample maths problems",
            (str(SAMPLE),),
            _COLUMNS,
            subset=source,
            label=source,
            origin="the sample that ships with matchbox (these are not ArXiv-Math scores)",
        )
    if source != "hub":
        return Preset("ArXiv-Math", (source,), _COLUMNS, credit=_CREDIT)
    names = [PINNED, *(name if "@" in name else f"{name}@main" for name in extra_datasets)]
    months = [MONTHLY.get(name.partition("@")[0].partition("/")[2]) for name in names]
    agents = [month.title for month in months if month and month.caveat == _AGENTS]
    return Preset(
        "ArXiv-Math",
        tuple(f"hf:{name}" for name in names),
        _COLUMNS,
        split="train",
        label=source,
        origin="MathArena's data sets",
        credit=_CREDIT,
        caveat=_DEPRECATED + (f" {', '.join(agents)}: {_AGENTS}" if agents else ""),
    )
