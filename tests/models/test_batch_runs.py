"""Whole runs with `batch: true`. For Slurm, opt in with `tests/slurm.sh pytest -m slurm`."""

import pytest

from batch_provider import providing
from project import CHECKOUT, api_model

# The test's Slurm has no accounting database, and there is no need to poll it gently.
ON_SLURM_BRIEFLY = [
    *("--profile", CHECKOUT / "profiles/slurm", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
    *("--set-resources", "evaluate:runtime=2"),
]


@pytest.mark.parametrize(
    ("wait_s", "arguments"),
    [(0, []), pytest.param(None, ON_SLURM_BRIEFLY, marks=pytest.mark.slurm)],
    ids=["no wait", "time limit"],
)
def test_a_run_leaves_its_batch_and_the_next_collects_it(project, wait_s, arguments):
    with providing() as provider:
        provider.hold()
        provider.reply = lambda prompt: r"\boxed{1183}"
        model = api_model(provider, batch=True, batch_wait_s=wait_s)
        project.configure(benchmarks=["arxivmath"], models=[model])
        assert "waiting in a batch" in project.matchbox("run", *arguments, status=3).output
        assert project.score("m", "arxivmath")["unanswered"] == 12
        provider.release()
        project.matchbox("run", *arguments)
    score = project.score("m", "arxivmath")
    assert (score["correct"], score["unanswered"]) == (1, 0)
    assert list(provider.billed.values()) == [1] * 12 and not provider.files
