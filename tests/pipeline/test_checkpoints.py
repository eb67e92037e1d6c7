"""Several entries for one model: checkpoints and prompt variants."""

import json
import shutil
from contextlib import nullcontext

import pytest

import matchbox
from endpoint import completion, error
from matchbox.models.store.keys import ModelFolder
from matchbox.pipeline.checkpoints import earlier_entries, remembered, remembering
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from project import CHECKOUT, api_model


def weights(solved):
    """A checkpoint that gets the first sums right."""

    def answer(call):
        number = int(call.prompt.split("What is ")[1].split()[0])
        return completion(rf"\boxed{{{number if number < solved else -1}}}")

    return answer


def test_checkpoints_outlive_the_results_keep_their_sets_and_leave_no_empty_row(
    project, endpoint, monkeypatch, warm_start
):
    monkeypatch.chdir(project.folder)
    project.use_sums(4)
    project.write("more.csv", "problem,answer\nWhat is 0 * 9?,0\n")
    project.configure(datasets={"more": {"source": "more.csv"}})

    def ask(revision, *datasets):
        words = {"model": "policy", "api_url": endpoint.url, "revision": revision}
        scores = matchbox.run(words | {"datasets": list(datasets)})
        return scores[["task", "model", "correct", "unanswered"]].to_numpy().tolist()

    endpoint.answer = lambda call: error(400, "no") if "is 3 " in call.prompt else weights(1)(call)
    ask(1000, "arxivmath")
    ask(1000, "more")
    endpoint.answer = lambda call: error(401, "Incorrect API key provided")
    assert ["more", "policy@1500", 0, 1] in ask(1500, "more")

    shutil.rmtree(project.results)
    endpoint.answer = weights(4)
    endpoint.take_calls()
    assert ask(2000, "arxivmath", "more") == [
        ["arxivmath", "policy@1000", 1, 1],
        ["arxivmath", "policy@2000", 4, 0],
        ["more", "policy@1000", 1, 0],
        ["more", "policy@2000", 1, 0],
    ]
    assert len(endpoint.calls) == 5 and not any("revision" in c.body for c in endpoint.calls)
    assert project.score("policy@1000", "more")["provenance"]["series"] == {
        "name": "policy",
        "step": 1000,
    }


def planned(project, monkeypatch, *models):
    monkeypatch.chdir(project.folder)
    project.use_sums(1)
    return Plan(load_config([], {"models": list(models)}))


def stored_answer(config):
    asked = config.models[0].asked
    folder = ModelFolder(config.store, asked).path
    shutil.copytree(next(CHECKOUT.glob("tests/models/store-v1/*")), folder)
    (folder / "asked.json").write_text(json.dumps(asked))


def test_the_last_releases_list_of_checkpoints_moves_into_the_store(project, endpoint, monkeypatch):
    old = api_model(endpoint, "policy", revision="1")
    stored_answer(planned(project, monkeypatch, old).config)
    kept = old | {"model": "policy", "frozen": True, "benchmarks": ["arxivmath"]}
    notes = project.write("results/checkpoints.json", json.dumps([kept]))
    plan = planned(project, monkeypatch, old | {"revision": "2"})
    before = earlier_entries(plan.config, ["arxivmath"])
    with pytest.raises(matchbox.MatchboxError), remembering(plan.config, plan):
        raise matchbox.MatchboxError("refused")
    assert [entry["name"] for entry in before] == ["policy@1"] and not notes.exists()
    assert earlier_entries(plan.config, ["arxivmath"]) == before
    assert [model.revision for model in remembered(plan.config)] == ["1"]


