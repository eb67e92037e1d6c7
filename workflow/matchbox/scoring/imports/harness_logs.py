"""EvalScope's predictions and Inspect's logs. Both hold a model's output in the same form."""

import json
from collections.abc import Iterator
from pathlib import Path

from matchbox.core.archives import open_archive
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Reply, Usage
from matchbox.core.user_files import Row
from matchbox.models.apis.fields import mapping, mappings
from matchbox.scoring.imports.prediction import Prediction, usable

_ATTACHMENT = "attachment://"
_LONGEST_ERROR = 300
_MAX_MEMBER_BYTES = 200_000_000
_MAX_UNPACKED_BYTES = 5_000_000_000


def is_evalscope(row: Row) -> bool:
    return "model_output" in row.fields and "index" in row.fields


def is_inspect(row: Row) -> bool:
    return isinstance(row.fields.get("eval"), dict) and "plan" in row.fields


def evalscope_prediction(row: Row) -> Prediction:
    """Its `index` counts samples, repeats included, so it is no id."""
    id = mapping(row.fields.get("metadata")).get("id")
    output = mapping(row.fields["model_output"])
    reply, error = usable(_reply(output, {}), output.get("error") and str(output["error"]))
    prompt = _prompt(row.fields, {})
    return Prediction(
        row, None if id is None else str(id), None, reply, error, prompt, row.text("model")
    )


def inspect_json(row: Row) -> Iterator[Prediction]:
    for number, sample in enumerate(mappings(row.fields.get("samples")), 1):
        where = f"{row.where.rpartition(', ')[0]}, sample {number}"
        yield _inspect_prediction(Row(where, sample), row.fields)


def inspect_archive(path: Path) -> Iterator[Prediction]:
    with open_archive(path) as archive:
        # A sample that was retried is in the archive twice, and the last counts.
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if max(sizes.values()) > _MAX_MEMBER_BYTES or sum(sizes.values()) > _MAX_UNPACKED_BYTES:
            raise MatchboxError(
                f"{path}: past the limit of {_MAX_UNPACKED_BYTES:,} bytes unpacked, "
                f"or {_MAX_MEMBER_BYTES:,} for one sample"
            )
        head = "header.json" if "header.json" in sizes else "_journal/start.json"
        header = mapping(json.loads(archive.read(head)))
        for name in sorted(name for name in sizes if name.startswith("samples/")):
            sample = mapping(json.loads(archive.read(name)))
            yield _inspect_prediction(Row(f"{path}, {name}", sample), header)


def _inspect_prediction(row: Row, header: Json) -> Prediction:
    sample, run = row.fields, mapping(header.get("eval"))
    attachments, output = mapping(sample.get("attachments")), mapping(sample.get("output"))
    failure = mapping(sample.get("error")).get("message") or output.get("error")
    # Its message starts with the whole request, and ends with the cause.
    reply, error = usable(_reply(output, attachments), failure and str(failure)[-_LONGEST_ERROR:])
    temperature = mapping(mapping(header.get("plan")).get("config")).get("temperature")
    return Prediction(
        Row(row.where, {}),
        row.required("id"),
        row.whole_number("epoch"),
        reply,
        error,
        _prompt(sample, attachments),
        str(run.get("model")),
        "" if temperature is None else str(temperature),
    )


def _reply(output: Json, attachments: Json) -> Reply:
    choice = next(iter(mappings(output.get("choices"))), {})
    content = mapping(choice.get("message")).get("content")
    stop = choice.get("stop_reason")
    return Reply(
        _text(content, "text", attachments),
        _text(content, "reasoning", attachments),
        finish_reason=stop if isinstance(stop, str) else None,
        usage=_usage(mapping(output.get("usage"))),
    )


def _usage(usage: Json) -> Usage | None:
    names = ("input_tokens", "output_tokens", "reasoning_tokens")
    counts = [count if isinstance(count := usage.get(name), int) else 0 for name in names]
    return Usage(counts[0], counts[1], counts[2]) if any(counts) else None


def _prompt(record: Json, attachments: Json) -> str:
    """The last user turn: those before it are worked examples."""
    asked = [turn for turn in mappings(record.get("messages")) if turn.get("role") == "user"]
    return _text(asked[-1].get("content") if asked else record.get("input"), "text", attachments)


def _text(content: object, kind: str, attachments: Json) -> str:
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)
    texts = (part.get(kind) for part in parts if part.get("type") == kind)
    return "\n".join(
        str(attachments.get(text.removeprefix(_ATTACHMENT), text))
        if text.startswith(_ATTACHMENT)
        else text
        for text in texts
        if isinstance(text, str)
    )
