"""Select the problems that models are asked, check them, and write them among the results."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

from matchbox.benchmarks.dataset.choices import are_only_letters, cross_references
from matchbox.benchmarks.dataset.loading import Loaded, Unreadable, folded, load, unreadable_row
from matchbox.benchmarks.dataset.pictures import MissingPictureError, keep_picture
from matchbox.benchmarks.dataset.problems import Problem
from matchbox.benchmarks.dataset.recipe import Recipe, Selection
from matchbox.benchmarks.dataset.sources import Warn
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, plain, write_json, write_jsonl
from matchbox.core.selection import sample_order
from matchbox.core.wording import counted, listed, one_line
from matchbox.graders.boxed import gold_problem, grade_boxed
from matchbox.graders.choice import LETTERS
from matchbox.graders.exact import grade_exact

_NAMED = 10
_BY_CHANCE = 0.02  # golds that share a place less often than this were put there
_SOLUTION_WORDS = 25


@dataclass(frozen=True)
class Pictures:
    originals: list[Path]
    copies: list[Path]


def prepare(recipe: Recipe) -> Pictures:
    """Write the files of `recipe.prepared`. Warnings go to stderr."""
    warn: Warn = cache(lambda text: print(f"warning: {text}", file=sys.stderr))
    prepared = recipe.prepared
    prepared.version.parent.mkdir(parents=True, exist_ok=True)
    # Beside the results, since /tmp may be kept in memory.
    with TemporaryDirectory(prefix=".pictures-", dir=prepared.version.parent) as name:
        spool = Path(name)
        loaded = load(recipe, spool, warn)
        problems, copies, left_out = _select(loaded, recipe, spool)
    _say_what_is_left_out(left_out, recipe, warn)
    _say_which_golds_are_unread(problems, recipe, warn)
    if recipe.caveat:
        print(f"note: {recipe.setting}: {recipe.caveat}", file=sys.stderr)
    shuffled = shuffled_ids(loaded.problems, recipe)
    records = [
        fields_of(id, p, copies, recipe, shuffle=id in shuffled) for id, p in problems.items()
    ]
    write_jsonl(prepared.problems, records)
    selection = Selection(
        loaded.version,
        loaded.split,
        len(loaded.problems) + len(loaded.unreadable),
        [f"{row.name}: {row.cause}" for row in left_out],
        not shuffled.isdisjoint(problems),
    )
    write_json(prepared.version, plain(selection))
    return Pictures(
        [path for path in copies if path.parent != spool],
        [prepared.pictures / name for name in set(copies.values())],
    )


def _select(
    loaded: Loaded, recipe: Recipe, spool: Path
) -> tuple[dict[str, Problem], dict[Path, str], list[Unreadable]]:
    """Return the problems to ask, the name of each one's pictures, and the rows left out."""
    chosen: set[str] = set()
    copies: dict[Path, str] = {}
    left_out = list(loaded.unreadable)
    _check_most_are_readable(left_out, len(loaded.problems))
    for id in _candidates(loaded.problems, recipe):
        problem = loaded.problems[id]
        try:
            check_gold(problem, recipe)
            for path in (path for path in problem.pictures if path not in copies):
                is_embedded = path.parent == spool
                copies[path] = keep_picture(path, problem.where, recipe, is_embedded=is_embedded)
        except MatchboxError as error:
            if isinstance(error, MissingPictureError) or not recipe.is_published:
                raise
            left_out.append(unreadable_row(error, problem.where, id))
        else:
            chosen.add(id)
        if len(chosen) == recipe.limit:
            break
    else:
        _check_most_are_readable(left_out[len(loaded.unreadable) :], len(chosen))
    return {id: p for id, p in loaded.problems.items() if id in chosen}, copies, left_out


def _candidates(problems: Mapping[str, Problem], recipe: Recipe) -> list[str]:
    """The ids of the wanted subsets, in the order in which `limit` takes them."""
    known = {folded(problem.subset): problem.subset for problem in problems.values()}
    for subset in recipe.subsets or []:
        if folded(subset) not in known:
            raise MatchboxError(
                f"{recipe.setting}.subsets: there is no {subset!r}; "
                f"the source has {one_line(', '.join(known.values()), 1000)}"
            )
    wanted = set(map(folded, recipe.subsets or known.values()))
    subsets = {id: p.subset for id, p in problems.items() if folded(p.subset) in wanted}
    return sample_order(subsets, recipe.seed) if recipe.limit else list(subsets)


def _check_most_are_readable(left_out: list[Unreadable], readable: int) -> None:
    """Otherwise the fault is in the entry or the copy, not in a few rows."""
    if len(left_out) > readable:
        raise MatchboxError(left_out[0].error)


def check_gold(problem: Problem, recipe: Recipe) -> None:
    if problem.choices or recipe.grader not in ("boxed", "exact"):
        return
    faults = [_why_no_reply_matches(answer, recipe.grader) for answer in problem.answers]
    if all(faults):
        raise MatchboxError(
            f"{problem.where}: no reply could match the gold "
            f"`{one_line(problem.answers[0], 60)}`: {faults[0]}"
        )


