"""Grade a reply to a problem."""

from collections.abc import Callable, Sequence

from matchbox.core.task import Item, Task
from matchbox.core.verdict import Verdict
from matchbox.graders.boxed import grade_boxed, group_answers


def grade(task: Task, item: Item, reply: str) -> Verdict:
    return grade_boxed(item.fields["answer"], reply)


def camps(task: Task) -> Callable[[Sequence[str]], list[list[str]]]:
    return group_answers
