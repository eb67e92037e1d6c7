"""Worked examples for `shots`, from a data set's `examples` or from another of its splits."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize

from matchbox.benchmarks.choice_order import for_repeat
from matchbox.benchmarks.dataset.items import as_item, request
from matchbox.benchmarks.dataset.loading import Loaded, folded, load
from matchbox.benchmarks.dataset.pictures import keep_picture
from matchbox.benchmarks.dataset.preparing import check_gold, fields_of, shuffled_ids
from matchbox.benchmarks.dataset.problems import Problem
from matchbox.benchmarks.dataset.recipe import ExampleRecipe, Recipe
from matchbox.benchmarks.dataset.splits import NoSuchSplitError, without_split
from matchbox.benchmarks.interface import Example, WorkedExamples
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, digest, file_sha256, typed
from matchbox.core.task import Item, Prompt, Task
from matchbox.core.wording import counted
from matchbox.graders.choice import LETTERS
from matchbox.graders.final_box import last_box

# An example needs none of these, so its table may lack their columns.
_LABELS = ("id", "number", "subset", "date", "arxiv_id")
_NAMES_A_PICTURE = re.compile(r"<(?:image|img)[ _]?\d*>", re.IGNORECASE)


def examples(
    task: Task, prompt: Prompt, items: Sequence[Item], settings: Json, folder: Path
) -> WorkedExamples:
    own = typed(ExampleRecipe, settings)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".pictures-", dir=folder.parent) as name:
        spool = Path(name)
        pool = _Pool(own, task, prompt, spool, folder)
        of_subset = cache(pool.take)
        by_item = {item.id: of_subset(item.slices["subset"]) for item in items}
        return WorkedExamples(by_item, pool.origin, pool.pictures_read)


class _Pool:
    """The problems that may be examples, in the one order in which they are taken."""

    def __init__(
        self, own: ExampleRecipe, task: Task, prompt: Prompt, spool: Path, folder: Path
    ) -> None:
        self.pictures_read: list[Path] = []
        self._task = replace(task, options=task.options | {"pictures": folder})
        self._prompt = prompt
        self._spool = spool
        self._recipe = recipe = _for_examples(own, folder)
        # The whole split and not just the sample, so that a larger `limit` keeps the examples.
        scored = load(own.recipe, spool, _unsaid)
        taken = {
            each for problem in scored.problems.values() for each in _fingerprints(problem, recipe)
        }
        fullest: tuple[str, Loaded, dict[str, Problem]] | None = None
        for origin, loaded in _places(own, recipe, scored.split, spool):
            fresh = _distinct(loaded.problems, taken, recipe)
            if not fullest or len(fresh) > len(fullest[2]):
                fullest = origin, loaded, fresh
            if len(fresh) >= prompt.shots:
                break
        if not fullest:
            raise own.none_to_take(task.name)
        self.origin, loaded, self._problems = fullest
        if shuffled_ids(scored.problems, recipe):
            recipe = replace(recipe, shuffle=True)
        self._shuffled = shuffled_ids(loaded.problems, recipe)

    def take(self, subset: str) -> list[Example]:
        """The subset's own problems first, and others if it has too few."""
        wanted, shots = folded(without_split(subset)), self._prompt.shots
        ids = sorted(
            self._problems,
            key=lambda id: folded(without_split(self._problems[id].subset)) != wanted,
        )
        found: list[Example] = []
        for id in ids:
            try:
                found.append(self._example(id))
            except MatchboxError:
                if not self._recipe.is_published:
                    raise
            if len(found) == shots:
                return found
        raise MatchboxError(
            f"{self._recipe.setting}: `shots` asks for {shots}, but {self.origin} has "
            f"{counted(len(found), 'problem')} that the scored set does not also hold; lower "
            f"`shots`, or name other rows in {self._recipe.setting}.examples"
        )

    def _example(self, id: str) -> Example:
        problem, copies = self._problems[id], {}
        check_gold(problem, self._recipe)
        for path in problem.pictures:
            is_embedded = path.parent == self._spool
            copies[path] = keep_picture(path, problem.where, self._recipe, is_embedded=is_embedded)
            self.pictures_read += [] if is_embedded else [path]
        # Its content seeds the shuffle, since a row's number changes when rows are added.
        seed = _fingerprints(problem, self._recipe)[0]
        fields = fields_of(seed, problem, copies, self._recipe, shuffle=id in self._shuffled)
        item = for_repeat(as_item(fields), 0)
        asked = request(self._task, item, self._prompt.template).messages[-1]
        return Example(asked, self._reply(item, problem.solution))

    def _reply(self, item: Item, solution: str) -> str:
        """The worked solution, and then the gold in the form that the prompt asks for."""
        gold, choices = item.fields["answer"], item.fields.get("choices", [])
        names_a_letter = choices and re.search(rf"\b[A-{LETTERS[len(choices) - 1]}]\b", solution)
        if _NAMES_A_PICTURE.search(solution) or ("choice_order" in item.fields and names_a_letter):
            solution = ""  # it speaks of a picture that is not sent, or of choices that have moved
        grader = self._recipe.grader
        is_choice = grader == "choice" or (choices and not self._recipe.has_own_grader)
        if "boxed" in self._prompt.template or (grader == "boxed" and not choices):
            if last_box(solution) == gold:
                return solution
            closing = f"The answer is \\boxed{{{gold}}}."
        elif is_choice or (solution and grader == "exact"):
            closing = f"Answer: {gold}"
        else:  # a grader of the user's may take the whole reply for the answer
            return str(gold)
        return f"{solution}\n\n{closing}".lstrip()


