"""Each kind of turn on each API, from a config to its scores, against a stand-in that signs."""

import asyncio
import json
import shutil
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from anthropic_replies import message, response, text
from conversing import Player, Turn, turns_of
from endpoint import completion, error
from matchbox.cli import reask
from matchbox.core.errors import MatchboxError
from matchbox.core.files import read_json
from matchbox.core.reply import Reply, Usage
from matchbox.core.request import ToolCall
from matchbox.models.check import probe
from matchbox.models.client import Client
from matchbox.models.evaluation import Evaluation
from matchbox.models.sandbox.python_tool import Sandbox, SandboxError
from matchbox.pipeline.closing import total_usd
from matchbox.report.tables.marks import Marks
from matchbox.scoring.ranking import Row, rank
from matchbox.scoring.records import read_records
from own_sets import save
from pupil import asked, coder, pupil

DOLLAR_A_TURN = {"input": 0, "output": 20_000}
DELIVERIES = {"whole": {"stream": False}, "streamed": {"stream": True}, "batch": {"batch": True}}
TOOL = {"tools": ["python"]}
NO_SANDBOX = {"sandbox": {"launcher": ["no-such-launcher"]}}
on_each_api = pytest.mark.parametrize("api", ["chat", "responses", "messages"])
in_each_way = pytest.mark.parametrize("delivery", DELIVERIES)


def field(records, name):
    return [record.get(name) for record in records]


def ask_again(study, name):
    config = study.config.model_dump(mode="json", exclude_unset=True)
    save("config/config.yaml", json.dumps(config))
    assert reask.main(Namespace(configfile=[], model=name, kinds=None)) == 0


@on_each_api
@in_each_way
def test_examples_feedback_and_reprompts(study, endpoint, api, delivery):
    rows = {"plain": {}, "told": {"feedback": 2}, "nudged": {"reprompt": True}}
    rows |= {"both": {"feedback": 1, "reprompt": True}, "shown": {"shots": 2}}
    done = study(rows, api=api, price=DOLLAR_A_TURN | {"batch_factor": 1}, **DELIVERIES[delivery])
    done.run()

    assert {name: field(done.records(name), "turns") for name in rows} == {
        "plain": [1, 1, 1, 1],
        "told": [1, 2, 3, 1],
        "nudged": [1, 1, 1, 2],
        "both": [1, 2, 2, 2],
        "shown": [1, 1, 1, 1],
    }
    assert field(done.records("told"), "outcome") == ["correct", "correct", "wrong", "no_answer"]
    assert [done.score(name)["accuracy"] for name in rows] == [0.25, 0.5, 0.5, 0.75, 0.25]
    assert done.score("told")["accuracy_by_turn"] == [0.25, 0.5, 0.5]
    assert done.score("both")["accuracy_by_turn"] == [0.25, 0.75, 0.75]
    assert done.score("nudged")["reprompted"] == 1
    assert "transcript" not in done.records("plain")[0]
    assert "accuracy_by_turn" not in done.score("plain")

    assert list(endpoint.billed.values()) == [1] * (4 + 3 + 1 + 4)
    assert total_usd(map(read_json, done.plan.costs())) == pytest.approx(12)
    assert field(done.records("told"), "cost_usd") == pytest.approx([1, 2, 3, 1])
    assert done.score("told")["tokens"]["output_tokens"] == 7 * 50
    roles = [[said.role for said in turns_of(call)] for call in endpoint.calls[-4:]]
    assert roles == [["user", "assistant", "user", "assistant", "user"]] * 4
    assert ("cache_control" in json.dumps(endpoint.calls[-1].body)) == (api == "messages")


