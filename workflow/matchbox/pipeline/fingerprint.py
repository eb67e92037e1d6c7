"""Hash the code behind a stage: Snakemake does not notice edits to imported modules.

Sources are searched, not parsed, which would add half a second to every start.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from matchbox.core.bundle import BUNDLE, PACKAGE
from matchbox.core.files import digest, file_sha256

_FROM = re.compile(r"^[ \t]*from +(matchbox[\w.]*|\.[\w.]*) +import +(\([^)]*\)|.*)", re.MULTILINE)
# In an `import` or a string. One that ends in `.{` or `."` is completed when the code runs.
_DOTTED = re.compile(r"""(?<!from )\bmatchbox((?:\.\w+)+)(\.[{"'%])?""")
_RELATIVE = re.compile(r"""import_module\(\s*f?["'](\.[\w.]*)([{"'%])""")
_WHOLE_LIBRARY = re.compile(r"^[ \t]*import +matchbox\b(?!\.)", re.MULTILINE)
_QUOTED_NAME = re.compile(r'"([a-z_][\w./-]*)"')
_ROOT = PACKAGE / "__init__.py"


@cache
def fingerprint(*starts: Path) -> str:
    return digest(sorted(map(_content_hash, code_files(*starts))))[:16]


def module_file(name: str) -> Path:
    path = PACKAGE.joinpath(*name.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def code_files(*starts: Path) -> set[Path]:
    """These files, the modules that they load at any depth, and the files that those name."""
    found, unread = set(starts), list(starts)
    while unread:
        new = _uses(unread.pop()) - found
        found |= new
        unread += (path for path in new if path.suffix == ".py")
    return found | {_ROOT}


_content_hash = cache(file_sha256)


@cache
def _uses(module: Path) -> frozenset[Path]:
    source = module.read_text(encoding="utf-8")
    paths = [*_imported(module, source), *_data_files(module, source)]
    if module.parent.is_relative_to(PACKAGE) and module != _ROOT:
        package = module.parent.parent if module.name == "__init__.py" else module.parent
        paths += [package / "__init__.py"] if package != PACKAGE else []
    return frozenset(path for path in paths if path.is_file())


def _imported(module: Path, source: str) -> Iterator[Path]:
    for origin, names in _FROM.findall(source):
        base = _located(module, origin)
        # The root loads the whole public library on demand, so it counts only where that is used.
        if base != PACKAGE or names.strip() != "__version__":
            yield from _module_at(base)
        for name in re.findall(r"\w+", names) if base.is_dir() else ():
            yield from _module_at(base / name)
    for dotted, open_ended in _DOTTED.findall(source):
        yield from _named(_located(module, f"matchbox{dotted}"), bool(open_ended))
    for dotted, _ in _RELATIVE.findall(source):
        yield from _named(_located(module, dotted), dotted.endswith("."))
    if _WHOLE_LIBRARY.search(source):
        yield _ROOT


def _located(module: Path, dotted: str) -> Path:
    if dots := len(dotted) - len(dotted.lstrip(".")):
        return module.parents[dots - 1].joinpath(*dotted.split("."))
    return PACKAGE.joinpath(*dotted.split(".")[1:])


def _named(path: Path, with_all_below: bool) -> Iterator[Path]:
    """The name's last part may be a function in a module."""
    yield from _module_at(path)
    yield path.parent.with_suffix(".py")
    if with_all_below:
        yield from path.rglob("*.py")


def _module_at(path: Path) -> tuple[Path, Path]:
    return path.with_suffix(".py"), path / "__init__.py"


def _data_files(module: Path, source: str) -> Iterator[Path]:
    for name in set(_QUOTED_NAME.findall(source)):
        if name.partition("/")[0] in _neighbours(module.parent):
            yield from (module.parent / name, *(module.parent / name).rglob("*"))
        elif name.startswith("data/"):
            yield BUNDLE / name


@cache
def _neighbours(folder: Path) -> set[str]:
    names = {path.name for path in folder.iterdir() if not (path / "__init__.py").exists()}
    return names - {"_bundle", "__pycache__"}
