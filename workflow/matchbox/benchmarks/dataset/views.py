"""What the page shows of a problem, and of one answer to it."""

from matchbox.benchmarks.dataset.items import picture_paths
from matchbox.benchmarks.parts import AnswerView, Formula, Image, ItemView, Prose, Text, Written
from matchbox.core.task import Item, Task
from matchbox.graders.choice import LETTERS


def item_view(task: Task, item: Item) -> ItemView:
    problem, source = item.fields["problem"], item.fields.get("source")
    choices = [f"**{letter}.** {text}" for letter, text in _choices(item).items()]
    question = Prose("\n\n".join([problem, *choices]), f"Source: {source}" if source else "")
    pictures = map(Image, picture_paths(task, item))
    return ItemView(
        Prose(problem), [*pictures, question], [_value(task, item, item.fields["answer"])]
    )


def answer_view(task: Task, item: Item, reply: str, extracted: str) -> AnswerView:
    return AnswerView(_value(task, item, extracted))


def _choices(item: Item) -> dict[str, str]:
    return dict(zip(LETTERS, item.fields.get("choices", []), strict=False))


def _value(task: Task, item: Item, answer: str) -> Written:
    choices = _choices(item)
    if answer in choices:
        return Prose(f"{answer}. {choices[answer]}")
    return Formula(answer) if task.options["grader"] == "boxed" and not choices else Text(answer)
