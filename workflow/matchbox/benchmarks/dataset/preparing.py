"""Load a data set, and write the problems that models are asked."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from matchbox.benchmarks.dataset.picture_cells import keep_picture
from matchbox.benchmarks.dataset.problems import Problem
from matchbox.benchmarks.dataset.reading import read_problems
from matchbox.benchmarks.dataset.recipe import Recipe
from matchbox.benchmarks.dataset.sources import Warn, find_tables
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, write_jsonl, write_text
from matchbox.core.selection import spread_evenly
from matchbox.core.wording import one_line
from matchbox.graders.boxed import gold_problem

_NAMED = 10
# \to, \tan, \nu and \neq with their first two characters read as one. Or just a tab or a new line.
_MAYBE_EATEN = re.compile(r"\t(?:o|an|au|op)\b|\n(?:u|e|eq|eg|abla|otin|mid)(?![a-zA-Z])")


@dataclass(frozen=True)
class Pictures:
    originals: list[Path]
    copies: list[Path]


def prepare(recipe: Recipe) -> Pictures:
    """Writes the files of `recipe.prepared`. Warnings go to stderr."""
    warn: Warn = cache(lambda text: print(f"warning: {text}", file=sys.stderr))
    prepared, has_pictures = recipe.prepared, bool(recipe.layout.column("image"))
    found = [find_tables(recipe.setting, source, has_pictures, warn) for source in recipe.sources]
    tables = [table for source in found for table in source.tables]
    prepared.version.parent.mkdir(parents=True, exist_ok=True)
    # Beside the results, since /tmp may be kept in memory.
    with TemporaryDirectory(prefix=".pictures-", dir=prepared.version.parent) as name:
        spool = Path(name)
        problems = _selected(read_problems(recipe, tables, spool, warn), recipe)
        copies: dict[Path, str] = {}
        for problem in problems.values():
            for path in set(problem.pictures) - copies.keys():
                is_embedded = path.parent == spool
                copies[path] = keep_picture(
                    path, problem.where, prepared.pictures, is_embedded=is_embedded
                )
    _caution(problems, recipe, warn)
    write_jsonl(prepared.problems, (_fields(*pair, copies) for pair in problems.items()))
    write_text(prepared.version, "; ".join(source.version for source in found))
    return Pictures(
        [path for path in copies if path.parent != spool],
        [prepared.pictures / name for name in set(copies.values())],
    )


def _selected(problems: Mapping[str, Problem], recipe: Recipe) -> dict[str, Problem]:
    known = dict.fromkeys(problem.subset for problem in problems.values())
    for subset in recipe.subsets or []:
        if subset not in known:
            raise MatchboxError(
                f"{recipe.setting}.subsets: there is no {subset!r}; "
                f"the source has {one_line(', '.join(known), 1000)}"
            )
    wanted = set(recipe.subsets or known)
    pairs = [pair for pair in problems.items() if pair[1].subset in wanted]
    return dict(spread_evenly(pairs, lambda pair: pair[1].subset, recipe.limit))


def _caution(problems: Mapping[str, Problem], recipe: Recipe, warn: Warn) -> None:
    if recipe.caveat:
        print(f"note: {recipe.setting}: {recipe.caveat}", file=sys.stderr)
    golds = {
        id: p.answer for id, p in problems.items() if recipe.grader == "boxed" and not p.choices
    }
    why_unread = cache(gold_problem)
    unread = [id for id, gold in golds.items() if why_unread(gold)]
    for id in unread[:_NAMED]:
        cause = why_unread(golds[id])
        warn(
            f"the gold answer of {id} cannot be parsed, so only the same text will match it: "
            f"{cause}"
        )
    if len(unread) > _NAMED:
        warn(f"{recipe.setting}: {len(unread) - _NAMED} more gold answers cannot be parsed")
    for problem in [p for p in problems.values() if _has_gap_in_formula(p.problem)][:_NAMED]:
        print(
            f"note: {problem.where}: a formula holds a tab or a line break where a command such as "
            "\\to or \\neq may be meant; in JSON, write \\to as \\\\to",
            file=sys.stderr,
        )


def _has_gap_in_formula(text: str) -> bool:
    return any(map(_MAYBE_EATEN.search, text.split("$")[1:-1:2]))


def _fields(id: str, problem: Problem, copies: Mapping[Path, str]) -> Json:
    """What a problem does not have is left out, but for the fields that every one has."""
    optional = {
        "choices": problem.choices,
        "images": [copies[path] for path in problem.pictures],
        "date": problem.date,
        "columns": problem.columns,
        "slices": problem.slices,
    }
    return {
        "id": id,
        "subset": problem.subset,
        "problem_idx": problem.number,
        "problem": problem.problem,
        "answer": problem.answer,
        "source": problem.source,
        **{name: value for name, value in optional.items() if value},
    }
