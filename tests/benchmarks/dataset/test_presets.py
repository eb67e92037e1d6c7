"""The presets, on the publishers' samples, on files in their layouts, and through a hub."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest

from endpoint import Response, completion
from in_process import Study
from matchbox.benchmarks.dataset import planning, presets
from matchbox.core.errors import MatchboxError
from matchbox.core.request import read_requests
from matchbox.pipeline.configuration import load_config
from own_sets import in_empty_folder, jsonl, load, load_set, picture, save  # noqa: F401
from project import CHECKOUT, api_model

ROWS = range(40)
COMMIT = "c" * 40
RED, BLUE = ({"bytes": picture(colour), "path": None} for colour in ("red", "blue"))
NO_PICTURES = {f"image_{n}": None for n in range(1, 8)}


def parquet(records):
    return pd.DataFrame(list(records)).to_parquet()


def shard(split):
    return f"{split}-00000-of-00001.parquet"


def options(n):
    """The right one is always the number that the problem holds."""
    return [str(n + k - n % 4) for k in range(4)]


def sums(**names):
    cells = ({"id": n, "problem": f"Say {n}.", "answer": n} for n in ROWS)
    return [{names.get(key, key): cell for key, cell in row.items()} for row in cells]


def mmmu(n, prefix):
    is_open = prefix == "validation" and n % 10 == 0
    return NO_PICTURES | {
        "id": f"{prefix}_{n}",
        "question": f"<image 2> Say {n}. <image 1>",
        "options": str([] if is_open else options(n)),
        "explanation": "",
        "img_type": "['Diagrams']",
        "answer": str([str(n), f"{n}.0"]) if is_open else "ABCD"[n % 4],
        "image_1": RED,
        "image_2": BLUE,
    }


def gsm8k(text):
    return parquet({"question": f"{text} {n}.", "answer": f"<<1+1=2>>\n#### {n}"} for n in ROWS)


def layout(name):
    """Files of our own, in the layout that the set has on the hub. Each asks to say a number."""
    seen = {"image": "images/1.jpg", "decoded_image": RED}
    match name:
        case "gsm8k":
            files = {"main/": "Say", "socratic/": "Not"}
            return {f"main/{shard('train')}": gsm8k("Not")} | {
                f"{config}{shard('test')}": gsm8k(text) for config, text in files.items()
            }
        case "math-500":
            more = {"solution": "So.", "subject": "Algebra", "level": 2}
            return {"test.jsonl": jsonl(row | more for row in sums(id="unique_id"))}
        case "aime-2024":
            rows = sums(id="ID", problem="Problem", answer="Answer")
            return {"aime_2024_problems.parquet": parquet(rows)}
        case "aime-2025" | "aime-2026":
            return {"test.jsonl" if name == "aime-2025" else "aime2026.jsonl": jsonl(sums())}
        case "gpqa-diamond":
            table = pd.DataFrame(
                {"Question": f"Say {n}.", "Correct Answer": f"{n}\n", "Record ID": f"rec{n}"}
                | {f"Incorrect Answer {k}": f" {n + k}" for k in (1, 2, 3)}
                | {"Pre-Revision Correct Answer": "x", "Explanation": "(A) no (B) no"}
                | {"High-level domain": "Physics", "Subdomain": "Optics"}
                for n in ROWS
            )
            return {"gpqa_diamond.csv": table.to_csv(), "gpqa_main.csv": table[:9].to_csv()}
        case "mmlu-pro":
            rows = [
                {"question_id": n, "question": f"Say {n}.", "options": options(n)}
                | {"answer": "ABCD"[n % 4], "answer_index": n % 4, "category": "math"}
                for n in ROWS
            ]
            other = parquet(row | {"question": "Not."} for row in rows)
            return {f"data/{shard('test')}": parquet(rows), f"data/{shard('validation')}": other}
        case "mmmu":
            return {
                f"{subject}/{shard(split)}": parquet(mmmu(n, split) for n in ROWS[half::2])
                for half, subject in enumerate(["Art", "Math"])
                for split in ("dev", "validation", "test")
            }
        case "mmmu-pro":
            configs = ["standard (10 options)", "standard (4 options)", "vision"]
            return {
                f"{config}/{shard('test')}": parquet(
                    mmmu(n, config) | {"subject": "Art"} for n in ROWS
                )
                for config in configs
            }
        case "mathvista":
            rows = [
                {"pid": str(n), "question": f"Say {n}.", "answer": str(n), "query": "Hint: a b"}
                | {"choices": options(n) if n % 10 else None, "unit": None if n else "g"}
                | {"precision": None if n else 1.0, "metadata": {"task": "sums", "context": "a b"}}
                | seen
                for n in ROWS
            ]
            other = parquet(row | {"answer": ""} for row in rows)
            return {f"data/{shard('testmini')}": parquet(rows), f"data/{shard('test')}": other}
        case "mathvision":
            rows = [
                {"id": str(n), "question": f"Say {n}.\n<image1>\n<image2>", "options": options(n)}
                | {"answer": "ABCD"[n % 4], "subject": "logic", "level": 1}
                | seen
                for n in ROWS
            ]
            return {
                f"data/{shard('test')}": parquet(rows),
                f"data/{shard('testmini')}": parquet(rows[:4]),
            }
    return {f"data/{shard('train')}": parquet(sums(id="problem_idx"))}


@pytest.fixture
def hub(endpoint, tmp_path, monkeypatch):
    """Serves `hub.files` as the Hugging Face hub would, and notes which were downloaded."""
    from huggingface_hub import constants  # only now, since it reads HF_ENDPOINT on import

    monkeypatch.setattr(constants, "ENDPOINT", endpoint.root)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(
        constants,
        "HUGGINGFACE_CO_URL_TEMPLATE",
        endpoint.root + "/{repo_id}/resolve/{revision}/{filename}",
    )
    endpoint.files, endpoint.downloaded, endpoint.refusal = {}, set(), None

    def serve(path):
        found = re.match(r"(?:/api)?/datasets/([^/]+/[^/?]+)/(\w+)/(\w+)/?([^?]*)", path)
        if not found:
            return Response(status=404)
        name, action, revision, file = found.groups()
        files = endpoint.files.get(name, endpoint.files)
        commit = COMMIT if revision == "main" else revision
        if action == "tree":
            return Response(
                [{"type": "file", "path": f, "size": 1, "oid": "0" * 40} for f in files]
            )
        if action != "resolve":
            return Response({"id": name, "sha": commit})
        if endpoint.refusal:
            return endpoint.refusal
        endpoint.downloaded.add(file := unquote(file))
        data = files[file] if isinstance(files[file], bytes) else files[file].encode()
        return Response(data, headers={"X-Repo-Commit": commit, "ETag": f'"{abs(hash(data))}"'})

    endpoint.answer = serve
    return endpoint


def the_number(item):
    """A reply that knows nothing of the gold."""
    number = re.search(r"Say (\d+)", item.fields["problem"])[1]
    choices = item.fields.get("choices")
    return rf"\boxed{{{'ABCD'[choices.index(number)] if choices else number}}}"


@pytest.mark.parametrize("name", [name for name in presets.names() if name != "arxivmath"])
def test_a_preset_from_the_hub_and_from_a_download(name, hub):
    hub.files = layout(name)
    loaded = load(name)
    assert len(loaded.items) == len(ROWS) and loaded.accuracy(the_number, repeats=2) == 1
    chance = 0.25 if "choices" in loaded.items[1].fields else 0
    assert loaded.accuracy(lambda item: r"\boxed{A}", repeats=4) == pytest.approx(chance, abs=0.08)
    assert {"protocol", "licence", "citation"} <= loaded.description.facts.keys()
    assert len(hub.downloaded) == (2 if name == "mmmu" else 1)
    for file, content in hub.files.items():
        save(f"download/{file}", content)
    copy = load(name, datasets={name: {"source": "download"}})
    assert [r.messages for r in copy.requests] == [r.messages for r in loaded.requests]
    assert copy.task.title == loaded.task.title != name
    assert f"`{name}`" in (CHECKOUT / "docs/presets.md").read_text()


@pytest.mark.parametrize("name, split", [("gsm8k", "train"), ("mmlu-pro", "validation")])
def test_a_preset_takes_its_examples_from_the_publishers_split_on_the_hub(name, split, hub):
    hub.files = layout(name)
    plan = Study(benchmarks=[name], models=[{"name": "m", "shots": 2}]).write_requests().plan
    (path,) = plan.requests_of(plan.models["m"]).values()
    for _, request in read_requests(path):
        assert ["Not" in turn.text for turn in request.messages[::2]] == [True, True, False]
    assert {Path(file).name for file in hub.downloaded} == {shard("test"), shard(split)}


def test_a_hub_set_whose_other_splits_repeat_it_has_no_examples(hub):
    hub.files = layout("mmmu")
    with pytest.raises(MatchboxError, match="the dev split has 0 problems that the scored set"):
        Study(benchmarks=["mmmu"], models=[{"name": "m", "shots": 2}]).write_requests()


def test_arxivmath_from_the_hub_with_a_later_month(hub, capsys):
    whole = [row | {"competition": "arxiv/march"} for row in sums(id="problem_idx")]
    hub.files = {
        "MathArena/arxivmath": {f"data/{shard('train')}": parquet(whole)},
        "MathArena/arxivmath-0826": layout("arxivmath-0826"),
    }
    section = {"source": "hub", "extra_datasets": ["MathArena/arxivmath-0826"]}
    loaded = load("arxivmath", arxivmath=section)
    assert loaded.ids[::40] == ["arxiv/march/0", "arxivmath-0826/0"]
    assert "08/2026: MathArena runs this month with coding agents" in loaded.description.text
    assert f"write MathArena/arxivmath-0826@{COMMIT}" in capsys.readouterr().err


def test_a_pinned_set_in_the_cache_needs_no_hub(hub):
    hub.files = layout("gsm8k")
    before = load("gsm8k").requests
    hub.answer = lambda path: Response(status=404)
    assert load("gsm8k").requests == before


def test_an_own_set_from_the_hub_takes_only_its_test_split(hub):
    hub.files = {"sums_test.jsonl": jsonl(sums()), "sums_train.jsonl": "never read"}
    assert len(load_set("hf:me/sums@main").items) == 40 and hub.downloaded == {"sums_test.jsonl"}


def test_a_gated_set_gets_one_line(hub):
    hub.files = layout("gpqa-diamond")
    hub.refusal = Response(status=401, headers={"X-Error-Code": "GatedRepo"})
    with pytest.raises(
        MatchboxError, match=r"^[^\n]*it is gated; accept its terms[^\n]*HF_TOKEN[^\n]*$"
    ):
        load("gpqa-diamond")


def test_an_unreachable_hub_gets_one_line(hub, monkeypatch, closed_port):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", closed_port)
    with pytest.raises(
        MatchboxError, match=r"^[^\n]*cannot be reached[^\n]*datasets.mathvision.source.*$"
    ):
        load("mathvision")


def test_a_damaged_row_of_a_published_set_is_left_out_named_and_counted(capsys):
    rows = [mmmu(n, "test") for n in range(10)]
    rows[2]["answer"], rows[5]["image_2"], rows[7]["image_1"] = (
        "K",
        None,
        {"bytes": b"no", "path": None},
    )
    rows[8]["options"] = f"[{rows[8]['options']}]"
    entry = {"source": str(save("copy.parquet", parquet(rows)))}
    about = load("mmmu-pro", datasets={"mmmu-pro": entry}).description
    assert about.set_size == 10 and "7 of 10 problems" in about.text and "1,730" in about.text
    assert [line.partition(":")[0] for line in about.facts["left_out"]] == [
        "test_2",
        "test_5",
        "test_7",
    ]
    assert "test_2 is left out" in capsys.readouterr().err
    with pytest.raises(MatchboxError, match="should be a whole number"):
        load("mmmu-pro", datasets={"mmmu-pro": entry | {"gold": "from_0"}})


def test_a_presets_train_split_alone_is_not_its_set():
    save(f"copy/main/{shard('train')}", gsm8k("Not"))
    with pytest.raises(MatchboxError, match="has no test split"):
        load("gsm8k", datasets={"gsm8k": {"source": "copy"}})
    assert load("gsm8k", datasets={"gsm8k": {"source": "copy", "split": "train"}}).items


@pytest.mark.parametrize("name", [*presets.names()[:3], *presets.names()[-9:], "GSM8K"])
@pytest.mark.parametrize(
    ("row", "entry"),
    [
        ({"problem": "p", "answer": "1"}, {}),
        ({"question": "p", "answer": "1"}, {"grader": "exact"}),
        ({"problem": "p", "choices": ["x", "y"], "answer": "y"}, {"grader": "choice"}),
        ({"question": "p", "choices": ["x", "y"], "answer": "y"}, {"grader": "choice"}),
        (
            {"question": "p", "options": ["x", "y"], "answer": "y"},
            {"columns": {"choices": "options"}},
        ),
        ({"q": "p", "a": "1"}, {"columns": {"problem": "q", "answer": "a"}}),
    ],
    ids=range(6),
)
def test_an_own_set_with_a_presets_name_keeps_its_requests(name, row, entry):
    source = str(save("a.jsonl", jsonl([row])))
    (request,) = load(name, datasets={name: entry | {"source": source}}).requests
    assert request.messages == load_set(source, **entry).requests[0].messages


def test_presets_run_only_when_named_and_may_be_used_under_another_name():
    infos = planning.available_benchmarks(load_config([], {"datasets": {"gsm8k": None}}))
    assert [info.name for info in infos if info.by_default] == ["arxivmath", "gsm8k"]
    save("gpqa_main.csv", layout("gpqa-diamond")["gpqa_main.csv"])
    loaded = load_set("gpqa_main.csv", preset="gpqa-diamond")
    assert len(loaded.items) == 9 and loaded.accuracy(the_number) == 1


def test_a_shuffled_preset_in_a_whole_run(project, endpoint):
    def answer(call):
        """A problem's first reply is right, and the others name the next number."""
        number = int(re.search(r"Say (\d+)", call.prompt)[1])
        meant = number + (number in asked)
        asked.add(number)
        letter = re.search(rf"^([A-D])\. {meant}$", call.prompt, re.MULTILINE)[1]
        return completion(rf"\boxed{{{letter}}}")

    asked, endpoint.answer = set(), answer
    project.write("gpqa.csv", layout("gpqa-diamond")["gpqa_diamond.csv"])
    entry = {"source": "gpqa.csv", "repeats": 3, "limit": 8}
    models = [api_model(endpoint, concurrency=1)]
    project.configure(benchmarks=["gpqa-diamond"], datasets={"gpqa-diamond": entry}, models=models)
    project.snakemake()
    score, records = project.score("m", "gpqa-diamond"), project.read("gpqa-diamond/m.json")
    # The two wrong replies name one choice, under whichever letters, and so win the vote.
    assert (score["correct"], score["total"], score["majority_vote"]) == (8, 24, 0)
    assert (
        score["provenance"]["licence"] == "CC BY 4.0" and "arXiv" in score["provenance"]["citation"]
    )
    sent = [re.findall(r"^[A-D]\. (\d+)$", call.prompt, re.MULTILINE) for call in endpoint.calls]
    assert sorted(sent) == sorted(record["choices"] for record in records)
    assert "8 of 40" in (project.results / "gpqa-diamond/leaderboard.md").read_text()


