"""harness_output/ is what EvalScope 1.14.1 and Inspect 0.3.298 wrote about `SUMS`, asked twice of a
stand-in. Inspect's events and tracebacks are cut out. `pytest -m peers` runs them both anew."""

import argparse
import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from endpoint import completion, error
from made_up import TASKS
from matchbox.benchmarks.import_files import imports_of
from matchbox.cli import score as score_command
from matchbox.core.archives import ZipFile
from matchbox.core.errors import MatchboxError
from matchbox.core.files import read_json, write_json, write_jsonl
from matchbox.core.task import Description, Item
from matchbox.scoring.imports.matching import PromptIndex
from matchbox.scoring.provenance import ModelInfo, Setup
from matchbox.scoring.scorer import Scorer

OUTPUT = Path(__file__).with_name("harness_output")
(INSPECT_LOG,) = OUTPUT.glob("*.json")
SUMS = [
    {"id": f"q{n}", "problem": f"Problem: what is {n} + {n}?", "answer": str(2 * n), "source": None}
    for n in (1, 2, 3)
]
TWICE = ["correct"] * 2 + ["truncated"] * 2 + ["unanswered"] * 2


def imported(path, problems=SUMS):
    task = TASKS["arxivmath"]
    items = [Item(p["id"], {"source": None, **p, "subset": "s"}, {"subset": "s"}) for p in problems]
    scorer = Scorer(task, items, Setup.of(task, items, Description("")))
    (row,) = imports_of("import_results", [path], task.name)
    return scorer.of_import(ModelInfo(row.name, "imported"), row)


def outcomes(path, problems=SUMS):
    return [record.outcome for record in imported(path, problems).records]


def table(tmp_path, *records):
    write_jsonl(path := tmp_path / "p.jsonl", records)
    return path


@pytest.mark.parametrize("name", ["gone.json", "gone.csv", "predictions/m/gone.jsonl"])
def test_a_broken_link_among_the_answers_is_refused(tmp_path, name):
    table(tmp_path, {"id": "q1", "response": "2"})
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).symlink_to("elsewhere")
    with pytest.raises(MatchboxError, match=f"{name}: it is a link to elsewhere"):
        imports_of("import_results", [tmp_path], "arxivmath")


def check_harness(path):
    first = imported(path).records[0]
    assert (first.response_raw, first.reasoning) == (r"It is \boxed{2}", "think")
    assert outcomes(path) == TWICE and imported(path).model_info.name == "m"
    # Under other ids, it is the prompts that tell the items apart.
    assert outcomes(path, [p | {"id": str(3 - n)} for n, p in enumerate(SUMS)]) == TWICE


@pytest.mark.parametrize("place", [INSPECT_LOG, OUTPUT / "evalscope"])
def test_a_harnesss_output_imports_with_the_same_replies(place):
    check_harness(place)


def test_inspects_archive_is_read_and_a_broken_one_is_named(tmp_path):
    log, path = read_json(INSPECT_LOG), tmp_path / INSPECT_LOG.with_suffix(".eval").name
    with ZipFile(path, "w", compression=93) as archive:  # Zstandard
        for number, sample in enumerate(log.pop("samples")):
            archive.writestr(f"samples/{number}.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(log))
    check_harness(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(MatchboxError, match="not a readable archive"):
        imported(path)


@pytest.mark.parametrize("numbers", [(0, 1), (1, 2), (42, 43)])
def test_repeats_count_however_they_are_numbered(tmp_path, numbers):
    right = (
        {"id": p["id"], "repeat": n, "response": rf"\boxed{{{p['answer']}}}"}
        for p in SUMS
        for n in numbers
    )
    assert outcomes(table(tmp_path, *right)) == ["correct"] * 6


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"response": "HTTP 500", "error": "HTTP 500"}, "unanswered"),
        ({"response": r"Error: bad \boxed{3}", "error": r"bad \boxed{3}"}, "unanswered"),
        ({"response": "[request failed]", "error": "timeout"}, "unanswered"),
        ({"response": "So far", "finish_reason": "aborted"}, "unanswered"),
        ({"response": r"\boxed{2}", "error": "an earlier attempt timed out"}, "correct"),
        ({"response": "No idea", "error": "nan"}, "no_answer"),
        ({"response": "So far", "finish_reason": "length"}, "truncated"),
        ({"response": r"Perhaps \boxed{3}, but", "stop_reason": "max_tokens"}, "truncated"),
        ({"response": r"Perhaps \boxed{3}", "error": "the stream broke"}, "unanswered"),
        ({"completion": [{"role": "assistant", "content": r"\boxed{2}"}]}, "correct"),
    ],
)
def test_a_failed_call_in_a_file_is_not_the_models_miss(tmp_path, fields, outcome):
    assert outcomes(table(tmp_path, {"id": "q1", **fields}))[0] == outcome


