"""`matchbox batches`."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from batch_provider import providing
from endpoint import error, wait_until
from matchbox import cli
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.supervisor import Supervisor
from project import api_model

LIMIT = {"max_tokens": 50}


@pytest.fixture
def endpoint():
    with providing() as server:
        server.hold()
        yield server


@pytest.fixture
def batches(project, endpoint, store, monkeypatch, capsys):
    def run(*arguments, status=0, **settings):
        model = api_model(endpoint, **{"params": LIMIT} | settings)
        project.configure(models=[model], store=str(store))
        monkeypatch.chdir(project.folder)
        monkeypatch.setattr(sys, "argv", ["matchbox", "batches", *arguments])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        assert exit.value.code == status
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_a_batch_is_listed_and_cancelled_and_the_next_run_asks_the_rest(
    batches, evaluate, endpoint, api
):
    assert batches(api=api).startswith("no open batches")
    evaluate(4, api=api, params=LIMIT, batch=True, batch_wait_s=0)
    listed = batches(api=api)
    assert listed.startswith("batch_0  m  4 requests  sent 2")
    assert listed.endswith(": in_progress, 0 answered\n")
    assert batches("collect", api=api).endswith(": not ended yet\n")
    assert batches("cancel", api=api).endswith(", 2 answered\n")
    endpoint.release()
    assert not evaluate(4, api=api, params=LIMIT, batch=True).missing()
    assert list(endpoint.billed.values()) == [1] * 4
    assert batches("list", api=api).startswith("no open batches")


def test_a_run_that_is_waiting_does_not_undo_a_cancellation(batches, evaluate, endpoint):
    with ThreadPoolExecutor() as pool:
        run = pool.submit(evaluate, 4, params=LIMIT, batch=True)
        wait_until(lambda: "poll" in endpoint.steps)
        endpoint.on_create = endpoint.end
        batches("cancel", "--model", "m")
    [gap] = run.result().unanswered()
    assert (gap.count, gap.cause) == (2, "the batch was cancelled")
    assert len(endpoint.batches) == 1


def test_a_batch_that_the_config_has_dropped_is_cancelled_by_id_only_and_can_be_collected(
    batches, evaluate, endpoint
):
    evaluate(4, params={"max_tokens": 9}, batch=True, batch_wait_s=0)
    assert "m (not in this config)" in batches()
    assert batches("cancel").startswith("no open batches of the chosen models")
    assert "cancelled, 2 answered" in batches("cancel", "batch_0")
    assert batches("collect").endswith(": 2 answers stored\n")
    assert len(evaluate(4, params={"max_tokens": 9}, frozen=True).missing()) == 2
    assert not endpoint.files


def test_a_run_collects_a_batch_whose_settings_have_changed(
    project, evaluate, endpoint, store, capsys, monkeypatch
):
    def end_of_a_run():
        supervisor = Supervisor(Plan(load_config()), is_main_process=True, is_dry_run=True)
        supervisor.succeed([])
        return "".join(capsys.readouterr())

    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(Supervisor, "_conclude", lambda *arguments: None)
    evaluate(4, params={"max_tokens": 9}, batch=True, batch_wait_s=0)
    project.configure(models=[api_model(endpoint, params=LIMIT)], store=str(store))
    assert "not ended yet. Run `matchbox batches collect`" in end_of_a_run()
    endpoint.release()
    assert "4 answers stored" in end_of_a_run() and not list(store.glob("*/batches/*.json"))


def test_what_cannot_be_done_is_said(batches, evaluate, endpoint, closed_port):
    evaluate(1, params=LIMIT, batch=True, batch_wait_s=0)
    batches("cancel", "x", status="matchbox: no open batch is called x; see `matchbox batches`")
    assert "no key in MY_KEY" in batches(status=1, api_key_env="MY_KEY")
    assert "the config has no model at" in batches(status=1, base_url=closed_port)
    endpoint.before = lambda step: error(404, "no such batch")
    assert "no such batch" in batches("cancel", status=1)
    assert "batches/" in batches("collect", status=1)
