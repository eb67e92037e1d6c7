"""A record is one repeat of one item, with its reply and its outcome.

A study's records may not fit in memory, so they are written and read one at a time.
"""

import json
import pickle
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import groupby
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Literal, Self, overload

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, plain, replacing, typed
from matchbox.core.reply import TranscriptEntry, Usage
from matchbox.core.task import Item
from matchbox.core.verdict import Diagnosis, Outcome

_MOST_IN_MEMORY = 16_000_000  # bytes of a spool
_END_OF_RECORD = ("  }\n", "  },\n")


@dataclass(frozen=True)
class Record:
    """In a file, the item's own fields come first."""

    item: Item  # as it was shown in this repeat
    model: str
    response_raw: str | None
    outcome: Outcome
    reason: str
    extracted: str | None
    repeat: int
    error: str | None = None
    reasoning: str | None = None
    finish_reason: str | None = None
    usage: Usage | None = None
    cost_usd: float | None = None
    latency_s: float | None = None
    served_model: str | None = None
    answered_at: str | None = None
    request_key: str | None = None
    temperature: Any = None  # as published records have it
    verdict_by: Literal["rules", "judge", "override"] = "rules"
    rule_outcome: Outcome | None = None  # where the judge or an override had the last word
    judge_reply: str | None = None
    judge_request_key: str | None = None
    item_date: str | None = None  # when the item became public: YYYY-MM or YYYY-MM-DD
    judge_model: str | None = None
    unjudged: bool = False  # it was meant for the judge, who was never reached
    diagnosis: Diagnosis | None = None
    may_be_copy: bool = False  # it was drawn with the same seed as the item's first repeat
    request_params: Json | None = None  # see Sample.params
    judge_prompt: str | None = None
    judge_params: Json | None = None  # likewise, where they are not the judge's own
    person: str | None = None  # who gave it, in a row of people
    turns: int | None = None  # the replies of a model that we asked
    transcript: tuple[TranscriptEntry, ...] = ()  # see Sample.transcript
    # With `feedback`, the outcome of each reply that got a follow-up, and then the record's own.
    outcome_by_turn: tuple[Outcome, ...] = ()
    # Those replies as records of their own, for the judge and overrides. No file holds them.
    earlier: tuple["Record", ...] = ()

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"

    @property
    def tool_calls(self) -> int:
        return sum(len(entry.tool_calls) for entry in self.transcript)

    @property
    def earlier_tries(self) -> list[int]:
        """The places in the transcript of the replies that got feedback or a reprompt."""
        return [n for n, following in enumerate(self.transcript[1:]) if following.role == "user"]

    def correct_by_turn(self, turn: int) -> bool:
        """Whether it would be correct had it ended with this answer, counted from 0."""
        outcomes = self.outcome_by_turn or (self.outcome,)
        return outcomes[min(turn, len(outcomes) - 1)] == "correct"

    def with_earlier(self, earlier: Iterable["Record"]) -> Self:
        records = tuple(earlier)
        outcomes = (*(record.outcome for record in records), self.outcome)
        entries = list(self.transcript)
        for place, record in zip(self.earlier_tries, records, strict=False):
            entry = entries[place]
            entries[place] = replace(entry, reason=record.reason, judge_reply=record.judge_reply)
        return replace(self, earlier=records, outcome_by_turn=outcomes, transcript=tuple(entries))

    def to_json(self) -> Json:
        own = {name: getattr(self, name) for name in _OWN_FIELDS}
        own |= {"usage": self.usage and asdict(self.usage), "diagnosis": plain(self.diagnosis)}
        own["transcript"] = [entry.to_json() for entry in self.transcript] or None
        own["outcome_by_turn"] = list(self.outcome_by_turn) or None
        for name in _ONLY_IF_SET:
            if own[name] is None or own[name] is False:
                del own[name]
        return {**self.item.fields, **own, "slices": self.item.slices}

    @classmethod
    def from_json(cls, record: Json) -> Self:
        theirs = {k: v for k, v in record.items() if k not in _OWN_FIELDS and k != "slices"}
        item = {"id": record["id"], "fields": theirs, "slices": record["slices"]}
        return typed(cls, record | {"item": item})


_OWN_FIELDS = dict.fromkeys(f.name for f in fields(Record) if f.name not in ("item", "earlier"))
_ONLY_IF_SET = (
    *("temperature", "judge_model", "unjudged", "diagnosis", "may_be_copy", "person"),
    *("turns", "transcript", "outcome_by_turn", "request_params", "judge_prompt", "judge_params"),
)


def cost_usd(usage: Usage | None, price: Json | None) -> float | None:
    """None means unknown. `price` is a ModelInfo's."""
    if usage is None or not price:
        return usage.reported_usd if usage else None
    # Only now, since loading the config's models would double the time of most scoring jobs.
    from matchbox.config.price import Price
    from matchbox.models import pricing

    return pricing.cost_usd(usage, Price.model_validate(price))


def by_item(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each item's repeats, which always stand together."""
    return (list(repeats) for _, repeats in groupby(records, lambda record: record.item.id))


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write one JSON list, indented by two spaces."""
    with (
        replacing(path) as temporary,
        # Replies can hold lone surrogates. Written as \udXXX, they are also valid JSON escapes.
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.write("[")
        for number, record in enumerate(records):
            as_list = json.dumps([record.to_json()], indent=2, ensure_ascii=False)
            file.write("," * bool(number) + as_list[1:-2])
        file.write("\n]\n")


def read_records(path: Path) -> Iterator[Record]:
    """Read a file that any release wrote.

    Its indentation shows where each record ends. ijson would do without that, but it alters or
    refuses the lone surrogates that replies can hold.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines: list[str] = []
            for line in file:
                lines.append(line)
                if line in _END_OF_RECORD:
                    yield Record.from_json(json.loads("".join(lines).strip("[, \n")))
                    lines = []
        if (rest := "".join(lines).strip()) != "]":  # as when a formatter has rewritten the file
            yield from map(Record.from_json, json.loads(rest))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MatchboxError(
            f"{path} is not a whole file of records; run the workflow to write it again"
        ) from error


class RecordSpool(Sequence[Record]):
    """Records that wait in a temporary file, in order of the place that each was given."""

    def __init__(self, placed: Iterable[tuple[int, Record]]) -> None:
        """Of records with the same place, the last one counts."""
        self._file = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        offsets = {}
        for place, record in placed:
            offsets[place] = self._file.tell()
            pickle.dump(record, self._file)
        self._offsets = array("q", (offsets[place] for place in sorted(offsets)))

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        self._file.seek(self._offsets[index])
        record: Record = pickle.load(self._file)
        return record
