"""Addresses within the page. web/address.js reads them."""

from urllib.parse import urlencode

from matchbox.core.table import Answers


def address(place: str, **settings: str | None) -> str:
    given = {key: value for key, value in settings.items() if value is not None}
    return f"#{place}?{urlencode(given, safe='/', errors='replace')}"


def address_of(answers: Answers) -> str:
    """Of the list that holds just these answers."""
    settings = {
        "task": answers.task,
        "model": answers.model,
        "outcome": answers.outcome,
        "by": answers.verdict_by,
        "before": answers.before,
        "after": answers.after,
    }
    if answers.slice:
        settings[f"slice.{answers.slice[0]}"] = answers.slice[1]
    if not answers.against:
        return address("answers", **settings)
    task, model = answers.against
    other_task = task if task != answers.task else None
    return address("compare", **settings, versus=model, versus_task=other_task)
