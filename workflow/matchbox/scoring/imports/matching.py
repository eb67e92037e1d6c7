"""Match an imported answer to its item, and find the order in which it was shown the choices.

A table is joined by its ids. A harness's ids may be its own, so its prompts are searched for
each problem's text. Items that share a question are told apart by their choices and golds.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from matchbox.benchmarks.choice_order import as_relettered, as_shown
from matchbox.core.task import Item
from matchbox.core.user_files import Row, comparable_id
from matchbox.graders.choice import LETTERS, letter_alone
from matchbox.scoring.imports.predictions import Prediction

Check = Callable[[Item, Row], None]

NOT_AMONG_THE_ITEMS = "not among the items, left out"
_OTHER_CHOICES = "with other choices than the item's, left out"
_OTHER_ORDER = "with another gold letter than the item's and no `choices`, left out"
_AMBIGUOUS = "whose prompt fits several items with different golds, left out"

_PIECE = re.compile(r"\w+|\S")
_PICTURE_MARK = re.compile(r"<image ?\d*>")
_FIRST_LABELS = (
    re.compile(r"(^[ \t*-]*)(\(?)A([.):])(?=\s)", re.MULTILINE),
    re.compile(r"(\s)(\(?)A([.):])(?=\s)"),
)
_MAX_LISTS = 5  # that are tried, from the prompt's end
_SIMILAR = 0.8
_MOST = 0.9


@dataclass(frozen=True)
class Match:
    item: Item | None  # with its choices as they were shown
    why_not: str = NOT_AMONG_THE_ITEMS


@dataclass(frozen=True)
class ListedChoices:
    """The lettered choices in a prompt, and where they stand."""

    texts: Sequence[str] = ()
    start: int = 0
    end: int = 0


class Matcher:
    def __init__(self, items: Sequence[Item], check: Check) -> None:
        self._items, self._check = items, check
        self._by_id = {item.id: item for item in items}
        alike = Counter(comparable_id(item.id) for item in items)
        self._by_loose_id = {
            comparable_id(item.id): item for item in items if alike[comparable_id(item.id)] == 1
        }
        self._uses = Counter[str]()

    @cached_property
    def _index(self) -> "PromptIndex":
        return PromptIndex(self._items)

    def match(self, predictions: Sequence[Prediction]) -> list[Match]:
        """For the predictions of one file."""
        named = [self._named(prediction) for prediction in predictions]
        if all(prediction.prompt is None for prediction in predictions):
            for item, prediction in zip(named, predictions, strict=True):
                if item:
                    self._check(item, prediction.row)
        elif not _ids_are_ours(named, predictions):
            return self._by_prompt(predictions)
        return [_shown(item, p) for item, p in zip(named, predictions, strict=True)]

    def _named(self, prediction: Prediction) -> Item | None:
        id = prediction.id or ""
        return self._by_id.get(id) or self._by_loose_id.get(comparable_id(id))

    def _by_prompt(self, predictions: Sequence[Prediction]) -> list[Match]:
        candidates = [self._candidates(prediction) for prediction in predictions]
        matches = [Match(None)] * len(predictions)
        placed: dict[str, str] = {}  # the item that each of the log's samples became
        taken: set[str] = set()
        # If the log has a twin that the items lack, the sample with the item's gold is the item.
        order = sorted(
            range(len(predictions)),
            key=lambda n: not any(_has_gold(m.item, predictions[n]) for m in candidates[n]),
        )
        for n in order:
            sample, found = (
                predictions[n].sample,
                {m.item.id: m.item for m in candidates[n] if m.item},
            )
            if sample in placed:
                matches[n] = Match(found.get(placed[sample or ""]))
            elif len({_gold_text(item) for item in found.values()}) > 1:
                matches[n] = Match(None, _AMBIGUOUS)
            elif free := [id for id in found if id not in taken]:
                # What is left are twins that would score alike, so they are taken in turn.
                id = min(free, key=self._uses.__getitem__)
                self._uses[id] += 1
                matches[n] = Match(found[id])
                if sample is not None:
                    placed[sample] = id
                    taken.add(id)
            elif candidates[n] and not found:
                matches[n] = candidates[n][0]
        return matches

    def _candidates(self, prediction: Prediction) -> list[Match]:
        asked = self._index.find(prediction.prompt or "")
        matches = [_shown(item, prediction) for item in asked]
        fitting = [match for match in matches if match.item]
        if len(fitting) > 1:
            listed = set(map(_spaced, listed_choices(prediction.prompt or "").texts))
            tests: Sequence[Callable[[Item], bool]] = (
                lambda item: set(map(_spaced, item.fields.get("choices", ()))) == listed,
                lambda item: _has_gold(item, prediction),
                lambda item: item.id == prediction.id and not _is_a_count(item.id),
            )
            for test in tests:
                fitting = [m for m in fitting if m.item and test(m.item)] or fitting
        return fitting or matches


def _ids_are_ours(named: Sequence[Item | None], predictions: Sequence[Prediction]) -> bool:
    """Whether a log's ids name the problems that its prompts ask."""
    pairs = [(item, p) for item, p in zip(named, predictions, strict=True) if item]
    if not pairs or any(prediction.id is None for prediction in predictions):
        return False
    if not all(_is_a_count(prediction.id or "") for _, prediction in pairs):
        return True
    fits = [_question(item) in _spaced(_PICTURE_MARK.sub(" ", p.prompt or "")) for item, p in pairs]
    # Where questions read the same, only the golds show that the numbers are out of step.
    golds = [_has_gold(_shown(item, p).item, p) for item, p in pairs if p.gold]
    has_twins = len({p.prompt for p in predictions}) < len({p.id for p in predictions})
    if has_twins and sum(golds) < _MOST * len(golds):
        return False
    return sum(fits) >= _MOST * len(fits)


