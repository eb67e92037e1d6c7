"""Hash the code behind a stage: Snakemake does not notice edits to imported modules."""

import re
from functools import cache
from pathlib import Path

from matchbox.core.bundle import PACKAGE
from matchbox.core.files import digest, sha256

_IMPORT = re.compile(r"^ *from matchbox([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_QUOTED_NAME = re.compile(r'"([a-z_][\w.-]*)"')


@cache
def fingerprint(script: Path) -> str:
    return digest(sorted(map(_content_hash, code_files(script))))[:16]


def code_files(script: Path) -> set[Path]:
    """The script, the modules that it imports at any depth, and the files that those name."""
    found = {script}
    unread = [script]
    while unread:
        new = _uses(unread.pop()) - found
        found |= new
        unread += (path for path in new if path.suffix == ".py")
    return found


@cache
def _content_hash(path: Path) -> str:
    return sha256(path.read_bytes())


@cache
def _neighbours(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if not (path / "__init__.py").exists()}


@cache
def _uses(module: Path) -> frozenset[Path]:
    source = module.read_text(encoding="utf-8")
    candidates = []
    for dotted, names in _IMPORT.findall(source):
        base = PACKAGE.joinpath(*dotted.split("."))
        if base.is_dir():
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
        else:
            candidates.append(base.with_suffix(".py"))
    for name in _neighbours(module.parent) & set(_QUOTED_NAME.findall(source)) - {"_bundle"}:
        candidates += [module.parent / name, *(module.parent / name).rglob("*")]
    return frozenset(path for path in candidates if path.is_file())
