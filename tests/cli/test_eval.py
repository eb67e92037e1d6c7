"""The words of EvalScope and of the release's runner, as configs."""

from argparse import ArgumentParser

import pytest

import matchbox
from endpoint import completion
from matchbox.cli import eval as command
from matchbox.core.files import read_json
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.shorthand import expand


def config_of(*flags):
    command.add_arguments(parser := ArgumentParser())
    return load_config([], expand(command._words(parser.parse_args(flags)))[0])


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)


def test_the_release_runners_flags():
    config = config_of(
        *["--models", "a", "org/b", "--base-url", "http://127.0.0.1:1/v1", "--temperature", "0.7"],
        *["--per-level", "3", "--seed", "5", "--resume", "--max-retries", "2"],
    )
    assert [(m.name, m.model, m.url, m.params) for m in config.models] == [
        (name, id, "http://127.0.0.1:1/v1", {"temperature": 0.7})
        for name, id in (("a", "a"), ("org-b", "org/b"))
    ]
    assert (config.mathsticks.per_level, config.mathsticks.seed, config.retry.attempts) == (3, 5, 3)


@pytest.mark.parametrize(
    "settings",
    [
        'max_tokens=64, top_p=.9,stop=["a","b"],stream=True,reasoning_effort=high',
        '{"max_tokens": 64, "top_p": 0.9, "stop": ["a", "b"], "stream": true, '
        '"reasoning_effort": "high"}',
    ],
)
def test_evalscopes_flags(settings):
    subsets = '{"arxivmath": {"subset_list": ["arxiv/december"], "few_shot_num": 0}}'
    flags = ["--model", "m", "--datasets", "arxivmath", "--repeats", "4", "--work-dir", "out"]
    config = config_of(*flags, "--dataset-args", subsets, "--generation-config", settings)
    (model,) = config.models
    expected = {"max_tokens": 64, "top_p": 0.9, "stop": ["a", "b"], "reasoning_effort": "high"}
    assert model.params == expected and model.stream
    assert (config.repeats, str(config.results), config.benchmarks) == (4, "out", ["arxivmath"])
    assert config.arxivmath.subsets == ["arxiv/december"]


def test_a_setting_that_we_cannot_honour_is_refused():
    with pytest.raises(matchbox.MatchboxError, match="few_shot_num: unknown key"):
        config_of("--model", "m", "--dataset-args", '{"arxivmath": {"few_shot_num": 4}}')


def test_run_takes_run_tasks_keys_and_its_records_score_again(project, endpoint):
    endpoint.answer = lambda call: completion(r"\boxed{2}")
    project.write("qa/spring.csv", "question,answer\n1 + 1?,2\n2 + 2?,4\n3 + 3?,6\n")
    project.write("qa/autumn.csv", "question,answer\n0 + 2?,2\n")
    key = "sk-secret-0123456789"
    scores = matchbox.run(
        {
            "model": "m",
            "api_url": endpoint.url,
            "api_key": key,
            "datasets": ["general_qa"],
            "dataset_args": {"general_qa": {"local_path": "qa", "subset_list": ["spring"]}},
            "limit": 2,
        }
    )
    assert scores[["task", "correct", "total"]].to_numpy().tolist() == [["general_qa", 1, 2]]
    assert {call.headers["authorization"] for call in endpoint.calls} == {f"Bearer {key}"}
    assert not project.files_holding(key)

    before = project.shown_files()
    for label, total in (([], 2), (["--label", "qa"], 4)):
        project.matchbox(
            "score", "--pred", "results/general_qa/m.json", *label, "--output", "s.json"
        )
        score = read_json(project.folder / "s.json")
        assert (score["correct"], score["total"], score["unanswered"]) == (1, total, total - 2)
    assert project.shown_files() == before