@on_each_api
@in_each_way
def test_tool_calls_replay_with_no_call_key_or_tool(study, endpoint, tool_runs, api, delivery):
    endpoint.player = Player(coder)
    first = study({"m": TOOL}, {"repeats": 2}, api=api, **DELIVERIES[delivery]).run()
    records = first.records("m")
    assert first.score("m")["accuracy"] == 1 and field(records, "turns") == [3] * 8
    assert first.score("m")["tool_use"] == {"calls": 24, "answers": 8, "share": 1}
    shown = [e["text"] for r in records for e in r["transcript"] if e["role"] == "tool"]
    assert sorted(shown) == sorted(tool_runs) and len(tool_runs) == 24
    assert all(any(output in r["response_raw"] for r in records) for output in tool_runs)
    assert [len(batch.bodies) for batch in endpoint.batches] == [8] * 3 * (delivery == "batch")

    signatures = [pair[1] for signed in endpoint.player.signed.values() for pair in signed]
    results = "".join(path.read_text() for path in Path("results").rglob("*.json*"))
    assert signatures and not any(signature in results for signature in signatures)

    endpoint.steps.clear()
    shutil.rmtree("results")
    again = study({"m": TOOL}, {"repeats": 2}, api=api, api_key_env="NOT_SET").run()
    assert again.records("m") == records and not endpoint.steps and len(tool_runs) == 24


def test_code_runs_in_the_sandbox_and_a_rebuild_needs_none(study, endpoint, sandbox):
    endpoint.player = Player(coder)
    limit = {"limit": 1}
    (record,) = study({"m": TOOL}, limit).run().records("m")
    assert record["response_raw"].startswith("I saw {0} {0} {0}.".format(record["answer"]))
    shutil.rmtree("results")
    assert study({"m": TOOL}, limit | NO_SANDBOX).run().records("m") == [record]
    # Nothing can be bought for a frozen entry, or with no key, so nothing can have to run.
    for settings in ({"frozen": True}, {"api_key_env": "NOT_SET"}):
        assert study({"m": TOOL | settings}, NO_SANDBOX).run().score("m")["unanswered"] == 3


def test_a_run_needs_the_sandbox_unless_the_store_may_suffice(study, endpoint):
    def check(**settings):
        study({"plain": {}, "m": TOOL | settings}, NO_SANDBOX).plan.check_sandbox(["plain", "m"])

    study({"plain": {}}).run()
    with pytest.raises(MatchboxError, match="needs a working sandbox"):
        check()
    check(frozen=True)
    check(api_key_env="NOT_SET")
    with pytest.MonkeyPatch.context() as working:
        working.setattr(Sandbox, "check", lambda self, private: asyncio.sleep(0))
        study({"m": TOOL}).run()
    check()


def test_with_no_sandbox_nothing_is_bought(study, endpoint):
    with pytest.raises(MatchboxError, match="needs a working sandbox"):
        study({"m": TOOL}, NO_SANDBOX).run()
    assert not endpoint.steps


@pytest.mark.parametrize("for_good", [False, True])
def test_a_sandbox_that_fails_leaves_its_items_unanswered(
    study, endpoint, tool_runs, monkeypatch, for_good
):
    async def fail(*arguments):
        if for_good:
            broken.setattr(Sandbox, "check", fail)
        raise SandboxError("it ended with no result", "mend it")

    endpoint.player = Player(coder)
    with monkeypatch.context() as broken:
        broken.setattr(Sandbox, "run", fail)
        records = study({"m": TOOL}, concurrency=1).run().records("m")
    assert field(records, "outcome") == ["unanswered"] * 4
    assert set(field(records, "error")) == {"the sandbox failed: it ended with no result"}
    assert (endpoint.billed.total() < 4) == for_good
    assert study({"m": TOOL}).run().score("m")["accuracy"] == 1
    assert list(endpoint.billed.values()) == [1] * 12


def test_using_up_the_turns_is_truncated_and_a_higher_limit_goes_on(study, endpoint, tool_runs):
    endpoint.player = Player(coder)
    records = study({"m": TOOL | {"max_turns": 2}}).run().records("m")
    assert field(records, "outcome") == ["truncated"] * 4 and field(records, "turns") == [2] * 4
    assert len(tool_runs) == 8  # no code runs whose result the model will not see
    assert study({"m": TOOL | {"max_turns": 3}}).run().score("m")["accuracy"] == 1
    assert list(endpoint.billed.values()) == [1] * 12


