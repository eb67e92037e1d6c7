"""The selected problems, as items and as requests."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matchbox.core.files import read_jsonl
from matchbox.core.request import Request
from matchbox.core.task import Description, Item, Task
from matchbox.core.user_files import Row
from matchbox.core.wording import counted


def items(task: Task) -> Iterator[Item]:
    for fields in read_jsonl(Path(task.options["problems"])):
        yield Item(fields["id"], fields, {"subset": fields["subset"]})


def request(task: Task, item: Item, template: str) -> Request:
    return Request(item.id, template.replace("{question}", item.fields["problem"].strip()))


def describe(task: Task, items: Sequence[Item]) -> Description:
    problems = counted(len(items), "problem")
    if task.source == "sample":
        return Description(
            f"A sample of {problems} that ships with matchbox. These are not ArXiv-Math scores."
        )
    origin = "MathArena's data sets" if task.source == "hub" else task.source
    return Description(
        f"{problems} from {origin}, asked zero-shot and graded on the boxed answer.",
        "ArXiv-Math is by MathArena, ETH Zurich SRI Lab (CC BY-SA 4.0).",
    )


def check_import(item: Item, row: Row) -> None:
    if row.text("problem").split() not in ([], item.fields["problem"].split()):
        raise row.error(f"id {item.id} is another problem than this record's")