def test_a_huge_repeat_number_is_refused(tmp_path):
    with pytest.raises(MatchboxError, match=r"line 1: .*limit of 1000"):
        imported(table(tmp_path, {"id": "q1", "response": "x", "repeat": 10**9}))


@given(st.sets(st.integers(0, 200), min_size=2), st.data())
def test_a_prompt_finds_its_own_problem_after_any_example(numbers, data):
    texts = [f"Add 1 and {n}" for n in sorted(numbers)]
    index = PromptIndex([Item(text, {"problem": text}, {}) for text in texts])
    example, asked = (data.draw(st.sampled_from(texts)) for _ in range(2))
    assert [item.id for item in index.find(f"Q: {example}\nA: 7\nQ:  {asked}\nBox it.")] == [asked]


def test_an_error_text_loses_its_account_ids(tmp_path):
    path = table(tmp_path, {"id": "q1", "error": "Rate limit in organization org-Zq7Lm2xP"})
    assert "Zq7Lm2xP" not in json.dumps(imported(path).records[0].to_json())


# Multiple choice. The right choice stands first in the source, as in GPQA.

QUIZ = [
    {
        "id": f"q{n}",
        "problem": f"Which number is {n} times 7?",
        "choices": [str(7 * n + k) for k in range(4)],
        "answer": "A",
    }
    for n in range(1, 13)
]
LOG = "2026-12-31T03-17-51-00-00_quiz_{}.json"
SAMPLES = "samples_{}_2026-12-31T03-18-10.002900.jsonl"


def asked(problem, choices, form="{}) {}"):
    lines = [form.format(*pair) for pair in zip("ABCDEFGHIJ", choices, strict=False)]
    return f"Answer the question.\n\n{problem['problem']}\n\n" + "\n".join(lines)


def right_letter(problem, shown):
    return "ABCDEFGHIJ"[shown.index(problem["choices"]["ABCD".index(problem["answer"])])]


def shuffled(problem, seed=0):
    choices = problem["choices"]
    return random.Random(f"{problem['id']}/{seed}").sample(choices, len(choices))


def model_output(content, **fields):
    message = {"id": "reply", "role": "assistant", "content": content}
    return {"choices": [{"message": message, "stop_reason": "stop"}], **fields}


def inspect_sample(problem, shown, id=None, **fields):
    letter = right_letter(problem, shown)
    return {
        "id": id or problem["id"],
        "epoch": 1,
        "input": problem["problem"],
        "choices": shown,
        "target": letter,
        "messages": [{"role": "user", "content": asked(problem, shown)}],
        "output": model_output(f"ANSWER: {letter}"),
        "scores": {"choice": {"value": "C"}},
    } | fields


def inspect_log(folder, samples, name="a", task_id="t", model="openai/m", steps=()):
    run = {"task_id": task_id, "model": model}
    log = {"version": 2, "eval": run, "plan": {"steps": list(steps)}, "samples": list(samples)}
    write_json(path := folder / LOG.format(name), log)
    return path


def lm_eval_line(number, prompt, replies, **fields):
    return {
        "doc_id": number,
        "doc": {},
        "target": "",
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"temperature": 0.0}}},
        "resps": [replies],
        "filter": "none",
        "metrics": ["exact_match"],
    } | fields


