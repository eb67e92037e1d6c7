"""The words beside a row's name. Every table, CSV file and figure takes them from here."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from matchbox.core.files import digest
from matchbox.core.wording import one_line
from matchbox.scoring.ranking import Row

INCOMPLETE = "incomplete"
TOLD_WHEN_WRONG = "feedback: told when wrong"
_BRIEF = 24
_NO_SYSTEM = "no system prompt"

# One side of the set-up, in a few words, for each row to which it applies.
Facet = dict[str, str]


@dataclass(frozen=True)
class Marks:
    flags: tuple[str, ...] = ()  # what a row is; shown even in a plot's labels
    gaps: tuple[str, ...] = ()  # the answers and verdicts that it lacks
    setup: tuple[str, ...] = ()  # how it was asked, where that differs from the other rows

    @classmethod
    def among(cls, rows: Sequence[Row]) -> dict[str, Self]:
        """By name, for the rows of one task."""
        models = _models(rows)
        setup: dict[str, list[str]] = {row.model: [] for row in rows}
        for facet in _shared_facets(rows):
            common = _commonest(facet, models)
            for row in models:
                if facet.get(row.model, common) != common:
                    setup[row.model].append(facet[row.model])
        for facet in _own_facets(models):
            for name, words in facet.items():
                setup[name].append(words)
        items = max(row.items for row in rows)
        return {
            row.model: cls(tuple(_flags(row, items)), _gaps([row]), tuple(setup[row.model]))
            for row in rows
        }

    @classmethod
    def across(cls, rows: Sequence[tuple[Row, "Marks"]]) -> Self:
        """For one model's line in a table of several tasks."""
        flags = dict.fromkeys(flag for _, marks in rows for flag in marks.flags)
        setup = dict.fromkeys(words for _, marks in rows for words in marks.setup)
        return cls(tuple(flags), _gaps([row for row, _ in rows]), tuple(setup))

    @property
    def tags(self) -> tuple[str, ...]:
        return self.flags + self.gaps + self.setup


def _flags(row: Row, items: int) -> Iterator[str]:
    if row.kind == "baseline":
        yield "baseline"
    if row.kind == "people":
        count = row.provenance.get("people")
        yield f"people: {count:,} took part" if count else "people"
    if row.provenance.get("feedback"):
        yield TOLD_WHEN_WRONG
    if row.items < items:
        yield f"{row.part_of_set} items"


def _gaps(rows: Sequence[Row]) -> tuple[str, ...]:
    counts = {
        "unanswered": sum(row.unanswered for row in rows),
        "not judged": sum(row.unjudged for row in rows),
    }
    words = " and ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return (f"{INCOMPLETE}: {words}",) if words else ()


def usual_setup(rows: Sequence[Row]) -> list[str]:
    """What most rows share, which therefore stands beside no name."""
    commonest = (_commonest(facet, _models(rows)) for facet in _shared_facets(rows))
    return [words for words in commonest if words and words != _NO_SYSTEM]


def _models(rows: Sequence[Row]) -> Sequence[Row]:
    """Baselines and people have no prompt to speak of, so beside models theirs is no difference."""
    return [row for row in rows if row.is_model] or rows


def _commonest(facet: Facet, models: Sequence[Row]) -> str | None:
    """None if no value stands out. Baselines, which get the task's own prompt, break a tie."""
    counts = Counter(facet[row.model] for row in models if row.model in facet)
    overall = Counter(facet.values())
    weights = {words: (n, overall[words], words == _NO_SYSTEM) for words, n in counts.items()}
    best = [words for words in weights if weights[words] == max(weights.values())]
    return best[0] if len(best) == 1 else None


def _shared_facets(rows: Sequence[Row]) -> Iterator[Facet]:
    rows = [row for row in rows if row.kind != "people"]
    yield _prompts(rows)
    for key, noun in (("pictures", "pictures"), ("scoring", "rule")):
        # An import's pictures are unknown even in a task that has none.
        if set((values := _values(rows, key)).values()) != {"unknown"}:
            yield {name: f"{value} {noun}" for name, value in values.items()}
    asked = [row for row in rows if row.kind == "model"]
    systems = _briefly(_values(asked, "system"), "system “", "”")
    yield {row.model: systems.get(row.model, _NO_SYSTEM) for row in asked}


def _own_facets(rows: Sequence[Row]) -> Iterator[Facet]:
    """The revision, the conversation, and the parameters that tell entries of one model apart."""
    yield {name: f"{count}-shot" for name, count in _values(rows, "shots").items()}
    yield {name: f"up to {int(n) + 1} tries" for name, n in _values(rows, "feedback").items()}
    yield dict.fromkeys(_values(rows, "reprompt"), "reprompted")
    yield {name: f"tools: {', '.join(tools)}" for name, tools in _values(rows, "tools").items()}
    if len(set((limits := _values(rows, "max_turns")).values())) > 1:
        yield {name: f"max_turns={most}" for name, most in limits.items()}
    yield _briefly(_values(rows, "revision"), "revision ")
    entries: dict[str, list[Row]] = {}
    for row in rows:
        if model := row.provenance.get("model"):
            entries.setdefault(model, []).append(row)
    for same_model in entries.values():
        params = {row.model: row.provenance["params"] or {} for row in same_model}
        for key in sorted({key for sent in params.values() for key in sent}):
            values = {
                name: json.dumps(sent[key]).strip('"')
                for name, sent in params.items()
                if key in sent
            }
            if len(values) < len(params) or len(set(values.values())) > 1:
                yield _briefly(values, f"{key}=")


def _prompts(rows: Sequence[Row]) -> Facet:
    """By name, with the start of its hash where two texts have one name."""
    names, hashes = _values(rows, "prompt"), _values(rows, "prompt_sha256")
    texts: dict[str, set[str]] = {}
    for row, text in hashes.items():
        texts.setdefault(names.get(row, ""), set()).add(text)
    return {
        row: f"{name} prompt"
        + (f" {hashes[row][:6]}" if row in hashes and len(texts[name]) > 1 else "")
        for row, name in names.items()
    }


def _values(rows: Iterable[Row], key: str) -> dict[str, str]:
    return {row.model: row.provenance[key] for row in rows if row.provenance.get(key)}


def _briefly(texts: dict[str, str], before: str, after: str = "") -> Facet:
    """Each text's start, and the start of its hash where two texts start alike."""
    starts = {text: one_line(text, _BRIEF) for text in texts.values()}
    counts = Counter(starts.values())
    return {
        name: before
        + starts[text]
        + after
        + (f" {digest(text)[:6]}" if counts[starts[text]] > 1 else "")
        for name, text in texts.items()
    }
