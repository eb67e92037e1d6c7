"""Opt in with `pytest -m ogx`, the shared folder, and ogx 1.5.0's `ogx` on PATH or in $OGX."""

import os
import shutil
import signal
import socket
import subprocess
import time
import zlib
from collections import Counter

import pytest

from batch_provider import reply_body
from endpoint import USAGE, Response, chunk, stream
from matchbox.benchmarks.mathsticks.baselines import solve_picture
from matchbox.core.bundle import BUNDLE
from matchbox.core.files import read_jsonl
from project import api_model

THROUGH_OGX = {
    "batch": {"batch": True},
    "messages": {"api": "messages"},
    "messages-streamed": {"api": "messages", "stream": True},
    "message-batch": {"api": "messages", "batch": True},
}
PROBLEMS = list(read_jsonl(BUNDLE / "data/sample_problems.jsonl"))
ITEMS = 8


def answer(call):
    """Right for some items, and only if the picture and the prompt came through unchanged."""
    if isinstance(call, str):
        return Response({"object": "list", "data": [{"id": "m", "object": "model"}]})
    if image := call.image:
        text = solve_picture("visual", call.prompt, image)
    else:
        gold = next(p["answer"] for p in PROBLEMS if p["problem"] in call.prompt)
        text = rf"\boxed{{{gold}}}"
    if zlib.crc32(call.prompt.encode() + (image or b"")) % 3 == 0:
        text = "No idea."
    if not call.body.get("stream"):
        return Response(reply_body(call.path, text))
    head = {"id": "1", "object": "chat.completion.chunk", "created": 1}
    chunks = chunk(content=text[:9]), chunk(content=text[9:]), chunk("stop") | {"usage": USAGE}
    return stream(*(head | each for each in chunks), "[DONE]")


@pytest.fixture
def ogx(endpoint, shared, tmp_path):
    if not (program := shutil.which(os.getenv("OGX", "ogx"))):
        pytest.fail("install ogx 1.5.0, and put it on PATH or name it in $OGX")
    endpoint.answer = answer
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "run", shared / "ogx.yaml", "--insecure", "--port", str(port)]
    (state := tmp_path / "ogx").mkdir()
    env = os.environ | {"UPSTREAM_URL": endpoint.url, "OGX_STATE": str(state), "HOME": str(state)}
    with subprocess.Popen(command, env=env, cwd=state, start_new_session=True) as process:
        try:
            for _ in range(600):
                assert process.poll() is None
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.ogx
def test_batches_and_messages_through_ogx_score_as_a_live_run_does(project, endpoint, ogx):
    usual = {"base_url": ogx, "model": "up/m", "params": {"max_tokens": 500}}
    # Each has a revision of its own, or one entry's answers would serve the next.
    models = [
        api_model(endpoint, name, revision=name, **usual, **settings)
        for name, settings in THROUGH_OGX.items()
    ]
    project.configure(limit=ITEMS, models=[api_model(endpoint, "live"), *models])
    project.timeout_s = 900
    project.matchbox("run")

    asked = Counter((call.prompt, call.image) for call in endpoint.calls)
    assert list(asked.values()) == [1 + len(THROUGH_OGX)] * 2 * ITEMS
    for task in ("mathsticks/visual", "arxivmath"):
        live = project.read(f"{task}/live.json")
        assert 0 < project.score("live", task)["correct"] < ITEMS
        for name in THROUGH_OGX:
            records = project.read(f"{task}/{name}.json")
            for field in ("id", "response_raw", "outcome"):
                assert [r[field] for r in records] == [r[field] for r in live]
            assert project.score(name, task)["accuracy"] == project.score("live", task)["accuracy"]
    assert project.matchbox("batches").output.startswith("no open batches")