def lm_eval_folder(tmp_path, **tasks):
    (folder := tmp_path / "out" / "org__m").mkdir(parents=True)
    write_json(folder / "results_2026-12-31T03-18-10.002900.json", {"results": {}})
    for task, lines in tasks.items():
        write_jsonl(folder / SAMPLES.format(task), lines)
    return folder.parent


@pytest.mark.parametrize("ids", ["ours", "counted"])
def test_choices_that_inspects_data_set_shuffled(tmp_path, ids):
    samples = [
        inspect_sample(p, shuffled(p), id=n if ids == "counted" else None)
        for n, p in enumerate(QUIZ, 1)
    ]
    row = imported(inspect_log(tmp_path, samples), QUIZ)
    assert [record.outcome for record in row.records] == ["correct"] * 12
    assert [record.item.fields["choices"] for record in row.records] == list(map(shuffled, QUIZ))
    assert row.notes == ["our verdicts differ from the file's own (choice) on 0 of 12"]


@pytest.mark.parametrize("events", ["pooled", "inline", "none"])
def test_choices_that_inspects_solver_shuffled(tmp_path, events):
    def sample(problem):
        turns = [{"role": "user", "content": "attachment://1"}]
        said = f"I multiply.\nANSWER: {right_letter(problem, shuffled(problem))}"
        call = {"event": "model", "output": model_output(said)}
        kept = {
            "pooled": {
                "events": [call | {"input_refs": [[0, 1]]}],
                "events_data": {"messages": turns},
            },
            "inline": {"events": [call | {"input": turns}]},
            "none": {},
        }[events]
        attachments = {"1": asked(problem, shuffled(problem))}
        return inspect_sample(problem, problem["choices"], attachments=attachments, **kept)

    log = inspect_log(tmp_path, map(sample, QUIZ), steps=[{"params": {"shuffle": True}}])
    records = imported(log, QUIZ).records
    assert all(record.correct for record in records)
    assert all(("I multiply" in record.response_raw) == (events != "none") for record in records)


@given(
    seed=st.integers(0, 1000),
    form=st.sampled_from(["{}) {}", "({}) {}", "{}. {}", "{}: {}", "- {}. {}"]),
    joint=st.sampled_from(["\n", " "]),
)
def test_a_reply_finds_its_item_among_twins_and_examples(tmp_path_factory, seed, form, joint):
    problems = [
        {
            "problem": "Which is a question?",
            "choices": ["Yes", "What is love?", "No"],
            "answer": "B",
        },
        {"problem": "What is love?", "choices": ["A feeling", "A fruit", "A town"], "answer": "A"},
        {"problem": "Which is even?", "choices": ["1", "2", "2.5"], "answer": "B"},
        {"problem": "Which is even?", "choices": ["1", "3", "4"], "answer": "C"},
        {"problem": "Which is even? <image 1>", "choices": ["1", "3", "4", "5"], "answer": "C"},
    ]
    problems = [p | {"id": f"p{n}"} for n, p in enumerate(problems)]
    example, lines = random.Random(seed).choice(problems), []
    for n, problem in enumerate(reversed(problems)):
        shown = shuffled(problem, seed)
        own = asked(problem, shown, form.removeprefix("- " * (joint == " ")))
        prompt = asked(example, example["choices"]).replace("\n", joint) + "\nAnswer: A\n\n"
        prompt += own.replace("\n", joint) + "\nAnswer:"
        lines.append(
            lm_eval_line(n, prompt, [f"{right_letter(problem, shown)}\n\nAbout {problem['id']}"])
        )
    records = imported(lm_eval_folder(tmp_path_factory.mktemp("lm"), quiz=lines), problems).records
    assert [(r.correct, r.response_raw[-2:]) for r in records] == [
        (True, p["id"]) for p in problems
    ]


