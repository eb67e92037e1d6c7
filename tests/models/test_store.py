import errno
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from endpoint import ANSWER, USAGE, Response, chunk, completion, error, in_turn, stream
from matchbox.config.price import Price
from matchbox.core.errors import MatchboxError
from matchbox.core.files import replacing
from matchbox.core.reply import Reply, Usage
from matchbox.core.request import Picture, Request
from matchbox.models.store import records, write
from matchbox.models.store.inventory import Inventory
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.ledger import Prices
from matchbox.models.store.read import Reader
from matchbox.models.store.records import FORMAT, RETIRED_PREFIX

ASKED = {"endpoint": "http://127.0.0.1:9/v1", "api": "chat", "model": "org/m", "params": {"n": 1}}
TOOL_CALL = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}
KEY = "sk-a-secret/0123456789"
LATER_REPLY = Reply("4", "", "unknown", "odd", Usage(10, 20, 5, 2, 3, reported_usd=0.02))


def write_lines(store, lines):
    writer = write.Writer(store)
    writer.create(folder := ModelFolder(store, ASKED))
    for line in lines:
        writer.add(folder, line)
    writer.close()
    return folder


def answer(key, text, id=None):
    return records.Answer(id=id or key, key=key, reply=Reply(text))


def index_of(folder):
    return Reader.of(folder).indexes[folder.name]


def tokens_billed(folder):
    bills = Reader.of(folder).ledger.bills[folder.name]
    return bills.input_tokens, bills.output_tokens


def answers_file(store):
    (path,) = store.glob("*/*.jsonl")
    return path


def test_it_keeps_all_that_came_with_the_answer(evaluate):
    evaluate()
    reply = next(evaluate().samples()).reply
    assert (reply.text, reply.finish_reason, reply.served_model) == (ANSWER, "stop", "served-1")
    assert reply.usage == Usage(100, 50) and reply.latency_s >= 0 and reply.time.endswith("+00:00")


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"name": "other", "model": "m"}, 0),
        ({"concurrency": 3, "stream": True, "extra_headers": {"X-Title": "t"}}, 0),
        ({"api_key_env": "NOT_SET"}, 0),
        ({"price": {"input": 1, "output": 1}}, 0),
        ({"questions": [Request.of("another id", "question 0")]}, 0),
        ({"repeats": 3}, 2),
        ({"model": "other"}, 1),
        ({"params": {"temperature": 0}}, 1),
        ({"extra_body": {"top_k": 1}}, 1),
        ({"questions": [Request.of("0", "another prompt")]}, 1),
    ],
)
def test_only_a_new_request_is_bought(endpoint, evaluate, change, calls):
    evaluate()
    endpoint.take_calls()
    assert not evaluate(**change).missing()
    assert len(endpoint.calls) == calls


def test_the_endpoint_and_the_pictures_bytes_are_part_of_the_key(endpoint, evaluate, tmp_path):
    for name, data, url in [
        ("a", b"one", endpoint.url),
        ("b", b"one", endpoint.url + "/"),
        ("b", b"two", endpoint.url),
        ("b", b"two", endpoint.url + "beta"),
    ]:
        (tmp_path / name).write_bytes(data)
        evaluate([Request.of("0", "prompt", (Picture.of(tmp_path / name),))], base_url=url)
    assert [call.image for call in endpoint.calls] == [b"one", b"two", b"two"]


def test_a_picture_edited_after_its_request_is_not_sent(endpoint, evaluate, tmp_path):
    (picture := tmp_path / "a.png").write_bytes(b"one")
    request = Request.of("0", "prompt", (Picture.of(picture),))
    picture.write_bytes(b"two")
    assert "changed" in next(evaluate([request]).samples()).error and not endpoint.calls


def test_jobs_at_the_same_time_buy_a_request_once(endpoint, evaluate):
    with ThreadPoolExecutor() as pool:
        jobs = list(pool.map(lambda n: evaluate(30 + n, name=f"n{n}", model="m"), range(4)))
    assert not any(job.missing() for job in jobs) and len(endpoint.calls) == 33


def test_a_repeated_question_is_bought_once(endpoint, evaluate):
    samples = evaluate([Request.of("a", "same"), Request.of("b", "same")]).samples()
    assert [sample.reply.text for sample in samples] == [ANSWER] * 2 and len(endpoint.calls) == 1


