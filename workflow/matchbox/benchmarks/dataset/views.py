"""What the page shows of a problem, and of one answer to it."""

from pathlib import Path

from matchbox.core.files import Json
from matchbox.core.task import Item, Task

ASSETS = [Path(__file__).with_name("views.js")]


def item_view(task: Task, item: Item) -> Json:
    fields = item.fields
    return {
        "label": fields["problem"],
        "gold": fields["answer"],
        "source": fields["source"],
        "prose": {"problem": fields["problem"]},
        "formulas": {"goldTypeset": fields["answer"]},
    }


def answer_view(task: Task, item: Item, reply: str, extracted: str) -> Json:
    return {"formulas": {"extractedTypeset": extracted}}