def test_items_that_differ_only_in_their_pictures_are_told_apart_by_their_golds(tmp_path):
    ages = [{"id": str(n), "problem": "How old?", "answer": g} for n, g in enumerate("4664")]
    samples = [
        {"id": n, "epoch": 1, "input": "How old?", "target": p["answer"]}
        | {"output": model_output(rf"\boxed{{{p['answer']}}}")}
        for n, p in enumerate(ages, 1)
    ]
    assert outcomes(inspect_log(tmp_path, samples), ages) == ["correct"] * 4
    assert outcomes(inspect_log(tmp_path, samples), ages[1:2]) == ["correct"]


def test_a_reply_that_fits_items_with_different_golds_is_left_out(tmp_path):
    ages = [{"id": id, "problem": "How old?", "answer": id} for id in "46"]
    lines = [lm_eval_line(0, "How old?", ["4"]), lm_eval_line(1, SUMS[0]["problem"], ["2"])]
    row = imported(lm_eval_folder(tmp_path, t=lines), [*ages, SUMS[0]])
    assert [record.outcome for record in row.records] == ["unanswered", "unanswered", "correct"]
    assert "1 whose prompt fits several items" in row.notes[1]


def test_an_answer_to_other_choices_is_left_out_and_tidied_choices_are_known(tmp_path):
    problems = [
        QUIZ[0],
        QUIZ[1] | {"choices": ["the [first] long choice", "a second choice", "another one"]},
    ]
    tidied = ["another one", "the long choice", "a second choice"]
    samples = [
        inspect_sample(QUIZ[0], ["8", "7", "9", "11"]),
        inspect_sample(problems[1] | {"choices": tidied, "answer": "B"}, tidied),
    ]
    row = imported(inspect_log(tmp_path, samples), problems)
    assert [record.outcome for record in row.records] == ["unanswered", "correct"]
    assert "1 with other choices than the item's, left out: q1" in row.notes


@pytest.mark.parametrize("cell", [list, str, json.dumps])
def test_a_table_is_read_against_its_own_choices_and_its_verdicts_are_compared(tmp_path, cell):
    rows = [
        {"id": p["id"], "options": cell(shuffled(p)), "response": right_letter(p, shuffled(p))}
        | {"is_correct": p["id"] != "q3"}
        for p in QUIZ
    ]
    row = imported(table(tmp_path, *rows), QUIZ)
    assert all(record.correct for record in row.records)
    assert row.notes == ["our verdicts differ from the file's own (is_correct) on 1 of 12: q3"]


def test_an_eval_sets_folder_gives_a_row_for_each_model(tmp_path):
    samples = [inspect_sample(problem, problem["choices"]) for problem in QUIZ]
    failed = samples[0] | {"output": {}, "error": {"message": "timeout"}}
    inspect_log(tmp_path, [failed, samples[1]], "a")
    inspect_log(tmp_path, samples[:6], "b")  # its retry
    inspect_log(tmp_path, samples[6:], "c", task_id="second half")
    for name in ("logs.json", "eval-set.json", "listing.json"):
        write_json(tmp_path / name, {LOG: {"eval": {}}})
    row = imported(tmp_path, QUIZ)
    assert all(record.correct for record in row.records) and len(row.notes) == 1
    inspect_log(tmp_path, samples, "d", model="openai/n")
    assert [row.name for row in imports_of("", [tmp_path], "quiz")] == ["m", "n"]


def test_two_runs_of_one_model_are_not_mixed(tmp_path):
    for name in "ab":
        inspect_log(tmp_path, [inspect_sample(p, p["choices"]) for p in QUIZ], name, task_id=name)
    with pytest.raises(MatchboxError, match="two runs of one model"):
        imported(tmp_path, QUIZ)