def test_a_turn_runs_only_so_many_calls(study, endpoint, tool_runs):
    many = Turn(calls=(("python", {"code": "1"}),) * 20)
    endpoint.player = Player(lambda turns: Turn("Done.") if turns[1:] else many)
    (record,) = study({"m": TOOL}, {"limit": 1}).run().records("m")
    assert len(tool_runs) == 16 and record["transcript"][-2]["text"].startswith("[Not run")


def test_a_pause_is_continued_and_a_call_that_is_only_announced_is_not(study, endpoint, tool_runs):
    def pausing(call):
        stop = "end_turn" if call.body["messages"][1:] else "pause_turn"
        return response(message(text("I am looking that up."), stop=stop), call.body.get("stream"))

    endpoint.player = pausing
    assert field(study({"m": TOOL}, api="messages").run().records("m"), "turns") == [2] * 4
    endpoint.player = lambda call: completion("I shall call the tool.", "tool_calls")
    assert field(study({"m": TOOL}).run().records("m"), "turns") == [1] * 4


def test_tools_go_with_examples_feedback_and_shards(study, endpoint, tool_runs):
    def script(turns):
        _, later = asked(turns)
        if not later or later[-1].role == "user":
            return Turn(calls=(("python", {"code": "1"}),))
        return pupil(turns if later[2:] else turns[:-2])

    endpoint.player = Player(script)
    rows = {"m": TOOL | {"shots": 1, "feedback": 1, "shards": 2}}
    done = study(rows, api="messages").run()
    assert field(done.records("m"), "turns") == [2, 4, 4, 2]
    assert done.score("m")["accuracy_by_turn"] == [0.25, 0.5]


def test_a_conversation_that_the_budget_cuts_short_is_unanswered(study, endpoint):
    study({"plain": {}}, price=DOLLAR_A_TURN).run()
    rows = {"plain": {}, "told": {"feedback": 2, "budget_usd": 0.5}}
    done = study(rows, price=DOLLAR_A_TURN).run()
    records = done.records("told")
    assert field(records, "outcome") == ["correct", "unanswered", "unanswered", "no_answer"]
    assert field(records, "cost_usd") == [1] * 4 and "budget" in records[1]["error"]
    assert done.score("told")["accuracy_by_turn"] == [0.25] * 3 and endpoint.billed.total() == 4
    rows["told"]["budget_usd"] = 3
    assert study(rows, price=DOLLAR_A_TURN).run().score("told")["unanswered"] == 0
    assert list(endpoint.billed.values()) == [1] * 7


@pytest.mark.parametrize(
    "given, outcome",
    [
        (completion(r"\boxed{77}", "length"), "truncated"),
        (completion(r"\boxed{77}", "content_filter"), "refused"),
        (completion(r"It cannot be \boxed{77}"), "undecided"),
        (completion(""), "unanswered"),
        (error(400, "This request is not allowed."), "unanswered"),
    ],
)
def test_only_a_finished_and_rejected_answer_is_followed_up(study, endpoint, given, outcome):
    endpoint.player = lambda call: given
    (record,) = study({"m": {"feedback": 2, "reprompt": True}}, {"limit": 1}).run().records("m")
    assert record["outcome"] == outcome
    assert {len(call.body["messages"]) for call in endpoint.calls} == {1}


def test_a_model_is_reprompted_once(study, endpoint):
    endpoint.player = Player(lambda turns: Turn("I have nothing to say about that."))
    records = study({"m": {"reprompt": True, "feedback": 3}}).run().records("m")
    assert field(records, "turns") == [2] * 4 and field(records, "outcome") == ["no_answer"] * 4


def test_the_first_turn_counts_as_the_plain_row_does_under_a_judge_and_overrides(study, endpoint):
    def script(turns):
        if "What is 2 + 0" in turns[0].text and "70" in turns[0].text:
            return Turn("Verdict: correct\n\\boxed{correct}")
        return (
            Turn(r"\boxed{incorrect}") if not turns[0].text.startswith("Problem") else pupil(turns)
        )

    endpoint.player = Player(script)
    save("overrides.csv", "task,id,answer,correct\nsums,0,0,false\n")
    judge = {"name": "j", "base_url": endpoint.url, "api_key_env": None, "when": "rejected"}
    config = {"judge": judge, "overrides": "overrides.csv"}
    done = study({"plain": {}, "told": {"feedback": 1}}, config).run()
    assert field(done.records("plain"), "outcome") == ["wrong", "wrong", "correct", "no_answer"]
    by_turn = field(done.records("told"), "outcome_by_turn")
    assert by_turn == [["wrong"], ["wrong", "correct"], ["correct", "wrong"], ["no_answer"]]
    assert done.score("told")["accuracy_by_turn"][0] == done.score("plain")["accuracy"]
    assert set(endpoint.billed.values()) == {1}