def test_a_checkpoint_is_one_row_once_its_server_has_a_name(project, endpoint, monkeypatch):
    entry = api_model(endpoint, "policy", revision="1")
    plan = planned(project, monkeypatch, entry)
    with pytest.raises(KeyboardInterrupt), remembering(plan.config, plan):
        stored_answer(plan.config)
        raise KeyboardInterrupt
    for revision, earlier in (("1", 0), ("2", 1)):
        named = planned(project, monkeypatch, entry | {"endpoint": "lab", "revision": revision})
        assert len(earlier_entries(named.config, plan.benchmarks)) == earlier


SAME, LIVE = "a and b send the same requests", "a and b are different revisions at one endpoint"


@pytest.mark.parametrize(
    ("second", "refusal"),
    [
        ({}, SAME),
        ({"base_url": "http://localhost:9/v1"}, SAME),
        ({"base_url": "http://0.0.0.0:9/v1"}, SAME),
        ({"base_url": "http://[::1]:9/v1"}, SAME),
        ({"base_url": "http://127.0.0.10:9/v1"}, None),
        ({"revision": "2", "base_url": "http://[::1]:9/v1"}, LIVE),
        ({"endpoint": "step-200"}, SAME),
        ({"endpoint": "step-200", "frozen": True}, None),
        ({"concurrency": 2, "provider": "Lab", "batch": True}, SAME),
        ({"frozen": True}, SAME),
        ({"params": {"service_tier": "flex"}}, SAME),
        ({"revision": "2"}, LIVE),
        ({"revision": None}, LIVE),
        ({"revision": "2", "frozen": False, "params": {"max_tokens": 9}}, LIVE),
        ({"revision": "2", "api": "responses"}, LIVE),
        ({"revision": "2", "batch": True}, LIVE),
        ({"revision": "2", "base_url": "http://localhost:9/v1/"}, LIVE),
        ({"revision": "2", "endpoint": "lab"}, LIVE),
        ({"revision": "2", "frozen": True}, None),
        ({"revision": "2", "base_url": "http://127.0.0.1:8/v1"}, None),
        ({"revision": "2", "model": "b"}, None),
        ({"system": "Be brief."}, None),
        ({"prompts": {"arxivmath": "terse.txt"}}, None),
    ],
)
def test_entries_that_would_share_answers_or_weights_are_refused(
    project, monkeypatch, second, refusal
):
    project.write("terse.txt", "{problem}")
    first = {"name": "a", "model": "a", "revision": "1", "base_url": "http://127.0.0.1:9/v1"}
    with pytest.raises(matchbox.MatchboxError, match=refusal) if refusal else nullcontext():
        assert (
            len(planned(project, monkeypatch, first, first | {"name": "b"} | second).entries) == 2
        )


def test_an_ablation_is_two_rows_of_one_table_with_a_paired_test(project, endpoint):
    endpoint.answer = lambda call: (
        weights(8)(call) if len(call.body["messages"]) == 1 else completion("No idea")
    )
    project.use_sums(8)
    project.write("terse.txt", r"Quick: {problem} \boxed{}")
    terse = {"model": "m", "system": "Be brief.", "prompts": {"arxivmath": "terse.txt"}}
    project.configure(models=[api_model(endpoint), api_model(endpoint, "terse", **terse)])
    project.snakemake("results/arxivmath/leaderboard.json")
    sent = {tuple(turn["content"] for turn in call.body["messages"]) for call in endpoint.calls}
    assert len(sent) == 16 and ("Be brief.", r"Quick: What is 0 + 0? \boxed{}") in sent
    plain, variant = project.read("arxivmath/leaderboard.json")
    assert plain["p_holm"] == {"terse": 2 / 2**8}
    assert [variant["provenance"][key] for key in ("prompt", "system")] == [
        "terse.txt",
        "Be brief.",
    ]


def test_a_prompt_for_a_task_that_does_not_exist_is_a_mistake(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    path = project.write(
        "my.yaml", "models:\n  - name: m\n    prompts: {mathsticks/visul: a.txt}\n"
    )
    with pytest.raises(matchbox.MatchboxError, match=r"line 3: .*mathsticks/visual"):
        load_config([path])
