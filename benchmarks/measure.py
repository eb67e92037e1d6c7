"""What a command costs, and the set-up that the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

CHECKOUT = Path(__file__).resolve().parents[1]
MATCHBOX = [sys.executable, "-m", "matchbox"]
BASELINES = [{"name": name, "baseline": name} for name in ("pixel-solver", "random")]


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process, and never less than this one's


def measure(command: list[object], folder: Path, env: dict[str, str] | None = None) -> Cost:
    with TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | (env or {}),
            stdout=log,
            stderr=log,
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


@contextmanager
def project(**config: object) -> Iterator[Path]:
    """A directory with its own config, as the checkout's may name models that cost money."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config").mkdir()
        (folder / "config/config.yaml").write_text(json.dumps({"models": BASELINES} | config))
        yield folder


def model(url: str, name: str, **settings: object) -> dict[str, object]:
    return {"name": name, "base_url": url, "api_key_env": None, **settings}


def row(work: str, reference: str, target: str, measured: str) -> None:
    print(f"| {work} | {reference} | {target} | {measured} |", flush=True)
