"""Our own records, the release's, and any table with an id and a reply."""

from collections.abc import Iterator, Sequence

from matchbox.core.reply import Ending, Reply
from matchbox.core.user_files import Row
from matchbox.graders.reply_text import reply_text
from matchbox.scoring.imports.prediction import MAX_REPEATS, Prediction, usable

NEEDS = ("id", "response_raw")
ALIASES = {
    **dict.fromkeys(("output", "completion", "prediction", "reply", "response"), "response_raw"),
    "equation": "problem",
    "epoch": "repeat",
}
_NO_ERROR = ("", "false", "none", "null", "nan", "0", "na", "n/a")
_ENDINGS: dict[str, Ending] = {"truncated": "truncated", "refused": "refused"}


def table_predictions(rows: Sequence[Row]) -> Iterator[Prediction]:
    if rows and not any({"response_raw", "error"} & set(row.fields) for row in rows):
        raise rows[0].error("no record has `response_raw`; is this a predictions file?")
    for row in rows:
        repeat = row.whole_number("repeat") or 0
        if repeat > MAX_REPEATS:
            raise row.error(f"`repeat` is past the limit of {MAX_REPEATS}")
        error = str(row.fields.get("error") or "").strip()
        outcome, model = row.text("outcome"), row.fields.get("model")
        reply = Reply(
            _text(row, "response_raw"),
            _text(row, "reasoning"),
            _ENDINGS.get(outcome, "complete"),
            row.text("finish_reason") or None,
        )
        yield Prediction(
            row,
            row.required("id"),
            repeat,
            *usable(
                reply,
                None if error.lower() in _NO_ERROR else error,
                finished=outcome == "no_answer",
            ),
            model=model.strip() if isinstance(model, str) else None,
            temperature=row.text("temperature"),
        )


def _text(row: Row, column: str) -> str:
    """A cell may hold chat messages. A list of replies is refused: which would count?"""
    value = row.fields.get(column)
    if isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        return reply_text(value)
    return row.text(column)
