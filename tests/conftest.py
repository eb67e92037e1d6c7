import asyncio
import os
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from endpoint import serving
from matchbox.config.sandbox import SandboxSettings
from matchbox.models.sandbox.python_tool import Sandbox, SandboxError
from project import Project
from warm_start import warm_variables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Tests start hundreds of jobs, and each would compile the library anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Under nohup, the runs that tests stop would inherit the ignoring. They do not inherit a handler.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def shared():
    """The benchmarks' own data, which is not ours to commit."""
    folder = os.environ.get("MATCHBOX_SHARED")
    if not folder:
        pytest.skip("set MATCHBOX_SHARED to a folder with mathsticks-release/ and arxivmath/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def sandbox():
    """Skips a test where there is no working sandbox, except in CI."""
    try:
        asyncio.run(Sandbox(SandboxSettings()).check([]))
    except SandboxError as error:
        if os.getenv("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def closed_port():
    """The URL of a port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def no_real_endpoint(monkeypatch, closed_port):
    """Whatever the developer's shell holds, no test can reach a paid service."""
    for name in ("API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("BASE_URL", closed_port)
    monkeypatch.setenv("HF_ENDPOINT", closed_port)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def endpoint():
    with serving() as server:
        yield server


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture
def warm_start(monkeypatch):
    """For a test that starts a run from its own process."""
    for name, value in warm_variables().items():
        monkeypatch.setenv(name, value)
