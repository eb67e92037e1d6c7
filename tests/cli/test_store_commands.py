import shutil
from argparse import ArgumentParser
from contextlib import closing
from importlib import import_module

import pytest

from endpoint import Response, completion
from matchbox.config.model import Model, Retry
from matchbox.core.errors import MatchboxError
from matchbox.core.request import Request, write_requests
from matchbox.models.evaluation import Evaluation
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.write import Writer
from project import CHECKOUT, api_model

REPLIES = {
    "fine": completion(),
    "long": completion("", "length"),
    "odd": completion("4", "who knows"),
    "thought": completion(None, reasoning_content="hm"),
    "empty": completion(""),
    "dropped": Response(drop=True),
}


@pytest.fixture
def command(project, monkeypatch, capsys):
    def run(name, *arguments):
        module = import_module(f"matchbox.cli.{name}")
        module.add_arguments(parser := ArgumentParser())
        capsys.readouterr()
        assert module.main(parser.parse_args(arguments)) == 0
        return "".join(capsys.readouterr())

    monkeypatch.chdir(project.folder)
    return run


@pytest.fixture
def store(project):
    return project.folder / "data/responses"


@pytest.fixture
def ask(endpoint, store, tmp_path):
    """Returns the prompts that it had to send."""

    def run(entry, prompts=("fine", "long", "odd", "thought")):
        write_requests(path := tmp_path / "asks.jsonl", [Request.of(p, p) for p in prompts])
        Evaluation(Model(**entry), store, {"task": path}).buy(Retry(attempts=1))
        return sorted(call.prompt for call in endpoint.take_calls())

    endpoint.answer = lambda call: REPLIES[call.prompt]
    return run


@pytest.mark.parametrize(
    ("flags", "again"),
    [
        (["--unknown"], ["odd"]),
        (["--truncated", "--only-reasoning"], ["long", "thought"]),
        (["--model", "m"], ["fine", "long", "odd", "thought"]),
    ],
)
def test_reask_sets_aside_just_what_it_is_told(project, endpoint, command, ask, flags, again):
    project.configure(models=[entry := api_model(endpoint)])
    ask(entry)
    assert f"m: {len(again)} set aside" in command("reask", *flags)
    assert ask(entry) == again


def test_reask_reaches_every_spelling_and_names_whom_it_touches(project, endpoint, command, ask):
    def entry(name, limit, **settings):
        return api_model(endpoint, name, model="m", params={"max_tokens": limit}, **settings)

    low, twin = entry("low", 10), entry("twin", 10.0)
    keeper, apart = entry("keeper", 20, keep_finished=True), entry("apart", 20, system="Be brief.")
    for n, each in enumerate((low, twin, keeper)):
        each["prompts"] = {"arxivmath": f"{n}.txt"}
    project.configure(models=[low, twin, keeper, apart])
    ask(low), ask(apart)

    said = command("reask", "--model", "twin", "--truncated")
    assert "low shares" in said and "keeper" not in said
    said = command("reask", "--model", "keeper")
    assert "keeper: 2 set aside" in said and "twin shares" in said and "apart" not in said
    assert ask(twin) == ["fine", "long", "thought"] and not ask(apart)


def test_reask_leaves_a_frozen_model_its_answers(project, endpoint, command, ask):
    ask(entry := api_model(endpoint))
    project.configure(models=[entry | {"frozen": True}])
    assert "frozen" in command("reask", "--truncated")
    with pytest.raises(MatchboxError, match="frozen"):
        command("reask", "--model", "m")
    assert not ask(entry)


def test_store_lists_what_it_holds(project, endpoint, command, ask, store):
    assert "0 answers" in command("store")
    shutil.copytree(CHECKOUT / "tests/models/store-v1", store)
    entry = api_model(endpoint, params={"max_tokens": 500}, price={"input": 0, "output": 2000})
    ask(entry, REPLIES.keys() - {"empty"})
    said = command("store")
    for fact in (
        "org/m at http://127.0.0.1:9/v1",
        "3 (1 refused); 1 set aside",
        "50 input and 100 output tokens, with no `price`",
        "2026-12-01 to 2026-12-02",
        f"m at {endpoint.url}",
        "params.max_tokens: 500",
        "4 (1 truncated, 1 unknown)",
        "$0.40 for 400 input and 200 output tokens; $1.00 reserved for 1 call cut off",
        "7 answers, at least $0.40 billed",
    ):
        assert fact in said
    project.configure(
        models=[entry | {"name": "mine", "model": "m", "price": {"input": 0, "output": 4000}}]
    )
    said = command("store")
    assert "mine" in said and "$0.80 for" in said


def test_store_shows_no_key_and_survives_a_damaged_label(command, store):
    secret = "sk-" + "a1B2" * 8
    asked = {"endpoint": f"http://h/{secret}/v1", "api": "chat", "model": "m\x1b[2J"}
    with closing(Writer(store)) as writer:
        writer.create(ModelFolder(store, asked | {"params": {"access_token": secret}}))
    shutil.copytree(CHECKOUT / "tests/models/store-v1", store, dirs_exist_ok=True)
    next(store.glob("org-*/asked.json")).write_text("{")
    said = command("store")
    assert said.count("[key]") == 2 and secret not in said and "\x1b" not in said
    assert "is not listed" in said


def test_reask_buys_a_kept_empty_reply_once_more(project, endpoint, command, ask):
    project.configure(models=[entry := api_model(endpoint)])
    assert ask(entry, ["empty", "fine"]) == ["empty", "fine"] and not ask(entry, ["empty"])
    assert "m: 1 set aside" in command("reask", "--unanswered")
    assert ask(entry, ["empty", "fine"]) == ["empty"]


def test_reask_keeps_what_a_frozen_entry_could_not_buy_again(project, endpoint, command, ask):
    old = api_model(endpoint, "old", model="m", params={"max_tokens": 10})
    new = api_model(endpoint, "new", model="m", params={"max_tokens": 20}, keep_finished=True)
    ask(old), ask(new)
    project.configure(models=[old | {"frozen": True}, new])
    said = command("reask", "--model", "new")
    assert "new: 2 set aside" in said and "2 answers kept for the frozen old" in said
    assert not ask(old) and ask(new) == ["long", "odd"]


def test_answers_from_an_address_that_is_gone_can_be_adopted(
    project, endpoint, command, ask, store, closed_port
):
    ask(entry := api_model(endpoint))
    project.configure(models=[entry])
    with pytest.raises(MatchboxError, match="`endpoint: lab`"):
        command("store", "adopt", "m", endpoint.url)
    project.configure(models=[moved := entry | {"endpoint": "lab", "base_url": closed_port}])
    with pytest.raises(MatchboxError, match="no address"):
        command("store", "adopt", "m", closed_port)
    assert "entries  none" in command("store")
    assert "4 answers adopted" in command("store", "adopt", "m", endpoint.url + "/")
    assert "entries  m" in command("store")
    requests = {"task": project.folder.parent / "asks.jsonl"}
    assert not Evaluation(Model(**moved), store, requests).missing()


def test_reask_does_not_guess_which_of_two_revisions_is_served(project, endpoint, command, ask):
    steps = [api_model(endpoint, f"step-{n}", model="m", revision=n) for n in "12"]
    ask(steps[0]), ask(steps[1])
    project.configure(models=steps)
    with pytest.raises(MatchboxError, match="Set `frozen: true`"):
        command("reask", "--model", "step-1")
    assert not ask(steps[0])
