"""What each rule passes to its script, and by which Snakemake tells whether a job is stale."""

import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from matchbox.benchmarks.registry import module_name
from matchbox.core.bundle import BUNDLE
from matchbox.core.files import Json, canonical, digest, file_sha256, plain
from matchbox.core.task import Task
from matchbox.pipeline.fingerprint import fingerprint, module_file
from matchbox.pipeline.receipts import current_token, issued_token

SCRIPTS = BUNDLE / "workflow" / "scripts"
Wildcards = Mapping[str, str]


class Jobs:
    def __init__(self, work: Path, *, in_charge: bool) -> None:
        """A cluster's job reads the workflow too, but is not `in_charge`."""
        self._receipts = work / "receipts"
        self._token = current_token if in_charge else issued_token

    def param(
        self, script: str, settings: Callable[[Wildcards], Json] = lambda wildcards: {}
    ) -> Callable[[Wildcards], str]:
        """A rule's one param: its slice of the config, its code's hash and its receipt's token.

        One string, because Snakemake compares params as an unordered set of values.
        """

        def as_json(wildcards: Wildcards) -> str:
            # With the folder in its name, a copy of the results has no receipts for the original.
            receipt = (
                self._receipts / digest([str(self._receipts), script, dict(wildcards.items())])[:16]
            )
            job = {"receipt": receipt, "token": self._token(receipt)}
            code = fingerprint(SCRIPTS / f"{script}.py")
            return canonical(plain({**settings(wildcards), **job, "script": code}))

        return as_json


def command(script: str, options: str = "") -> str:
    # With exec, a signal finds the script itself rather than a shell.
    program = shlex.join([sys.executable, "-P", str(SCRIPTS / f"{script}.py")])
    job = "--job {params:q} --inputs {input:q} --outputs {output:q} 2> {log:q}"
    return f"exec {program.replace('{', '{{').replace('}', '}}')} {options} {job}"


def code_of(tasks: Iterable[Task], *roles: str) -> str:
    """The hash of the benchmarks' modules that a script reaches through the registry."""
    names = sorted({module_name(task.package, role) for task in tasks for role in roles})
    return fingerprint(*map(module_file, names))


def content_of(paths: Iterable[Path]) -> str:
    """Users' files are no rule's input: Snakemake would go by their time stamps and their names."""
    files = (
        file for path in paths for file in (sorted(path.glob("*.*")) if path.is_dir() else [path])
    )
    return digest([(str(file), _file_hash(file)) for file in files])


_file_hash = cache(file_sha256)