@cache
def _why_no_reply_matches(gold: str, grader: str) -> str | None:
    if gold.isdecimal():
        return None
    grade = grade_boxed if grader == "boxed" else grade_exact
    if not any(grade(gold, reply).correct for reply in (f"\\boxed{{{gold}}}", f"Answer: {gold}")):
        return "it does not even match itself; are its braces closed?"
    words = sum(word.isalpha() and len(word) > 1 for word in gold.split())
    if grader == "boxed" and words >= (_SOLUTION_WORDS // 3 if "\n" in gold else _SOLUTION_WORDS):
        return "it reads as a worked solution; end it with `#### ` and the answer, or box that"
    return None


def _say_what_is_left_out(left_out: list[Unreadable], recipe: Recipe, warn: Warn) -> None:
    for row in left_out[:_NAMED]:
        warn(f"{recipe.setting}: {row.name} is left out: {row.cause}")
    if len(left_out) > _NAMED:
        more = counted(len(left_out) - _NAMED, "more row")
        warn(f"{recipe.setting}: {more} left out; each score's provenance names them all")


def _say_which_golds_are_unread(
    problems: Mapping[str, Problem], recipe: Recipe, warn: Warn
) -> None:
    if recipe.grader != "boxed":
        return
    is_unread = cache(lambda gold: not gold.isdecimal() and gold_problem(gold))
    ids = [id for id, p in problems.items() if not p.choices and all(map(is_unread, p.answers))]
    if ids:
        warn(
            f"{recipe.setting}: the gold of {listed(ids, _NAMED)} cannot be parsed, so a reply "
            "that spells it otherwise is `undecided` until a judge or an override decides"
        )


def shuffled_ids(problems: Mapping[str, Problem], recipe: Recipe) -> set[str]:
    """The ids of the problems whose choices are shuffled."""
    if recipe.shuffle is False or recipe.has_own_grader:
        return set()
    if recipe.layout.has_column_of_right_choices:
        return {id for id, problem in problems.items() if problem.choices}
    if not (recipe.shuffle or _golds_share_a_place(problems.values())):
        return set()
    movable = {id: problem for id, problem in problems.items() if _can_move(problem)}
    unclear = [id for id, problem in movable.items() if _cross_references(problem) is None]
    if unclear and not recipe.shuffle:
        raise MatchboxError(
            f"{problems[unclear[0]].where}: the right choice always stands in one place, so the "
            f"set must be shuffled, but in {listed(unclear, _NAMED)} a choice has letters that may "
            "name either other choices or things in the problem. Write that choice out in words, "
            f"or set `shuffle: true` in {recipe.setting} to shuffle only the other problems"
        )
    return movable.keys() - unclear


def _golds_share_a_place(problems: Collection[Problem]) -> bool:
    golds = [(p.answers, len(p.choices)) for p in problems if p.choices]
    is_fixed = len({answers for answers, _ in golds}) == 1
    is_last = all(answers == (LETTERS[count - 1],) for answers, count in golds)
    return (is_fixed or is_last) and prod(1 / count for _, count in golds[1:]) < _BY_CHANCE


def _can_move(problem: Problem) -> bool:
    """A choice that is a picture can move only if its mark names a picture of its own."""
    is_tied = "<image>" in problem.marks or not problem.marks
    has_marks = any("<image" in text for text in problem.choices)
    return not (are_only_letters(problem.choices) or (is_tied and has_marks))


def _cross_references(problem: Problem) -> list[int] | None:
    text = " ".join([problem.context, problem.problem, *problem.cells.values()])
    return cross_references(problem.choices, text, has_pictures=bool(problem.pictures))


def fields_of(
    id: str, problem: Problem, copies: Mapping[Path, str], recipe: Recipe, *, shuffle: bool
) -> Json:
    """What a problem does not have is left out, but for the fields that every one has."""
    # Where the right choice has a column of its own, the source gives the choices no letters.
    reletters = shuffle and not recipe.layout.has_column_of_right_choices
    optional = {
        "alternatives": problem.answers[1:],
        "context": problem.context,
        "choices": problem.choices,
        "cross_references": reletters and _cross_references(problem),
        "instruction": problem.instruction,
        "images": [copies[path] for path in problem.pictures],
        "image_marks": problem.marks,
        "date": problem.date,
        "cells": problem.cells,
        "columns": problem.columns,
        "slices": problem.slices,
        "shuffle": shuffle,
    }
    return {
        "id": id,
        "subset": problem.subset,
        "problem_idx": problem.number,
        "problem": problem.problem,
        "answer": problem.answers[0],
        "source": problem.source,
        **({} if problem.precision is None else {"precision": problem.precision}),
        **{name: value for name, value in optional.items() if value},
    }
