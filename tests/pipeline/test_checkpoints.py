"""Several entries for one model: checkpoints and prompt variants."""

import pytest

import matchbox
from endpoint import completion, error
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from project import api_model


def weights(solved):
    """A checkpoint that gets the first sums right."""

    def answer(call):
        number = int(call.prompt.split("What is ")[1].split()[0])
        return completion(rf"\boxed{{{number if number < solved else -1}}}")

    return answer


def test_a_call_for_each_checkpoint_ends_with_all_and_fills_none_from_later_weights(
    project, endpoint, monkeypatch
):
    project.use_sums(4)
    flags = ["eval", "--model", "policy", "--api-url", endpoint.url, "--revision"]
    endpoint.answer = lambda call: error(400, "no") if "is 3 " in call.prompt else weights(1)(call)
    project.matchbox(*flags, 1000, status=3)

    endpoint.answer = weights(4)
    endpoint.take_calls()
    monkeypatch.chdir(project.folder)
    scores = matchbox.run({"models": [api_model(endpoint, "policy", revision="2000")]})
    assert scores[["model", "correct", "unanswered"]].to_numpy().tolist() == [
        ["policy@1000", 1, 1],
        ["policy", 4, 0],
    ]
    assert len(endpoint.calls) == 4 and not any("revision" in c.body for c in endpoint.calls)
    series = project.score("policy@1000", "arxivmath")["provenance"]["series"]
    assert series == {"name": "policy", "step": 1000}

    # Listed together with no `frozen`, the one that was asked first is not asked again.
    listed = [api_model(endpoint, f"s{n}", model="policy", revision=n) for n in (1000, 3000)]
    plan = Plan(load_config([], {"models": listed}))
    assert [model.frozen for model in plan.config.models] == [True, False]
    assert "s1000: taken as frozen" in plan.warnings[0]
    listed[0]["frozen"] = False
    assert not Plan(load_config([], {"models": listed})).config.models[0].frozen


@pytest.mark.parametrize(
    ("second", "warning"),
    [
        ({}, "a and b send the same requests"),
        ({"concurrency": 2, "provider": "Lab"}, "a and b send the same requests"),
        ({"revision": "2"}, "different revisions at one address"),
        ({"revision": "2", "frozen": True}, None),
        ({"system": "Be brief."}, None),
        ({"prompts": {"arxivmath": "terse.txt"}}, None),
    ],
)
def test_entries_that_would_share_answers_or_weights_are_named(
    project, endpoint, monkeypatch, second, warning
):
    monkeypatch.chdir(project.folder)
    project.use_sums(1)
    project.write("terse.txt", "{problem}")
    models = [api_model(endpoint, "a"), api_model(endpoint, "b", model="a", **second)]
    warnings = Plan(load_config([], {"models": models})).warnings
    assert [warning in text for text in warnings] == ([True] if warning else [])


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
