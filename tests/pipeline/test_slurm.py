"""Opt in with `tests/slurm.sh pytest -m slurm`, and the `slurm` extra."""

import threading

import pytest

from endpoint import completion, wait_until
from matchbox.benchmarks.mathsticks.baselines import solve_picture
from project import CHECKOUT, Project, api_model

# The test's Slurm has no accounting database, and there is no need to poll it gently.
ON_SLURM = [
    *("--profile", CHECKOUT / "profiles/slurm", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


@pytest.mark.slurm
def test_shards_on_slurm_score_as_a_local_run_does_and_resume_after_scancel(endpoint, tmp_path):
    hold_after, released = [1000], threading.Event()

    def answer(call):
        if endpoint.calls.index(call) >= hold_after[0]:
            released.wait(300)
        solves = len(call.image) % 2
        return completion(solve_picture("visual", call.prompt, call.image) if solves else "No idea")

    endpoint.answer = answer
    key = {"MY_KEY": "sk-secret-0123456789"}
    local, cluster = Project(tmp_path / "local"), Project(tmp_path / "cluster")
    for project, shards in ((local, 1), (cluster, 3)):
        model = api_model(endpoint, concurrency=6, shards=shards, api_key_env="MY_KEY")
        project.configure(benchmarks=["mathsticks"], models=[model])
    local.snakemake(env=key)
    assert len(endpoint.take_calls()) == 100

    hold_after[0] = 10  # too few for any shard to finish
    run = cluster.start(*cluster.snakemake_command, *ON_SLURM, env=key)
    wait_until(lambda: len(endpoint.calls) == 16)
    assert len(cluster.execute("squeue", "--noheader").output.splitlines()) == 3
    cluster.execute("scancel", "--me")
    run.communicate(timeout=300)
    assert run.returncode == 1
    wait_until(lambda: not cluster.execute("squeue", "--noheader").output)
    released.set()
    answered = {call.image for call in endpoint.take_calls()[:10]}

    hold_after[0] = 1000
    assert cluster.snakemake(*ON_SLURM, env=key).output.count("SLURM jobid") >= 3
    assert len(endpoint.calls) == 90 and not answered & {call.image for call in endpoint.calls}
    here, there = local.score("m"), cluster.score("m")
    assert 0 < here["correct"] < 100
    assert {key for key in here if here[key] != there[key]} == {"provenance"}
    assert not cluster.files_holding(key["MY_KEY"])
