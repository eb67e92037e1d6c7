"""Whole runs against endpoints that fail, and runs that are killed."""

import os
import random
import signal
import time

from endpoint import Response, completion, error, wait_until
from project import api_model

KEY = "sk-wrong-0123456789"
FAULTS = [
    error(429, "slow down"),
    error(500, "oops"),
    error(400, "Invalid request"),
    Response(b"<html>Bad gateway</html>", 504),
    Response(b"<html>Hello</html>"),
    Response({"choices": []}),
    Response(drop=True),
    completion(""),
]


def even_numbers_right(call):
    number = int(call.prompt.split()[3])
    return completion(rf"\boxed{{{number + number % 2}}}")


def test_scores_with_30_percent_of_calls_failing_equal_a_clean_runs(project, endpoint):
    chance = random.Random(1)

    def answer(call):
        fails = call.body["model"] == "flaky" and chance.random() < 0.3
        return chance.choice(FAULTS) if fails else even_numbers_right(call)

    endpoint.answer = answer
    project.use_sums(120)
    project.configure(models=[api_model(endpoint, "clean"), api_model(endpoint, "flaky")])
    assert "flaky: " in project.snakemake("scores", status=3).output.split("Incomplete")[1]
    partial = project.score("flaky", "arxivmath")
    assert partial["unanswered"] and partial["outcomes"]["wrong"] <= 60

    chance.random = lambda: 1
    endpoint.take_calls()
    assert project.snakemake("scores").jobs["evaluate"] == 1
    assert len(endpoint.calls) == partial["unanswered"]
    clean, flaky = (project.score(name, "arxivmath") for name in ("clean", "flaky"))
    assert clean["correct"] == 60
    assert {key for key in clean if clean[key] != flaky[key]} == {"model", "provenance"}
    assert not project.snakemake("scores").jobs


def test_a_wrong_key_is_cheap_named_unsaved_and_blocks_no_one(project, endpoint):
    def answer(call):
        sent = call.headers.get("authorization")
        return error(401, f"Incorrect API key provided: {sent}") if sent else completion()

    endpoint.answer = answer
    locked_out = api_model(endpoint, "locked-out", api_key_env="MY_KEY", concurrency=3, shards=2)
    project.configure(
        limit=8,
        mathsticks={"regimes": ["visual", "text"]},
        models=[locked_out, api_model(endpoint, "fine")],
    )
    output = project.snakemake(status=3, env={"MY_KEY": KEY}).output
    assert "locked-out: 24 unanswered" in output and "Set MY_KEY" in output
    assert 1 <= sum(call.body["model"] == "locked-out" for call in endpoint.calls) <= 3
    assert KEY not in output and not project.files_holding(KEY)
    rows = {row["model"]: row for row in project.read("mathsticks/text/leaderboard.json")}
    assert rows["fine"]["rank"] == 1 and rows["locked-out"]["accuracy_bounds"] == [0, 1]


def test_after_kill_9_a_plain_run_finishes_and_resends_only_what_was_in_flight(project, endpoint):
    endpoint.answer = lambda call: time.sleep(0.03) or even_numbers_right(call)
    project.use_sums(200)
    project.configure(models=[api_model(endpoint, concurrency=4)])
    chance, kills = random.Random(2), 0
    for after_calls in (0, 0, 30, 70, 110, 150, 200):
        run = project.start(*project.snakemake_command, "scores", start_new_session=True)
        wait_until(lambda n=after_calls: len(endpoint.attempts) >= n)
        time.sleep(chance.uniform(0, 0.1 if 0 < after_calls < 200 else 2))
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
        kills += bool(endpoint.calls)
    project.snakemake("scores")
    assert project.score("m", "arxivmath")["correct"] == 100
    assert 200 <= len(endpoint.calls) <= 200 + 4 * kills


def test_truncated_replies_or_a_whole_model_can_be_asked_again(project, endpoint):
    def answer(call):
        cut = call.attempt == 1 and "is 2 " in call.prompt
        return (
            completion(None, "length", reasoning=r"\boxed{2}") if cut else even_numbers_right(call)
        )

    endpoint.answer = answer
    project.use_sums(4)
    project.configure(models=[api_model(endpoint)])
    project.snakemake("scores")
    assert project.score("m", "arxivmath")["outcomes"]["truncated"] == 1

    project.matchbox("reask", "--truncated")
    project.snakemake("scores")
    assert len(endpoint.take_calls()) == 5 and project.score("m", "arxivmath")["correct"] == 2
    project.matchbox("reask", "--model", "m")
    project.snakemake("scores")
    assert len(endpoint.calls) == 4
    assert project.files_holding('"ending": "truncated"')  # set aside, not deleted