@pytest.mark.parametrize("batch", [False, True])
def test_rows_that_run_at_once_buy_their_first_turn_once(study, endpoint, batch):
    rows = {"plain": {}, "told": {"feedback": 2}, "nudged": {"reprompt": True}}
    ready = study(rows, batch=batch).write_requests()

    def unanswered(model):
        asked, conversation = ready.plan.requests_of(model), ready.plan.conversation(model)
        evaluation = Evaluation(model, ready.config.store, asked, conversation=conversation)
        evaluation.buy(ready.config.retry)
        return evaluation.unanswered()

    with ThreadPoolExecutor(3) as pool:
        assert not any(pool.map(unanswered, ready.config.models))
    assert list(endpoint.billed.values()) == [1] * 8


def test_a_run_that_does_not_wait_goes_one_turn_further_each_time(study, endpoint):
    waiting = study({"m": {"feedback": 2}}, batch=True, batch_wait_s=0)
    for unanswered in (4, 2, 1):
        endpoint.hold()
        assert waiting.run().score("m")["unanswered"] == unanswered
        endpoint.release()
    assert waiting.run().score("m")["unanswered"] == 0 and endpoint.billed.total() == 7


def test_finished_turns_serve_under_a_higher_token_limit(study, endpoint, tool_runs):
    endpoint.player = Player(coder)
    first = study({"m": TOOL}).run().records("m")
    later = study({"m": TOOL}, params={"max_tokens": 99}, keep_finished=True).run().records("m")
    for record in later:  # each turn names the limit that it was bought with
        replies = (entry for entry in record["transcript"] if entry["role"] == "assistant")
        sent = [record.pop("request_params"), *(reply.pop("params") for reply in replies)]
        assert sent == [{"max_tokens": 50}] * 4
    assert later == first and endpoint.billed.total() == 12 and len(tool_runs) == 12


def test_reask_leaves_rows_with_other_examples_or_tools_alone(study, endpoint, tool_runs, capsys):
    rows = {"plain": {}, "told": {"feedback": 1}, "shown": {"shots": 1}, "coder": TOOL}
    done = study(rows).run()
    bought = endpoint.billed.total()
    ask_again(done, "shown")
    assert "shares" not in capsys.readouterr().out
    done.run()
    assert endpoint.billed.total() == bought + 4
    ask_again(done, "told")
    assert "plain shares these answers" in capsys.readouterr().out
    done.run()
    assert endpoint.billed.total() == bought + 4 + 6


def test_the_store_and_the_records_grow_with_the_turns_and_not_their_square(study, endpoint):
    endpoint.player = Player(lambda turns: Turn("x" * 500 + r" \boxed{77}"), validate=False)

    def sizes_after(turns):
        study({"m": {"feedback": turns, "max_turns": 99}}, {"limit": 1}, api="messages").run()
        folders = Path("data/responses"), Path("results")
        return [sum(path.stat().st_size for path in f.rglob("*.*")) for f in folders]

    for small, middle, large in zip(*map(sizes_after, (10, 20, 30)), strict=True):
        assert large - middle == pytest.approx(middle - small, rel=0.05)


def test_tool_calls_and_native_parts_are_stored(study, monkeypatch):
    call, signed = ToolCall("1", "python", json.dumps({"code": "1"})), {"signature": "é\ud800"}
    reply = Reply("x", "", "paused", "tool_use", Usage(1, 2), tool_calls=(call,), native=(signed,))

    async def send(client, request, params):
        return reply

    monkeypatch.setattr(Client, "send", send)
    done = study({"m": {}}).run()
    (model,) = done.config.models
    stored = Evaluation(model, done.config.store, done.plan.requests_of(model)).samples()
    assert next(stored).reply == reply


