import pytest

from matchbox.config.model import Model, Retry
from matchbox.core.request import Request, write_requests
from matchbox.models.evaluation import Evaluation
from project import api_model


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def evaluate(endpoint, store, tmp_path):
    """Ask the stand-in endpoint some questions, through the store and the real SDK."""

    def run(questions=1, repeats=1, shard=0, retry=None, **settings):
        if isinstance(questions, int):
            questions = [Request(str(n), f"question {n}") for n in range(questions)]
        path = tmp_path / f"requests-{len(questions)}.jsonl"
        write_requests(path, questions)
        model = Model(**api_model(endpoint, **settings))
        evaluation = Evaluation(model, store, {"task": path}, repeats, shard)
        evaluation.buy(Retry(**{"attempts": 3, "backoff_s": 0.001, **(retry or {})}))
        return evaluation

    return run
