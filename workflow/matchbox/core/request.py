"""What a model is asked. Every benchmark writes this one format."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import sha256, write_jsonl


@dataclass(frozen=True)
class Request:
    id: str
    prompt: str
    image: str | None = None
    image_sha256: str | None = None

    @classmethod
    def with_image(cls, id: str, prompt: str, image: Path) -> "Request":
        return cls(id, prompt, str(image), sha256(image.read_bytes()))

    def image_bytes(self) -> bytes | None:
        if self.image is None:
            return None
        path = Path(self.image)
        data = path.read_bytes() if path.is_file() else b""
        # Otherwise an answer would be stored under the key of another picture.
        if sha256(data) != self.image_sha256:
            raise MatchboxError(
                f"{os.path.normpath(path)} changed or went missing after the requests were made; "
                "run again with --forceall, which buys no stored answer again"
            )
        return data


def write_requests(path: Path, requests: Iterable[Request]) -> None:
    """Pictures are named relative to the file, so that results can be moved."""
    folder = path.parent.resolve()
    write_jsonl(
        path, (vars(r) | {"image": r.image and os.path.relpath(r.image, folder)} for r in requests)
    )


def read_requests(path: Path, offset: int = 0) -> Iterator[tuple[int, Request]]:
    """Each request with its offset, by which a long job finds it again without holding it."""
    with path.open("rb") as file:
        file.seek(offset)
        for line in file:
            fields = json.loads(line)
            if fields["image"]:
                fields["image"] = f"{path.parent}/{fields['image']}"
            yield offset, Request(**fields)
            offset += len(line)