def test_a_torn_or_damaged_line_costs_that_answer_alone(endpoint, evaluate, store):
    evaluate(5)
    lines = answers_file(store).read_bytes().splitlines(keepends=True)
    answers_file(store).write_bytes(b"".join([lines[0], b"\0\0[1]\n", *lines[2:]])[:-20])
    endpoint.take_calls()
    assert not evaluate(5).missing() and len(endpoint.take_calls()) == 2
    assert not evaluate(5).missing() and not endpoint.calls


@settings(max_examples=30)
@given(texts=st.lists(st.text() | st.just("\ud800"), min_size=1, max_size=4), share=st.floats(0, 1))
def test_a_file_cut_anywhere_keeps_every_whole_answer(tmp_path_factory, texts, share):
    lines = [answer(str(number), text) for number, text in enumerate(texts)]
    folder = write_lines(tmp_path_factory.mktemp("store"), lines)
    path = answers_file(folder.path.parent)
    data = path.read_bytes()
    cut = int(len(data) * share)
    path.write_bytes(data[:cut])
    index = (reader := Reader.of(folder)).indexes[folder.name]
    assert [e.reply().text for (e,) in index.answers()] == texts[: data[: cut + 1].count(b"\n")]
    path.write_bytes(data)  # the writer was only slow
    reader.refresh(everything=True)
    assert [entry.reply().text for (entry,) in index.answers()] == texts


def test_a_full_disk_loses_no_reply_in_flight(endpoint, evaluate, monkeypatch):
    write_all, room = write._write_all, [2000]

    def disk(file, data):
        if (
            file.mode == "xb" and file.name.suffix == ".jsonl"
        ):  # a new file needs new blocks; the reserve has its own
            write_all(file, data[: room[0]])
            room[0] = max(room[0] - len(data), 0)
            if not room[0]:
                raise OSError(errno.ENOSPC, "No space left on device")
        else:
            write_all(file, data)

    with monkeypatch.context() as patch:
        patch.setattr(write, "_write_all", disk)
        (gap,) = evaluate(50, concurrency=8).unanswered()
    assert "No space left" in gap.cause and gap.count == 50 - len(endpoint.calls) > 0
    assert not evaluate(50).missing() and len(endpoint.calls) == 50


def test_a_store_that_cannot_be_written_buys_nothing(endpoint, evaluate, store):
    store.write_text("a file, not a folder")
    (gap,) = evaluate(3).unanswered()
    assert "store cannot be written" in gap.cause and not endpoint.calls


@pytest.mark.parametrize(
    "echo", [error(401, f"{'x' * 280} bad key {KEY}"), completion(f"Your key is {KEY}")]
)
def test_an_echoed_key_is_kept_nowhere(endpoint, evaluate, store, monkeypatch, echo):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.answer = in_turn(echo)
    kept = repr(list(evaluate(api_key_env="MY_KEY").samples()))
    kept += "".join(path.read_text() for path in store.glob("[!.]*/*"))
    assert endpoint.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY[:6] not in kept


def test_a_missing_key_makes_no_call_and_names_its_variable(endpoint, evaluate):
    (gap,) = evaluate(api_key_env="MY_KEY").unanswered()
    assert "MY_KEY" in gap.advice and not endpoint.calls


def test_a_store_of_the_first_release_opens_whole():
    folder = ModelFolder(Path(__file__).parent / "store-v1", ASKED)
    index = index_of(folder)
    replies = [
        index.find(folder.key(request, repeat)).reply()
        for request, repeat in [
            (Request.of("a", "What is 6 × 7?"), 0),
            (Request.of("a", "What is 6 × 7?"), 1),
            (Request.of("b", "Solve it.", (Picture("b.png", "ab" * 32),)), 0),
        ]
    ]
    time = "2026-12-01T10:00:00.000+00:00"
    assert replies[0] == Reply(
        r"\boxed{42}", "6 × 7", "complete", "stop", Usage(10, 20, 5, 2), 1.5, "m-1", time
    )
    assert [reply.ending for reply in replies] == ["complete", "refused", "complete"]
    assert replies[2].text == "asked again"
    assert tokens_billed(folder) == (50, 100)


