"""A benchmark is a package with five modules: planning, items, grading, baselines and views.

They are apart so that a job loads, and depends on, only the part that it uses. Two more are for
conversations, and may be left out: examples and feedback.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from matchbox.benchmarks.import_files import Import
from matchbox.benchmarks.parts import AnswerView, ItemView
from matchbox.core.files import Json, digest
from matchbox.core.request import Message, Request
from matchbox.core.task import Description, Item, Prompt, Task
from matchbox.core.user_files import Row
from matchbox.core.verdict import Verdict

if TYPE_CHECKING:
    from matchbox.config.schema import Config


@dataclass(frozen=True)
class BenchmarkInfo:
    """A name that `benchmarks` may hold, and what a model entry may say of it."""

    name: str
    regimes: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    by_default: bool = True


@dataclass(frozen=True)
class PlannedTask:
    """Who answers a task, and with which prompt unless a model has its own."""

    task: Task
    prompt: Prompt
    baselines: tuple[str, ...] = ()
    imports_only: bool = False


@dataclass(frozen=True)
class Contrast:
    """A model's loss from one task to another. Of each list, the first that it took counts."""

    name: str
    ceiling: tuple[str, ...]  # empty for a perfect score
    actual: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """A table that sets a benchmark's tasks side by side."""

    title: str
    introduction: str
    tasks: tuple[str, ...]
    contrasts: tuple[Contrast, ...] = ()
    notes: tuple[str, ...] = ()
    name: str = "regimes"  # of its files under results/paper/, after the benchmark's
    verdict: bool = True  # whether to say which loss is the largest


@dataclass(frozen=True)
class Benchmark:
    name: str
    planned_tasks: Sequence[PlannedTask]
    prepared: Sequence[Path] = ()  # what its own rules make for `items` to read
    pictures: Sequence[Path] = ()  # folders that they also make, which scoring does not read
    sources: Sequence[Path] = ()  # the users' files that those rules, or `items`, read
    stages: Json = field(default_factory=dict)  # the settings of its own rules
    imports: Sequence[Import] = ()
    comparisons: Sequence[Comparison] = ()
    appendices: Sequence[Path] = ()  # each an Appendix as JSON, from a rule of its own
    repeats: int | None = None  # its own section's, which overrules the top level's
    # Where an entry has `shots`: the settings of its `examples` module, and the users' files.
    examples: Json = field(default_factory=dict)
    example_sources: Sequence[Path] = ()


@dataclass(frozen=True)
class Example:
    asked: Message
    reply: str

    @property
    def turns(self) -> tuple[Message, Message]:
        return self.asked, Message("assistant", (self.reply,))


@dataclass(frozen=True)
class WorkedExamples:
    by_item: Mapping[str, Sequence[Example]]
    origin: str  # in words
    read: Sequence[Path] = ()  # the files that they depend on, besides `example_sources`

    def before(self, request: Request) -> Request:
        """The request after its examples, which many requests share and a provider may cache."""
        *turns, last = (turn for example in self.by_item[request.id] for turn in example.turns)
        return replace(request, messages=(*turns, replace(last, cache=True), *request.messages))

    @property
    def sha256(self) -> str:
        distinct = dict.fromkeys(example for own in self.by_item.values() for example in own)
        return digest(
            [(e.asked.text, [p.sha256 for p in e.asked.pictures], e.reply) for e in distinct]
        )


@dataclass(frozen=True)
class Feedback:
    text: str
    png: bytes | None = None


class Planning(Protocol):
    @property
    def SECTIONS(self) -> Mapping[str, tuple[object, Callable[[], object]]]:
        """Its top-level config keys, each with a type and a maker of the default."""

    @property
    def COLUMNS(self) -> Mapping[str, type]:
        """Its slices or fields that items.csv always has, each as `str` or `int`."""

    def available_benchmarks(self, config: "Config") -> Sequence[BenchmarkInfo]: ...

    def plan(self, name: str, config: "Config") -> Benchmark: ...

    def read_prompt(self, task: Task, path: Path) -> Prompt:
        """A model's own template, refused if it would not give the model the item."""


class Items(Protocol):
    def items(self, task: Task) -> Iterator[Item]:
        """Items have their choices in the source's order; `choice_order` shuffles them."""

    def request(self, task: Task, item: Item, template: str) -> Request: ...

    def describe(self, task: Task, items: Sequence[Item]) -> Description: ...

    def check_import(self, item: Item, row: Row) -> None:
        """Refuse an imported record that has this item's id, but shows that it is another's."""

    def date_of(self, item: Item) -> str | None:
        """When the item became public, as YYYY-MM or YYYY-MM-DD."""


class Grading(Protocol):
    def grade(self, task: Task, item: Item, reply: str) -> Verdict: ...

    def vote_groups(self, task: Task) -> Callable[[Sequence[str]], list[list[str]]] | None:
        """How to group equal answers for a majority vote; None if the task has no vote."""


class Judging(Protocol):
    """What `grading` also has if a task is `judged`."""

    def case(self, task: Task, item: Item) -> tuple[str, str]:
        """The problem as it was shown, and its gold answer."""


class Examples(Protocol):
    def examples(
        self, task: Task, prompt: Prompt, items: Sequence[Item], settings: Json, folder: Path
    ) -> WorkedExamples:
        """`prompt.shots` for each item, none of them scored. Their pictures go into `folder`."""


class FollowUpWords(Protocol):
    """The module `feedback`. It must give the same bytes every time, and never the gold."""

    def feedback(self, task: Task, item: Item, reply: str) -> Feedback:
        """For a reply whose answer the rules reject."""

    def reprompt(self, task: Task, item: Item) -> str:
        """For a finished reply that holds no answer."""


class Baselines(Protocol):
    def answer(self, baseline: str, task: Task, request: Request, repeat: int) -> str:
        """Like a model, a baseline sees only the request."""


class Views(Protocol):
    def item_view(self, task: Task, item: Item) -> ItemView: ...

    def answer_view(self, task: Task, item: Item, reply: str, extracted: str) -> AnswerView: ...