def _unsaid(warning: str) -> None:
    """Selecting the problems has warned of the source already."""


def _for_examples(own: ExampleRecipe, folder: Path) -> Recipe:
    recipe, layout = own.recipe, own.recipe.layout
    optional = {
        *layout.slices,
        *(name for part in _LABELS for name in layout.columns.get(part, [])),
    }
    required = [name for name in layout.required if name not in optional]
    return replace(
        recipe,
        layout=replace(layout, required=required + own.required, solutions=own.solutions),
        prepared=replace(recipe.prepared, pictures=folder),
    )


def _places(
    own: ExampleRecipe, recipe: Recipe, scored_split: str | None, spool: Path
) -> Iterator[tuple[str, Loaded]]:
    """Each place that has examples, in words and loaded, from the best on."""
    if own.source:
        recipe = replace(recipe, setting=f"{recipe.setting}.examples", sources=[own.source])
    for split in own.splits:
        try:
            loaded = load(recipe.of_split(split), spool, _unsaid)
        except NoSuchSplitError:
            continue
        if source := own.source:
            yield source.location if source.is_hub else Path(source.location).name, loaded
            return
        if loaded.split not in (None, scored_split):
            yield f"the {loaded.split} split", loaded


def _distinct(
    problems: Mapping[str, Problem], taken: set[str], recipe: Recipe
) -> dict[str, Problem]:
    """Those that repeat neither a scored problem nor each other, in order of a hash."""
    seen, distinct = set(taken), {}
    for hashes, id in sorted(
        (_fingerprints(problem, recipe), id) for id, problem in problems.items()
    ):
        if seen.isdisjoint(hashes):
            seen.update(hashes)
            distinct[id] = problems[id]
    return distinct


def _fingerprints(problem: Problem, recipe: Recipe) -> list[str]:
    """Two problems that share any of these are one, however they are spaced, cased or numbered."""
    cells = (problem.cells.get(name, "") for name in recipe.layout.shown)
    texts = [problem.context, *cells, problem.problem]
    asked = [_plain(" ".join(texts)), sorted(map(_picture_hash, problem.pictures))]
    if not problem.choices:
        return [digest(asked), digest([asked, "right", [_plain(problem.answers[0])]])]
    # "Which is true?" is many problems, unless the choices or the right one are the same too.
    by_letter = dict(zip(LETTERS, map(_plain, problem.choices), strict=False))
    right = [by_letter.get(letter, letter) for letter in problem.answers[0].split(", ")]
    return [digest([asked, sorted(by_letter.values())]), digest([asked, "right", sorted(right)])]


def _plain(text: str) -> str:
    return re.sub(r"[\s$]|[.,?!:](?!\d)|['\"‘’“”]", "", normalize("NFKC", text).casefold())


@cache
def _picture_hash(path: Path) -> str:
    return file_sha256(path) if path.is_file() else path.name