def write_every_kind_of_record(store):
    """What tests/models/store-v2 was made with."""
    calls = [
        {"id": f"id-{n}", "key": f"key-{n}", "item": "a", "pictures": 1, "entry": "m"}
        for n in range(5)
    ]
    lines = [
        *(records.Hold(**call, usage=Usage(0, 1000), usd=1.0, job=2**40) for call in calls[:4]),
        records.Hold(**calls[4], job=2**40, batch="b1"),
        records.Answer(**calls[0], usd=0.02, reply=LATER_REPLY),
        records.Charge(**calls[1], usd=0.01, usage=Usage(10, 20, rate="flex"), empty=True),
        records.Released(id="id-2"),
        records.CutOff(id="id-3"),
        records.ToolResult(id="id-5", key="key-5", time="2027-01-01", result={"output": "4"}),
    ]
    write_lines(store, lines)


@pytest.mark.parametrize("fixture", ["store-v1-ledger", f"store-v{FORMAT}", None])
def test_a_store_with_a_ledger_opens_whole(store, fixture):
    write_every_kind_of_record(store)
    folder = ModelFolder(Path(__file__).parent / fixture if fixture else store, ASKED)
    reader = Reader.of(folder, Prices(fallback=Price(input=0, output=1000)))
    ledger, index = reader.ledger, reader.indexes[folder.name]
    assert index.find("key-0").reply() == LATER_REPLY
    ((payer, balance),) = ledger.balances.items()
    assert balance.billed_usd == pytest.approx(0.02 + 0.01)
    assert ledger.used_usd(payer) - balance.billed_usd == pytest.approx(1 + 0.02)
    assert [hold.key for hold in ledger.in_batch["b1"].values()] == ["key-4"]
    if fixture != "store-v1-ledger":
        assert index.find("key-5").result() == {"output": "4"}


def rewrite(store, change):
    lines = [json.loads(line) for line in answers_file(store).read_text().splitlines()]
    answers_file(store).write_text("".join(json.dumps(each) + "\n" for each in change(lines)))


def test_fields_and_kinds_of_a_later_release_are_ignored(endpoint, evaluate, store, capsys):
    def add_news(lines):
        (record,) = lines
        record["new"] = record["reply"]["new"] = record["reply"]["usage"]["new"] = [1]
        return [{"format": FORMAT, "kind": "new"}, record]

    before = list(evaluate().samples())
    rewrite(store, add_news)
    assert list(evaluate().samples()) == before and len(endpoint.calls) == 1
    assert not capsys.readouterr().err


JUNK = st.sampled_from([None, -1, 2, 1e999, 10**400, "", "x", [], [[]], {}, {"a": {}}, True])


@settings(max_examples=150)
@given(data=st.data())
def test_no_damaged_value_stops_a_reader(tmp_path_factory, data):
    write_every_kind_of_record(store := tmp_path_factory.mktemp("store"))
    path = data.draw(
        st.sampled_from([".jsonl", ".ledger"]).map(lambda s: next(store.glob(f"*/*{s}")))
    )
    lines = path.read_text().splitlines(keepends=True)
    place = record = json.loads(data.draw(st.sampled_from(lines)))
    record["id"] = "another"
    while isinstance(place[name := data.draw(st.sampled_from(sorted(place)))], dict):
        if data.draw(st.booleans()):
            break
        place = place[name]
    place[name] = data.draw(JUNK)
    lines.insert(data.draw(st.integers(0, 1)), json.dumps(record) + "\n")
    path.write_text("".join([*lines, "[" * 100_000 + "\n"]))
    inventory = Inventory(ModelFolder(store, ASKED), Prices(Price(input=1, output=1)))
    assert inventory.count >= 1 and 0.02 < inventory.spent_usd < 10 and list(inventory.rows())


@pytest.mark.parametrize(
    ("stored", "served", "calls"),
    [
        ({"finish_reason": "aborted", "text": "half"}, (ANSWER, "complete"), 2),
        ({"finish_reason": "repetition"}, (ANSWER, "truncated"), 1),
        ({"finish_reason": "content_filter: RECITATION"}, (ANSWER, "refused"), 1),
        ({"finish_reason": "who knows"}, (ANSWER, "unknown"), 1),
        ({"text": "<thought>hm</thought>4"}, ("4", "complete"), 1),
    ],
)
def test_a_stored_reply_is_read_by_the_present_rules(
    endpoint, evaluate, store, stored, served, calls
):
    evaluate()
    rewrite(store, lambda lines: [r | {"reply": r["reply"] | stored} for r in lines])
    job = evaluate(price={"input": 1000, "output": 2000})
    reply = next(job.samples()).reply
    assert (reply.text, reply.ending) == served and len(endpoint.calls) == calls
    assert job.spent_usd() == pytest.approx(0.2 * calls)


