"""What a model is asked. Every benchmark writes this one format."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, sha256, write_jsonl


@dataclass(frozen=True)
class Picture:
    path: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(str(path), sha256(path.read_bytes()))

    def read(self) -> bytes:
        try:
            with open(self.path, "rb", buffering=0) as file:  # noqa: PTH123, as it is per call
                data = file.read()
        except OSError:
            data = b""
        # Otherwise an answer would be stored under the key of another picture.
        if sha256(data) != self.sha256:
            raise MatchboxError(
                f"{os.path.normpath(self.path)} changed or went missing during the run; run again"
            )
        return data


def media_type(data: bytes) -> str | None:
    """None for anything but the three kinds of picture that every API takes."""
    if data.startswith(b"\x89PNG"):
        return "image/png"
    if data.startswith(b"\xff\xd8"):
        return "image/jpeg"
    return "image/webp" if (data[:4], data[8:12]) == (b"RIFF", b"WEBP") else None


@dataclass(frozen=True)
class Request:
    """One user turn: the pictures in order, then the prompt."""

    id: str
    prompt: str
    pictures: tuple[Picture, ...] = ()


def write_requests(path: Path, requests: Iterable[Request]) -> None:
    """Pictures are named relative to the file, so that results can be moved."""
    folder = path.parent.resolve()

    def fields(request: Request) -> Json:
        pictures = [(os.path.relpath(p.path, folder), p.sha256) for p in request.pictures]
        return vars(request) | {"pictures": pictures}

    write_jsonl(path, map(fields, requests))


def read_requests(path: Path, offset: int = 0) -> Iterator[tuple[int, Request]]:
    """Each request with its offset, by which a long job finds it again without holding it."""
    with path.open("rb") as file:
        file.seek(offset)
        for line in file:
            fields = json.loads(line)
            pictures = (Picture(f"{path.parent}/{name}", hash) for name, hash in fields["pictures"])
            yield offset, Request(fields["id"], fields["prompt"], tuple(pictures))
            offset += len(line)
