"""The words of EvalScope and of the release's runner, as configs."""

import os
from argparse import ArgumentParser

import pytest

import matchbox
from endpoint import completion
from in_process import Study
from matchbox.cli import eval as command
from matchbox.core.files import read_json
from matchbox.models.budget import used_usd
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.shorthand import resolve


def config_of(*flags):
    command.add_arguments(parser := ArgumentParser())
    options = parser.parse_args(flags)
    return load_config([], resolve([], command._words(options), command._money(options))[0])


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
    with pytest.raises(matchbox.MatchboxError, match="few_shot_random: unknown key"):
        config_of("--model", "m", "--dataset-args", '{"arxivmath": {"few_shot_random": true}}')


def test_run_takes_run_tasks_keys_and_its_records_score_again(project, endpoint, warm_start):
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


URL = "http://127.0.0.1:9/v1"
PRICE = {"input": 1000, "output": 1000}
BUDGETED = {"name": "mine", "model": "m", "base_url": URL, "api_key_env": None, "price": PRICE}
BUDGETED |= {"params": {"max_tokens": 50}, "budget_usd": 2}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ("mine", 2, 50)),
        (["--params", "max_tokens=9,temperature=1", "--system", "Hi"], ("mine", 2, 9)),
        (["--revision", "7"], ("mine", 2, 50)),
        (["--api-url", "http://localhost:9/v1/"], ("mine", 2, 50)),
        (["--budget-usd", "0.5"], ("mine", 0.5, 50)),
        (["--model", "other"], ("other", None, None)),
        (["--api-url", "http://127.0.0.1:8/v1"], ("m", None, None)),
    ],
)
def test_eval_keeps_to_the_budget_of_the_configs_entry(project, flags, expected):
    project.configure(models=[BUDGETED])
    (model,) = config_of("--model", "m", "--api-url", URL, *flags).models
    assert (model.name, model.budget_usd, model.token_limit) == expected


def test_eval_keeps_to_the_budget_of_an_entry_that_was_just_renamed(project, endpoint):
    project.use_sums(3)
    entry = BUDGETED | {"base_url": endpoint.url, "budget_usd": 10}
    Study(models=[entry]).run()
    project.configure(models=[entry | {"name": "renamed"}])
    config = config_of("--model", "m", "--api-url", endpoint.url, "--temperature", "1")
    assert used_usd(config.store, config.models)[1] == {"renamed": pytest.approx(3 * 0.15)}


def test_eval_keeps_to_the_studys_budget_or_says_what_that_needs(project):
    project.configure(models=[BUDGETED | {"budget_usd": None}], budget_usd=3)
    config = config_of("--model", "m", "--api-url", URL)
    assert (config.budget_usd, config.models[0].price.input) == (3, 1000)
    unlisted = ["--model", "unlisted", "--api-url", URL]
    with pytest.raises(matchbox.MatchboxError, match="the study's `budget_usd` needs `price`"):
        config_of(*unlisted)
    with pytest.raises(matchbox.MatchboxError, match="needs a token limit"):
        config_of(*unlisted, "--price", "input=1,output=2")
    assert config_of(*unlisted, "--price", "input=1,output=2", "--params", "max_tokens=9").models


def test_eval_does_not_take_a_typed_price_to_a_dearer_tier(project):
    project.configure(models=[BUDGETED])
    flags = ["--model", "m", "--api-url", URL, "--params"]
    assert config_of(*flags, "service_tier=flex").models[0].price.input == 1000
    with pytest.raises(matchbox.MatchboxError, match=r"no price is known.*priority"):
        config_of(*flags, "service_tier=priority")


def test_a_key_that_is_given_outranks_the_providers_and_goes_nowhere_else(project, monkeypatch):
    for variable in ("OPENAI_API_KEY", "API_KEY"):
        monkeypatch.setenv(variable, f"the value of {variable}")
    flags = ["--model", "m", "--api-url", "https://api.openai.com/v1", "--api-key", "given"]
    assert config_of(*flags).models[0].key_variable == "API_KEY"
    project.configure(judge={"name": "judge", "base_url": URL})
    with pytest.raises(matchbox.MatchboxError, match="two hosts"):
        config_of(*flags)