def test_a_copy_of_a_release_1_file_is_billed_once(store):
    shutil.copytree(Path(__file__).parent / "store-v1", store)
    (path,) = store.glob("*/2*.jsonl")
    shutil.copy(path, path.with_stem("backup"))
    assert tokens_billed(ModelFolder(store, ASKED)) == (50, 100)


def test_a_store_from_a_later_release_is_refused(evaluate, store):
    evaluate()
    path = answers_file(store)
    shutil.copy(path, path.with_stem("copy"))
    path.write_text(json.dumps({"format": FORMAT + 1}) + "\n")
    with pytest.raises(MatchboxError, match="upgrade matchbox"):
        evaluate()


def test_a_retirement_counts_only_once_its_file_is_whole(store):
    folder = write_lines(store, [answer("key", "paid for")])
    with replacing(folder.path / f"{RETIRED_PREFIX}1.jsonl") as temporary:
        record = {"format": FORMAT, "kind": "retired", "id": index_of(folder).find("key").id}
        temporary.write_text(json.dumps(record) + "\n")
        assert index_of(folder).find("key")
    assert not index_of(folder).find("key")


@pytest.mark.parametrize(
    "reply",
    [completion(""), completion(None, "tool_calls", tool_calls=[TOOL_CALL])],
    ids=["empty", "tool call"],
)
def test_a_billed_reply_with_no_text_is_tried_once_more_and_then_kept(endpoint, evaluate, reply):
    endpoint.answer = in_turn(reply)
    for _ in range(2):
        samples = list(evaluate(8, retry={"attempts": 6}).samples())
    assert len(endpoint.calls) == 16 and {s.reply.ending for s in samples} <= {"empty", "paused"}


@pytest.mark.parametrize("form", [Response, stream])
def test_so_is_a_bill_with_no_choices(endpoint, evaluate, form):
    endpoint.answer = in_turn(form({"choices": [], "usage": USAGE}))
    for _ in range(2):
        samples = list(evaluate(8, retry={"attempts": 6}).samples())
    assert len(endpoint.calls) == 16 and {sample.reply.ending for sample in samples} == {"empty"}


@pytest.mark.parametrize("refuses", [True, False], ids=["refuses to count", "ignores it"])
def test_so_is_an_empty_stream_where_streams_give_no_token_counts(endpoint, evaluate, refuses):
    def answer(call):
        if refuses and "stream_options" in call.body:
            return error(400, "unknown field `stream_options`")
        streams.append(call)
        return stream(chunk("stop", content=ANSWER if len(streams) == 1 else ""))

    endpoint.answer, streams = answer, []
    for _ in range(2):
        samples = list(evaluate(4, retry={"attempts": 6}, concurrency=1).samples())
    assert len(streams) == 1 + 3 * 2
    assert sorted(sample.reply.ending for sample in samples) == ["complete", *["empty"] * 3]


def test_an_empty_reply_of_an_earlier_run_counts_as_the_first_try(endpoint, evaluate):
    endpoint.answer = in_turn(completion(""))
    priced = {"price": {"input": 0, "output": 20_000}, "params": {"max_tokens": 50}}
    assert evaluate(budget_usd=1, **priced).missing()
    assert not evaluate(budget_usd=9, **priced).missing() and len(endpoint.calls) == 2


@pytest.mark.parametrize("usage", [None, dict.fromkeys(USAGE, 0)])
def test_an_empty_body_is_bought_twice_where_no_reply_has_token_counts(endpoint, evaluate, usage):
    endpoint.answer = lambda call: completion(ANSWER * call.prompt.endswith("0"), usage=usage)
    evaluate(1)
    for _ in range(2):
        samples = list(evaluate(4, retry={"attempts": 6}).samples())
    assert len(endpoint.calls) == 1 + 3 * 2
    assert [sample.reply.ending for sample in samples] == ["complete", *["empty"] * 3]


def test_an_empty_body_that_may_be_a_glitch_is_not_bought_in_every_run(endpoint, evaluate):
    endpoint.answer = in_turn(completion("", usage=None))
    assert evaluate().missing() and len(endpoint.calls) == 3
    for _ in range(3):
        (sample,) = evaluate().samples()
    assert sample.reply.ending == "empty" and len(endpoint.calls) == 4
