"""What a task asked, in hashes, so that rows can be told to be comparable or not."""

from collections.abc import Sequence

from matchbox.core.files import Json, digest, sha256
from matchbox.core.request import Request


def describe_task(
    name: str,
    source: str,
    items: Sequence[Json],
    requests: Sequence[Request] = (),
    prompt: str | None = None,
    template: str | None = None,
) -> Json:
    """Without requests, as for answers that came from elsewhere, what was shown is unknown."""
    pictures = [request.image_sha256 for request in requests if request.image]
    return {
        "task": name,
        "source": source,
        "items_sha256": digest(items),
        "pictures": source if pictures else None,
        "pictures_sha256": digest(pictures) if pictures else None,
        "prompt": prompt,
        "prompt_sha256": template and sha256(template.encode()),
    }
