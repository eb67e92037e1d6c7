"""Read one YAML config file, and remember the line of each key."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.user_files import read_text

Location = tuple[str | int, ...]

MAX_BYTES = 1_000_000
# What is typed under these keys is text, even if YAML would read 1.10 as 1.1 or `no` as false.
_TEXT_KEYS = {
    *("name", "model", "provider", "api_version", "extra_headers", "results", "store"),
    *("downloads", "release_dir", "release_sha256", "prompt", "source", "subsets"),
    *("import_results", "revision", "system", "prompts", "overrides"),
}
_SENT_AS_TYPED = {"params", "extra_body"}
_TAG = "tag:yaml.org,2002:"


@dataclass(frozen=True)
class Layer:
    """Settings from one source."""

    source: str
    values: Json
    lines: dict[Location, int] = field(default_factory=dict)


def read_layer(path: Path) -> Layer:
    lines: dict[Location, int] = {}
    try:
        # Text copied from a web page is often indented with no-break spaces.
        loader = yaml.SafeLoader(read_text(path, MAX_BYTES).replace("\xa0", " "))
        root = loader.get_single_node()
        if root is None:
            return Layer(str(path), {})
        _prepare(root, (), lines, set())
        values = loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " (indent with spaces, not tabs)" if "'\\t'" in str(error.problem) else ""
        raise MatchboxError(f"{path}, line {line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise MatchboxError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(values, dict):
        raise MatchboxError(f"{path}, line 1: expected keys such as `models:` at the top level")
    return Layer(str(path), values, lines)


def _prepare(node: yaml.Node, at: Location, lines: dict[Location, int], seen: set[int]) -> None:
    """Note lines, refuse repeated keys, and undo YAML 1.1's surprises."""
    lines.setdefault(at, node.start_mark.line + 1)
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            inner = (*at, str(key.value))
            if inner in lines:
                problem = f"`{key.value}` is already set on line {lines[inner]}"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[inner] = key.start_mark.line + 1
            if key.tag != f"{_TAG}merge":
                key.tag = f"{_TAG}str"
            _prepare(value, inner, lines, seen)
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            _prepare(value, (*at, index), lines, seen)
    elif isinstance(node, yaml.ScalarNode) and node.style is None and node.tag != f"{_TAG}null":
        is_text = _TEXT_KEYS.intersection(at) and not _SENT_AS_TYPED.intersection(at)
        if is_text or node.tag == f"{_TAG}timestamp":
            node.tag = f"{_TAG}str"
        elif re.fullmatch(r"[-+]?[\d.]*\d[eE][-+]?\d+", node.value):
            node.tag = f"{_TAG}float"
        elif re.fullmatch(r"0\d+", node.value):
            node.tag, node.value = f"{_TAG}int", str(int(node.value))  # not octal