@pytest.mark.parametrize("uncached", [40, 100])
def test_cached_input_counts_and_a_signature_is_no_reasoning(tmp_path, uncached):
    content = [
        {"type": "reasoning", "reasoning": "gAAAAB", "summary": "I thought", "redacted": True},
        {"type": "reasoning", "reasoning": "gAAAAC", "redacted": True},
        {"type": "text", "text": "ANSWER: A"},
    ]
    usage = {"input_tokens": uncached, "output_tokens": 9, "total_tokens": 109}
    usage |= {"input_tokens_cache_read": 50, "input_tokens_cache_write": 10}
    sample = inspect_sample(QUIZ[0], QUIZ[0]["choices"], output=model_output(content, usage=usage))
    record = imported(inspect_log(tmp_path, [sample]), QUIZ).records[0]
    assert (record.usage.input_tokens, record.usage.cached_tokens) == (100, 50)
    assert record.reasoning == "I thought"


@pytest.mark.parametrize(("limit", "outcome"), [("token", "truncated"), ("time", "unanswered")])
def test_a_sample_that_inspect_ended_early_is_not_wrong(tmp_path, limit, outcome):
    ended = {"output": model_output("Perhaps option B."), "limit": {"type": limit}}
    log = inspect_log(tmp_path, [inspect_sample(QUIZ[0], QUIZ[0]["choices"], **ended)])
    assert outcomes(log, QUIZ)[0] == outcome


def test_lm_evals_filters_share_a_reply_that_needs_no_box(tmp_path):
    replies = ["1 + 1 = 2\n#### 2", "So she has 4 apples.", "The answer is 7."]
    lines = [
        lm_eval_line(
            n, f"Question: {p['problem']}\nAnswer:", [reply], filter=name, exact_match=score
        )
        for name, scores in {"strict": (1.0, 0.0, 0.0), "flexible": (1.0, 1.0, 0.0)}.items()
        for n, (p, reply, score) in enumerate(zip(SUMS, replies, scores, strict=True))
    ]
    row = imported(lm_eval_folder(tmp_path, sums=lines))
    assert [record.outcome for record in row.records] == ["correct", "correct", "wrong"]
    assert (row.model_info.name, row.model_info.params) == ("m", {"temperature": 0})
    assert [note.partition("own ")[2] for note in row.notes] == [
        "(exact_match, strict) on 1 of 3: q2",
        "(exact_match, flexible) on 0 of 3",
    ]


def test_a_prompt_that_asked_for_a_box_needs_one(tmp_path):
    line = lm_eval_line(0, SUMS[0]["problem"] + r" Use \boxed{}.", ["#### 2", r"\boxed{2}"])
    assert outcomes(lm_eval_folder(tmp_path, sums=[line]))[:2] == ["no_answer", "correct"]


def test_lm_evals_likelihoods_in_several_files_make_one_row(tmp_path):
    def line(problem):
        prompt, right = asked(problem, shuffled(problem)), right_letter(problem, shuffled(problem))
        arguments = {f"gen_args_{x}": {"arg_0": prompt, "arg_1": f" {x}"} for x in "ABCD"}
        results = [[["-0.5" if x == right else "-10.5", "False"]] for x in "ABCD"]
        return lm_eval_line(problem["id"], "", [], arguments=arguments, resps=results)

    folder = lm_eval_folder(tmp_path, one=map(line, QUIZ[:5]), two=map(line, QUIZ[5:]))
    assert outcomes(folder, QUIZ) == ["correct"] * 12


def test_a_real_file_of_lm_evals_has_its_own_score(shared):
    (path,) = (shared / "public-sets").glob("samples_gsm8k_*.jsonl")
    documents = [json.loads(line)["doc"] for line in path.read_text().splitlines()]
    problems = [
        {"id": f"test/{n}", "problem": d["question"], "answer": d["answer"].split("#### ")[1]}
        for n, d in enumerate(documents)
    ]
    assert [note.rpartition(") ")[2] for note in imported(path, problems).notes] == ["on 0 of 3"]


# People

SOLVED, MISSED = r"\boxed{Move(B2, A2)}", "I give up."


def sheet(path, person, answers, minute=0, task="mathsticks/visual"):
    common = {"problem": "5-9=4", "person": person, "task": task, "seconds": 4.5}
    common["answered_at"] = f"2026-12-31T03:{minute:02}:00.000Z"
    write_json(path, [{"id": id, "response_raw": said, **common} for id, said in answers.items()])