def test_eval_does_not_send_the_configs_key_to_another_host(project, monkeypatch):
    monkeypatch.setenv("API_KEY", "for the config's host")
    project.configure(models=[{"name": "mine", "base_url": URL}])
    assert config_of("--model", "m", "--api-url", URL).models[0].key_variable == "API_KEY"
    elsewhere = ["--model", "m", "--api-url", "http://127.0.0.1:8/v1"]
    with pytest.raises(matchbox.MatchboxError, match=r"two hosts.*--api-key"):
        config_of(*elsewhere)
    assert config_of(*elsewhere, "--api-key", "its own").models


def test_eval_asks_a_server_under_the_name_that_the_config_gives_it(project):
    project.configure(models=[BUDGETED | {"endpoint": "lab"}])
    (model,) = config_of("--model", "m", "--api-url", URL).models
    assert model.asked == load_config().models[0].asked
    assert not config_of("--model", "m", "--api-url", "http://127.0.0.1:8/v1").models[0].endpoint


def test_eval_does_not_guess_whose_budget_it_spends(project):
    project.configure(models=[BUDGETED | {"sweep": {"params.temperature": [0, 1]}}])
    flags = ["--model", "m", "--api-url", URL]
    with pytest.raises(matchbox.MatchboxError, match="mine-0 and mine-1 each have a budget"):
        config_of(*flags)
    for more in (["--model-id", "mine-1"], ["--params", "max_tokens=50,temperature=1"]):
        assert [(m.name, m.budget_usd) for m in config_of(*flags, *more).models] == [("mine-1", 2)]


def test_a_providers_key_is_neither_sent_to_another_host_nor_demanded(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-0123456789")
    assert config_of("--model", "m", "--api-url", URL).models[0].api_key_env is None
    with_key = config_of("--model", "m", "--api-url", URL, "--api-key", "k")
    assert with_key.models[0].api_key_env == ["API_KEY"] and "API_KEY" not in os.environ


@pytest.mark.parametrize(
    ("section", "flags", "source"),
    [
        (None, ["--datasets", "arxivmath"], "hub"),
        ({"subsets": ["arxiv/march"]}, ["--datasets", "mathsticks", "arxivmath"], "hub"),
        ({"source": "sample"}, ["--datasets", "arxivmath"], "sample"),
        (
            None,
            ["--datasets", "arxivmath", "--dataset-args", '{"arxivmath": {"local_path": "a"}}'],
            "a",
        ),
        (None, [], "sample"),
    ],
)
def test_the_name_arxivmath_means_the_real_set_unless_the_config_says_otherwise(
    project, section, flags, source
):
    project.configure(arxivmath=section)
    assert config_of("--model", "m", *flags).arxivmath.source == source


def test_the_starter_config_leaves_that_choice_open(project):
    (project.folder / "config/config.yaml").unlink()
    assert load_config().arxivmath.source == "sample"
    assert load_config([], resolve([], {"datasets": "arxivmath"})[0]).arxivmath.source == "hub"


def test_eval_spends_the_entrys_budget_and_leaves_a_studys_results_and_secrets_alone(
    project, endpoint
):
    private = "Zq7Lm2xP"
    url = f"{endpoint.root}/{private}/v1"
    project.use_sums(3)
    entry = BUDGETED | {"base_url": url, "extra_body": {"tenant": private}, "budget_usd": 1}
    project.configure(models=[entry | {"concurrency": 1}])
    project.snakemake()
    study = project.shown_files()
    assert any(name.startswith("paper/") for name in study)

    flags = ["--model", "m", "--api-url", url, "--params", "temperature=1", "--repeats", 9]
    output = project.matchbox("eval", *flags, status=3).output
    assert 3 < len(endpoint.calls) <= 1 / 0.15 and "budget" in output
    assert "results/_eval/report.html" in output
    assert {n: data for n, data in project.shown_files().items() if "_eval" not in n} == study
    holders = {path.relative_to(project.folder).parts[0] for path in project.files_holding(private)}
    assert holders == {"config", "data"}
