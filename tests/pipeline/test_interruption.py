import json
import os
import signal
import sys
import threading

import pytest

from endpoint import completion, wait_until
from matchbox.core.errors import MatchboxError
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.supervisor import Supervisor
from project import BASELINES, api_model


@pytest.mark.parametrize(
    ("launcher", "send", "number"),
    [
        ("snakemake", os.killpg, signal.SIGINT),
        ("snakemake", os.kill, signal.SIGTERM),
        ("matchbox", os.kill, signal.SIGTERM),
        ("matchbox", os.killpg, signal.SIGHUP),
    ],
)
def test_a_stopped_run_starts_no_call_and_keeps_those_in_flight(
    project, endpoint, launcher, send, number
):
    released = threading.Event()
    endpoint.answer = lambda call: released.wait(120) and completion()
    project.use_sums(10)
    project.configure(models=[api_model(endpoint, concurrency=4)])
    ours = [sys.executable, "-m", "matchbox", "run"]
    command = ours if launcher == "matchbox" else project.snakemake_command
    run = project.start(*command, start_new_session=True)
    wait_until(lambda: len(endpoint.calls) == 4)

    send(run.pid, number)
    (watchdog := threading.Timer(60, os.killpg, [run.pid, signal.SIGKILL])).start()
    assert any("Ctrl-C" in line for line in run.stdout)
    watchdog.cancel()
    released.set()
    rest = run.communicate()[0]
    assert "4 new answers" in rest and "Run the same command" in rest and run.returncode
    assert "Error" not in rest and "Traceback" not in rest and len(endpoint.calls) == 4


def test_a_second_run_leaves_the_first_alone_even_with_nothing_to_do(project, endpoint):
    released = threading.Event()
    endpoint.answer = lambda call: released.wait(120) and completion()
    project.use_sums(2)
    project.snakemake()
    project.write("more.yaml", json.dumps({"models": [*BASELINES, api_model(endpoint)]}))
    first = project.start(*project.snakemake_command, "--configfile", "more.yaml")
    try:
        wait_until(lambda: len(endpoint.calls) == 2)
        files = {p: p.read_bytes() for p in project.results.glob("work/receipts/*")}
        assert "another run is already" in project.snakemake(status=1).output
        assert not project.snakemake("requests").jobs
        assert "evaluate" in project.snakemake("-n", "--configfile", "more.yaml").output
        assert files == {path: path.read_bytes() for path in files}
    finally:
        released.set()
        output = first.communicate(timeout=120)[0]
    assert first.returncode == 0, output
    assert project.score("m", "arxivmath")["total"] == 2 and len(endpoint.calls) == 2


def test_results_that_cannot_be_written_get_one_line(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    project.use_sums(1)
    project.write("results/work", "a file, where a folder must go")
    (line,) = project.matchbox("run", status=1).output.splitlines()
    assert "cannot be written" in line

    (project.results / "work").unlink()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # chmod would not stop root
    supervisor = Supervisor(Plan(load_config()), is_main_process=True, is_dry_run=False)
    with pytest.raises(MatchboxError, match=r"results cannot be written \(it is read-only"):
        supervisor.check()
    assert not list(project.results.iterdir())

    # Where the files are read-only too, Snakemake stops before it calls any hook.
    supervisor.receipt("score", {"task": "arxivmath", "name": "random"})
    supervisor.close(None)
    assert "results cannot be written" in capsys.readouterr().err


def test_a_models_second_job_takes_no_other_models_place(project, endpoint):
    names = [f"m{n}" for n in range(5)]  # cores + 4, which is 12 under --cores 8
    everyone = threading.Event()

    def answer(call):
        if {call.body["model"] for call in endpoint.calls} == set(names):
            everyone.set()
        return everyone.wait(120) and completion()

    endpoint.answer = answer
    project.use_sums(1)
    project.configure(
        benchmarks=["arxivmath", "more"],
        datasets={"more": {"source": str(project.write("more.csv", "problem,answer\nAnd?,1\n"))}},
        models=[api_model(endpoint, name) for name in names],
    )
    replies = [
        f"results/work/{b}/replies/{n}/0.jsonl" for b in ("arxivmath", "more") for n in names
    ]
    output = project.snakemake(*replies, "--cores=1", "--verbose").output
    assert everyone.is_set() and len(endpoint.calls) == 10 and "waiting for" not in output
    # While jobs are held back, the scheduler sleeps: it looks again only when one ends.
    assert 0 < output.count("Selected jobs:") <= 2 * 20
