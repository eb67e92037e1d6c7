import os
import signal
import sys
import threading

import pytest

from endpoint import completion, wait_until
from project import api_model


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
    if number == signal.SIGINT:
        assert "another run is already" in project.snakemake(status=1).output

    send(run.pid, number)
    (watchdog := threading.Timer(60, os.killpg, [run.pid, signal.SIGKILL])).start()
    assert any("Ctrl-C" in line for line in run.stdout)
    watchdog.cancel()
    released.set()
    rest = run.communicate()[0]
    assert "4 new answers" in rest and "Run the same command" in rest and run.returncode
    assert "Error" not in rest and "Traceback" not in rest and len(endpoint.calls) == 4


def test_models_on_two_benchmarks_are_all_asked_at_once_however_few_the_cores(project, endpoint):
    names = [f"m{n}" for n in range(7)]  # one core gives Snakemake six slots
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
    assert everyone.is_set() and len(endpoint.calls) == 14 and "waiting for" not in output
    # While jobs are held back, the scheduler sleeps: it looks again only when one ends.
    assert 0 < output.count("Selected jobs:") <= 2 * 20
