"""Opt in with `pytest -m real_server`, and `transformers` from `transformers[serving]` on PATH."""

import socket
import subprocess
import time

import pytest

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("HF_ENDPOINT")  # it loads its model from the hub
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["transformers", "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.mark.real_server
@pytest.mark.parametrize("stream", [False, True])
def test_a_real_model_answers_both_benchmarks(project, server, stream):
    model = {"name": "smol", "model": MODEL, "base_url": server, "api_key_env": None}
    model |= {"stream": stream, "concurrency": 1, "params": {"max_tokens": 48}}
    project.configure(limit=2, models=[model])
    project.timeout_s = 1800
    project.snakemake()
    for task in ("mathsticks/visual", "arxivmath"):
        records = project.read(f"{task}/smol.json")
        print(*((task, r["outcome"], r["response_raw"], r["usage"]) for r in records), sep="\n")
        assert len(records) == 2
        assert all(r["response_raw"].strip() and MODEL in r["served_model"] for r in records)
        assert all(r["usage"]["output_tokens"] for r in records)