def test_each_row_is_marked_with_its_conversation(study, tool_runs):
    rows = {"plain": {}, "told": {"feedback": 2}, "m": TOOL | {"shots": 2, "reprompt": True}}
    done, folder = study(rows).run(), Path("results/sums")
    ranked = rank(
        [done.score(name) for name in rows], lambda name: read_records(folder / f"{name}.json")
    )
    marks = Marks.among(list(map(Row.from_json, ranked)))
    assert marks["plain"].tags == ()
    assert marks["told"].flags == ("feedback: told when wrong",)
    assert marks["m"].setup == ("2-shot", "reprompted", "tools: python")


@pytest.mark.parametrize(
    "rows, config, said",
    [
        ({"a": {"feedback": 1}, "b": {"feedback": 1, "max_turns": 9}}, {}, "the same requests"),
        ({"a": {}, "b": {"shots": 0, "tools": [], "max_turns": 3}}, {}, "the same requests"),
        ({"a": {"shots": {"sum": 2}}}, {}, "shots.sum: should be among"),
        ({"a": {"shots": -1}}, {}, "shots: should be a number of examples"),
        ({"a": {"shots": True}}, {}, "shots: should be a number of examples"),
        ({"a": {"feedback": True}}, {}, "feedback: should be the number of further tries"),
        ({"a": {"feedback": 20}}, {}, "set `max_turns`"),
        ({"a": {"tools": ["bash"]}}, {}, "should be 'python'"),
        ({"a": {}}, {"judge": {"name": "j", "feedback": 1}}, "a judge takes no `feedback`"),
        ({}, {"models": [{"name": "r", "baseline": "random", "shots": 1}]}, "takes no `shots`"),
    ],
)
def test_a_mistake_in_the_config_is_refused(study, rows, config, said):
    with pytest.raises(MatchboxError, match=said):
        study(rows, config)


def test_a_sweep_over_the_keys_gives_ordinary_rows(study):
    sweep = {"shots": [0, 2], "feedback": [0, 1]}
    done = study({"m": {"sweep": sweep, "revision": "a"}}).run()
    provenance = {name: done.score(name)["provenance"] for name in done.plan.models}
    settings = {name: (each["shots"], each["feedback"]) for name, each in provenance.items()}
    assert settings == {"m-0-0": (0, 0), "m-0-1": (0, 1), "m-2-0": (2, 0), "m-2-1": (2, 1)}


class TestCheck:
    def findings(self, ready):
        found = probe(ready.config.models[0], ready.config, with_image=False)
        return [(finding.passed, finding.text) for finding in found]

    def test_it_makes_a_tool_round_trip(self, study, endpoint, tool_runs):
        call = Turn(calls=(("python", {"code": "1"}),))
        endpoint.player = Player(lambda t: call if "python tool" in t[-1].text else Turn("1"))
        assert self.findings(study({"m": TOOL}))[-1] == (
            True,
            "it calls the tool, and takes its result",
        )
        assert len(tool_runs) == 1
        endpoint.player = Player(lambda turns: Turn("<tool_call>"))
        passed, said = self.findings(study({"m": TOOL}))[-1]
        assert not passed and "tool-call parser" in said

    def test_it_finds_a_missing_sandbox_with_no_call(self, study, endpoint):
        ((passed, said),) = self.findings(study({"m": TOOL}, NO_SANDBOX))
        assert not passed and "sandbox" in said and not endpoint.steps

    def test_it_tries_a_second_turn(self, study, endpoint):
        endpoint.player = Player(lambda turns: Turn("1"))
        assert self.findings(study({"m": {"feedback": 1}}))[-1] == (True, "it takes a second turn")
        refusal = error(400, "Roles must not alternate.")
        endpoint.player = lambda call: refusal if call.body["messages"][1:] else completion()
        passed, said = self.findings(study({"m": {"feedback": 1}}))[-1]
        assert not passed and "Roles must not alternate" in said
