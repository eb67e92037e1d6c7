"""Let a baseline answer. It costs nothing and follows its code, so nothing is stored."""

from collections.abc import Callable, Iterator
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.reply import Reply, Sample
from matchbox.core.request import Request, read_requests


def baseline_samples(
    requests: Path, repeats: int, answer: Callable[[Request, int], str]
) -> Iterator[Sample]:
    for _, request in read_requests(requests):
        for repeat in range(repeats):
            try:
                text = answer(request, repeat)
            except MatchboxError as error:
                yield Sample(request.id, repeat, error=str(error))
            else:
                yield Sample(request.id, repeat, Reply(text))
