"""What data/published.json says about the release."""

from matchbox.core.bundle import BUNDLE
from matchbox.core.files import read_json
from matchbox.core.task import Reference

_FIGURES = BUNDLE / "data/published.json"


def people(task: str) -> Reference | None:
    """Their figures on the public subset, for the task that they were measured on."""
    found = read_json(_FIGURES)["people"]
    if task != found["task"]:
        return None
    levels = {f"L{level}": share for level, share in found["level_accuracy"].items()}
    note = f"People's figures are as published for these puzzles by {found['credit']}."
    return Reference("People", found["correct"], found["total"], levels, note)


def provider(model: str) -> str | None:
    """The release's files name no provider, so it is told by the start of a model's name."""
    labels = read_json(_FIGURES)["providers"]
    return next((label for start, label in labels.items() if model.startswith(start)), None)