def _is_a_count(id: str) -> bool:
    """A harness numbers samples that have no id, so such a number may be any item's."""
    return id.isdigit() and not id.startswith("00")


def _gold_text(item: Item) -> str:
    gold = str(item.fields.get("answer"))
    return _spaced(dict(zip(LETTERS, item.fields.get("choices", ()), strict=False)).get(gold, gold))


def _has_gold(shown: Item | None, prediction: Prediction) -> bool:
    """A log's gold may be a letter, a text, or a worked solution that ends on the answer."""
    if not shown or not prediction.gold:
        return False
    is_letter = letter_alone(prediction.gold) == shown.fields.get("answer", "")
    return is_letter or _spaced(prediction.gold.rpartition("####")[2]) == _gold_text(shown)


class PromptIndex:
    """Each item is filed under its rarest word, so that a prompt is tried against few."""

    def __init__(self, items: Sequence[Item]) -> None:
        questions = list(map(_question, items))
        counts = Counter(piece for question in questions for piece in set(question.split()))
        self._filed: dict[str, list[tuple[str, Item]]] = {}
        for item, question in zip(items, questions, strict=True):
            if pieces := question.split():
                rarest = min(pieces, key=counts.__getitem__)
                self._filed.setdefault(rarest, []).append((question, item))

    def find(self, prompt: str) -> list[Item]:
        """The items with the longest text that ends last, since worked examples come first.

        A text that lies among the choices is not what is asked.
        """
        prompt = _PICTURE_MARK.sub(" ", prompt)
        whole, listed = _spaced(prompt), listed_choices(prompt)
        first, last = (len(_spaced(prompt[:place])) - 1 for place in (listed.start, listed.end))
        places = []
        for piece in set(whole.split()):
            for question, item in self._filed.get(piece, ()):
                start = whole.rfind(question)
                if listed.texts and first <= start < last:
                    start = whole.rfind(question, 0, first + len(question) - 1)
                if start >= 0:
                    places.append(((start + len(question), len(question)), item))
        best = max((place for place, _ in places), default=None)
        return [item for place, item in places if place == best]


