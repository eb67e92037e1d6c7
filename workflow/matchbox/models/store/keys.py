"""Where an answer is filed, and under which key. Neither may change between releases."""

import re
from pathlib import Path

from matchbox.core.files import Json, digest
from matchbox.core.request import Request

RETIRED_PREFIX = "retired-"


class ModelFolder:
    """The folder that holds all that was bought from one endpoint, model and set of parameters."""

    def __init__(self, store: Path, asked: Json) -> None:
        self.asked = asked
        self._digest = digest(asked)
        readable = re.sub(r"[^A-Za-z0-9.]+", "-", asked["model"]).strip(".-")[:60]
        self.path = store / f"{readable}-{self._digest[:16]}"

    def key(self, request: Request, repeat: int) -> str:
        first, *further = [picture.sha256 for picture in request.pictures] or [None]
        return digest([self._digest, request.prompt, first, repeat, *further])

    def retirements(self) -> list[str]:
        """Changes whenever a user asks again, which is how the workflow learns of it."""
        return sorted(path.name for path in self.path.glob(f"{RETIRED_PREFIX}*.jsonl"))
