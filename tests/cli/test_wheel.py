"""Opt in with `pytest -m wheel`."""

import pytest

from project import CHECKOUT


@pytest.mark.wheel
def test_an_installed_wheel_runs_anywhere_and_is_left_as_it_was(project, endpoint, tmp_path):
    environment = tmp_path / "an environment"
    project.execute("uv", "build", "--out-dir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    project.execute("uv", "venv", environment)
    project.execute("uv", "pip", "install", "--compile-bytecode", "--python", environment, wheel)
    (package,) = environment.glob("lib/*/site-packages/matchbox")

    def installed():
        return {path: path.stat().st_mtime_ns for path in package.rglob("*")}

    before, matchbox = installed(), environment / "bin/matchbox"
    project.execute(matchbox, "init")
    project.execute(matchbox, "run")
    assert project.score("pixel-solver")["correct"] == 100
    project.execute(matchbox, "eval", "--model", "m", "--api-url", endpoint.url, "--limit", 2)
    assert len(endpoint.calls) == 4 and (project.folder / "data/responses").is_dir()
    assert installed() == before