def listed_choices(prompt: str) -> ListedChoices:
    """The last list of A, B, C and so on, a choice to a line or all in one line."""
    for pattern in _FIRST_LABELS:
        for first in reversed(list(pattern.finditer(prompt))[-_MAX_LISTS:]):
            lead = r"\s" if pattern is _FIRST_LABELS[1] else r"\n[ \t*-]*"
            opening, closing = re.escape(first[2]), re.escape(first[3])
            texts, start = [], first.end()
            for letter in LETTERS[1:]:
                label = re.compile(rf"{lead}{opening}{letter}{closing}(?=\s)").search(prompt, start)
                if not label:
                    break
                texts.append(prompt[start : label.start()].strip())
                start = label.end()
            if texts:
                last = prompt[start:].partition("\n")[0]
                return ListedChoices([*texts, last.strip()], first.start(), start + len(last))
    return ListedChoices()


def _shown(item: Item | None, prediction: Prediction) -> Match:
    """The prompt knows best what was shown. A file that shows no choices has the source's order."""
    if not item or not (own := item.fields.get("choices")):
        return Match(item)
    lists = [listed_choices(prediction.prompt or "").texts, prediction.choices]
    # A cell of plain text can be split in several ways, and counts only if one fits.
    cell = prediction.choices_text.strip()
    guesses = [listed_choices(f" {cell}").texts, *map(cell.split, "\n|;,")] if cell else []
    for shown in filter(None, [*lists, *guesses]):
        if ours := as_relettered(item, shown):
            return Match(ours)
        if order := _in_that_order(own, shown):
            return Match(as_shown(item, order))
    if any(lists):
        return Match(None, _OTHER_CHOICES)
    return Match(None, _OTHER_ORDER) if _has_another_letter(item, prediction) else Match(item)


def _has_another_letter(item: Item, prediction: Prediction) -> bool:
    """Then the choices were moved, and the reply's letter cannot be read without them."""
    letter = letter_alone(prediction.gold) or ""
    text = dict(zip(LETTERS, item.fields["choices"], strict=False)).get(letter)
    if text is None or letter in item.fields.get("alternatives", ()):
        return False
    return _spaced(text) != _gold_text(item) and not _has_gold(item, prediction)


def _in_that_order(own: Sequence[str], shown: Sequence[str]) -> list[str] | None:
    """Our texts in the order of `shown`, which a harness may have trimmed or tidied."""
    if len(shown) > len(own):
        shown = [text for text in shown if text.strip() != "N/A"]  # MMLU-Pro's padding
    if len(shown) != len(own):
        return None
    ours, theirs = list(map(_spaced, own)), list(map(_spaced, shown))
    if ours == theirs:
        return list(own)
    unplaced, order = list(range(len(own))), dict[int, int]()
    for is_same in (str.__eq__, _differs_at_its_ends, _is_similar):
        for place, text in enumerate(theirs):
            fits = [] if place in order else [n for n in unplaced if is_same(ours[n], text)]
            if len({ours[n] for n in fits}) == 1:
                order[place] = place if place in fits else fits[0]
                unplaced.remove(order[place])
    return None if unplaced else [own[order[place]] for place in range(len(own))]


def _differs_at_its_ends(ours: str, theirs: str) -> bool:
    """The last choice of a prompt may run on, and a table's may carry its letter."""
    if ours.startswith(theirs) or theirs.startswith(ours):
        return bool(ours.strip() and theirs.strip())
    return re.sub(r"^ (?:\( )?[A-Z] [.):]", "", theirs) == ours


def _is_similar(ours: str, theirs: str) -> bool:
    if re.sub(r"\[ [^]]{0,200}\] ", "", ours) == theirs:  # as lm-eval has long tidied GPQA's
        return True
    has_same_numbers = re.findall(r"\d+", ours) == re.findall(r"\d+", theirs)
    return has_same_numbers and SequenceMatcher(None, ours[:500], theirs[:500]).ratio() >= _SIMILAR


def _question(item: Item) -> str:
    return _spaced(_PICTURE_MARK.sub(" ", str(item.fields.get("problem") or "")))


def _spaced(text: str) -> str:
    """Its words and signs with one space around each, so that only whole words can match."""
    return " ".join(["", *_PIECE.findall(text), ""])