def run_score(*arguments):
    score_command.add_arguments(parser := argparse.ArgumentParser())
    assert score_command.main(parser.parse_args(list(map(str, arguments)))) == 0


def test_sheets_pool_into_one_row_of_people(tmp_path, capsys):
    (folder := tmp_path / "sheets").mkdir()
    sheet(folder / "sheet-ann (1).json", "ann-3fa9c1", {"a": SOLVED, "b": SOLVED}, minute=9)
    sheet(folder / "sheet-ann.json", "ann-3fa9c1", {"a": MISSED})
    sheet(other := tmp_path / "sheet-bob.json", "bob-77aa01", {"b": MISSED, "c": SOLVED})
    write_jsonl(label := tmp_path / "set.jsonl", ({"id": id, "problem": "5-9=4"} for id in "abcde"))
    for more, size in ([], 3), (["--label", str(label)], 5):
        output = tmp_path / "score.json"
        run_score("--pred", folder, other, "--output", output, *more)
        score = read_json(output)
        assert (score["model"], score["kind"], score["provenance"]["people"]) == (
            "people",
            "people",
            2,
        )
        assert (score["correct"], score["total"], score["unanswered"]) == (3, 4, 0)
        assert (score["items"], score["set_size"]) == (3, size)
        assert not re.search("ann|bob", output.read_text().replace("unanswered", ""))
    assert "people: 2" in capsys.readouterr().out


def test_sheets_of_two_tasks_are_two_rows(tmp_path):
    sheet(tmp_path / "a.json", "ann", {"a": SOLVED})
    sheet(tmp_path / "b.json", "ann", {"a": SOLVED}, task="mathsticks/visual-dark")
    assert [(row.name, row.task) for row in imports_of("", [tmp_path], "mathsticks/text")] == [
        ("people-visual", "mathsticks/visual"),
        ("people-visual-dark", "mathsticks/visual-dark"),
    ]


# The real tools

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset

@task
def sums():
    return Task(dataset=json_dataset("data/sums.jsonl", FieldSpec(input="question", id="id")))
"""


def run_peer(project, closed_port, *command):
    assert shutil.which(command[0]), f"put {command[0]} on PATH"
    # Whatever else it tries to reach goes to a closed port of ours.
    env = os.environ | dict.fromkeys(("http_proxy", "https_proxy"), closed_port)
    env |= {"HOME": str(project.folder), "LOCAL_API_KEY": "none", "HF_HUB_OFFLINE": "1"}
    project.start(*command, env=env | {"no_proxy": "127.0.0.1"}).communicate(timeout=600)


@pytest.mark.peers
@pytest.mark.parametrize("folder", ["logs", "outputs"], ids=["inspect", "evalscope"])
def test_what_the_real_tools_write_imports(project, endpoint, closed_port, folder):
    def answer(call):
        if "3 + 3" in call.prompt:
            return error(400, "no")
        cut = "2 + 2" in call.prompt
        said = (None, "length") if cut else (r"It is \boxed{2}", "stop")
        response = completion(*said, role="assistant", reasoning_content="think")
        response.body |= {"id": "1", "created": 1, "object": "chat.completion"}
        return response

    endpoint.answer = answer
    write_jsonl(project.folder / "data/sums.jsonl", (p | {"question": p["problem"]} for p in SUMS))
    project.write("task.py", INSPECT_TASK)
    dataset = json.dumps({"general_qa": {"local_path": "data", "subset_list": ["sums"]}})
    commands = {
        "logs": f"inspect eval task.py --model openai-api/local/m --model-base-url {endpoint.url} "
        "--epochs 2 --no-fail-on-error --max-retries 0 --display none".split(),
        "outputs": [
            *f"evalscope eval --model m --api-url {endpoint.url} --api-key none --eval-type "
            "openai_api --datasets general_qa --repeats 2 --ignore-errors".split(),
            *("--generation-config", "retries=1", "--dataset-args", dataset),
        ],
    }
    run_peer(project, closed_port, *commands[folder])
    check_harness(project.folder / folder)


INSPECT_QUIZ = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice

@task
def quiz(by):
    fields = FieldSpec(input="problem", target="answer", id="none")
    seed = 3 if by == "dataset" else None
    dataset = json_dataset("quiz.jsonl", fields, shuffle_choices=seed)
    return Task(dataset=dataset, solver=multiple_choice(shuffle=by == "solver"), scorer=choice())
"""
LM_EVAL_QUIZ = r"""
task: quiz
dataset_path: json
dataset_kwargs: {data_files: {test: quiz.jsonl}}
test_split: test
num_fewshot: 2
output_type: generate_until
doc_to_text: |-
  {{problem}}
  (A) {{choices[2]}}
  (B) {{choices[0]}}
  (C) {{choices[1]}}
  (D) {{choices[3]}}
doc_to_target: "{{'B'}}"
metric_list: [{metric: exact_match}]
filter_list:
  - {name: one, filter: [{function: regex, regex_pattern: "ANSWER: (.)"}, {function: take_first}]}
  - {name: two, filter: [{function: regex, regex_pattern: ": ([A-D])"}, {function: take_first}]}
"""