def real_rows(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_dict("records")
    if path.suffix == ".json":
        return list(json.loads(path.read_bytes()).values())
    return list(map(json.loads, path.read_bytes().splitlines()))


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("gsm8k", "gsm8k_test.jsonl"),
        ("math-500", "math500_test.jsonl"),
        ("mmlu-pro", "mmlu_pro_test.jsonl"),
        ("mmmu-pro", "mmmu_pro_standard10_test.parquet"),
        ("mathvista", "mathvista_testmini.json"),
        ("mathvision", "mathvision/test.jsonl"),
    ],
)
def test_the_publishers_samples(shared, name, file):
    source = shared / "public-sets" / file
    rows = real_rows(source)
    if name == "mathvista":  # the sample has no pictures
        source = shutil.copy(source, ".")
        with pytest.raises(MatchboxError, match="is missing"):
            load(name, datasets={name: {"source": source}})
        for row in rows:
            save(row["image"], picture())
    loaded = load(name, datasets={name: {"source": str(source)}})
    by_id = dict(zip(loaded.ids, rows, strict=True))

    def right(item):
        row = by_id[item.id]
        answer = row["answer"].rpartition("#### ")[2].strip("$")
        answer = "ABCDEFG"[row["choices"].index(answer)] if row.get("choices") else answer
        return rf"So the answer is $\boxed{{{answer}}}$."

    assert loaded.accuracy(right) == 1 and loaded.task.title != name
    assert loaded.accuracy(lambda item: r"\boxed{A}") <= 0.3
    assert not any(re.search("[\a\b\v\f]|\text", request.prompt) for request in loaded.requests)


def test_arxivmath_is_sent_as_matharena_sends_it():
    source = str(save("a.jsonl", r'{"problem": "$m \to \\infty$", "answer": 1}'))
    assert "$m \to \\infty$" in load("arxivmath", arxivmath={"source": source}).requests[0].prompt


def test_the_first_row_may_be_the_damaged_one_and_padding_is_dropped():
    rows = [{"question": "p", "options": ["x", "y", "N/A", "N/A"], "answer": "B"}] * 2
    save("copy/mmlu_validation.jsonl", jsonl([{"question": "p"}, *rows]))
    loaded = load("mmlu-pro", datasets={"mmlu-pro": {"source": "copy", "split": "validation"}})
    assert [item.fields["choices"] for item in loaded.items] == [["x", "y"]] * 2
    assert "2 of 3 problems from copy (validation split)" in loaded.description.text