@pytest.mark.peers
@pytest.mark.parametrize("tool", ["inspect-dataset", "inspect-solver", "lm-eval"])
def test_real_logs_with_shuffled_choices_have_their_own_scores(
    project, endpoint, closed_port, tool
):
    def answer(call):
        """Right, except on every fourth problem."""
        prompt = call.body["messages"][-1]["content"]
        n = int(re.findall(r"(\d+) times", prompt)[-1])
        letter = re.findall(rf"([A-D])\) {7 * n + (n % 4 == 0)}\b", prompt)[-1]
        response = completion(f"I multiply.\nANSWER: {letter}", role="assistant")
        response.body |= {"id": "1", "created": 1, "object": "chat.completion"}
        return response

    endpoint.answer = answer
    write_jsonl(project.folder / "quiz.jsonl", QUIZ)
    project.write("task.py", INSPECT_QUIZ)
    project.write("tasks/quiz.yaml", LM_EVAL_QUIZ)
    command = (
        f"lm-eval --model local-chat-completions --tasks quiz --include_path tasks --log_samples "
        f"--model_args model=org/m,base_url={endpoint.url}/chat/completions --output_path logs "
        "--apply_chat_template"
        if tool == "lm-eval"
        else f"inspect eval-set task.py -T by={tool.partition('-')[2]} --model openai-api/local/m "
        f"--model-base-url {endpoint.url} --log-dir logs --display none"
    )
    run_peer(project, closed_port, *command.split())
    row = imported(project.folder / "logs", QUIZ)
    assert [record.correct for record in row.records] == [True, True, True, False] * 3
    assert all(record.response_raw.startswith("I multiply") for record in row.records)
    assert row.notes and all(note.endswith("on 0 of 12") for note in row.notes)


def test_our_own_records_score_the_same_again(project):
    common = {"subset": "s", "slices": {"subset": "s"}, "outcome": "correct"}
    records = [
        {"id": "a", "problem": "Which? <image 1>", "images": ["1.png"], "context": "A long hint"}
        | {
            "choices": shown,
            "choice_order": order,
            "answer": gold,
            "response_raw": gold,
            "repeat": n,
        }
        for n, (shown, order, gold) in enumerate([(["B", "A"], "AB", "A"), (["A", "B"], "BA", "B")])
    ] + [
        {"id": "b", "problem": "", "answer": "1.2", "alternatives": ["7"], "precision": 1}
        | {"response_raw": rf"\boxed{{{said}}}", "repeat": n}
        for n, said in enumerate(["1.24", "7"])
    ]
    write_json(project.folder / "mine.json", [record | common for record in records])
    project.matchbox("score", "--pred", "mine.json", "--output", "score.json")
    score = read_json(project.folder / "score.json")
    assert (score["correct"], score["total"]) == (4, 4)
