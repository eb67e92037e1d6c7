"""From the settings of a data set to its task."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.dataset import presets
from matchbox.benchmarks.dataset.presets import Preset
from matchbox.benchmarks.dataset.prompts import default_prompt, own_prompt, placeholders
from matchbox.benchmarks.dataset.recipe import ExampleRecipe, Layout, Prepared, Recipe, Source
from matchbox.benchmarks.dataset.settings import GRADERS, ArxivMath, Columns, Dataset, Datasets
from matchbox.benchmarks.dataset.sources import local_tables
from matchbox.benchmarks.dataset.splits import ALL, NoSuchSplitError
from matchbox.benchmarks.import_files import imports_of
from matchbox.benchmarks.interface import Benchmark, BenchmarkInfo, PlannedTask
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.task import Prompt, Task
from matchbox.core.user_files import column_key, stream_rows
from matchbox.graders.own_function import load_function

SECTIONS = {"arxivmath": (ArxivMath, ArxivMath), "datasets": (Datasets, dict)}
COLUMNS = {"subset": str}

_PACKAGE = "dataset"
_BASELINES = ("random",)
_NO_PARTS = {"left_out", "solution"}  # of a problem that is scored
_USUAL_COLUMNS = {
    **{part: [part] for part in ("id", "problem", "answer", "subset", "image", "date", "arxiv_id")},
    "precision": ["precision"],
    "number": ["problem_idx"],
}
_EXAMPLE_SPLITS = ("train", "dev", "validation")
_SOLUTIONS = ["solution", "worked_solution", "cot_content", "explanation", "rationale"]
_SECOND_NAMES = {"problem": "question", "choices": "options"}


@dataclass(frozen=True)
class _Entry:
    """A user's settings, and the preset that stands in for those not made."""

    setting: str  # its key in the config
    own: Dataset
    preset: Preset | None
    locations: list[str]

    @property
    def defaults(self) -> Preset:
        return self.preset or Preset(title=self.setting.removeprefix("datasets."))

    @property
    def settings(self) -> Preset:
        given = {key: getattr(self.own, key) for key in self.own.model_fields_set}
        return self.defaults.model_copy(update=given)


def available_benchmarks(config: Config) -> list[BenchmarkInfo]:
    own = config.section("datasets", dict)
    _check_names(config, list(own))
    by_default = ["arxivmath", *own]
    taken = {name.lower() for name in by_default}
    return [
        BenchmarkInfo(name, baselines=_BASELINES, by_default=name in by_default)
        for name in (*by_default, *(name for name in presets.names() if name not in taken))
    ]


def plan(name: str, config: Config) -> Benchmark:
    entry = _entry(name, config)
    settings, layout = entry.settings, _layout(entry)
    if settings.grader not in GRADERS:
        load_function(settings.grader)
    prepared = _prepared(config.results, name)
    task = _task(name, entry, layout, prepared)
    if settings.prompt:
        prompt = read_prompt(task, settings.prompt)
    else:
        has_choices = task.options["has_choices"]
        prompt = default_prompt(
            asks_for_letter=settings.grader == "choice", has_choices=has_choices
        )
    others = {path for model in config.models if (path := model.prompts.get(name))}
    templates = [
        prompt.template,
        *(read_prompt(task, Path(p).expanduser()).template for p in others),
    ]
    layout = replace(
        layout,
        shown=sorted(placeholders(prompt.template)),
        placeholders=sorted(set().union(*map(placeholders, templates))),
    )
    recipe = _recipe(entry, layout, prepared, config)
    local = [source for source in recipe.sources if not source.is_hub]
    benchmark = Benchmark(
        name,
        [PlannedTask(task, prompt, _BASELINES)],
        prepared=[prepared.problems, prepared.version],
        sources=[path for source in local for path in local_tables(entry.setting, source)],
        stages={"recipe": recipe},
        imports=imports_of(f"{entry.setting}.import_results", settings.import_results, name),
        repeats=settings.repeats,
    )
    takers = (model for model in config.models if name in (model.benchmarks or [name]))
    if not any(model.shots_in(name) for model in takers):
        return benchmark
    examples = _example_recipe(entry, recipe)
    files = _example_files(name, entry, examples)
    return replace(benchmark, examples=vars(examples), example_sources=files)


def read_prompt(task: Task, path: Path) -> Prompt:
    return own_prompt(path, task.options["context"], has_choices=task.options["has_choices"])


def _check_names(config: Config, names: list[str]) -> None:
    """Case is folded, as some file systems do."""
    others = (registry.planning(package) for package in registry.PACKAGES if package != _PACKAGE)
    taken = {
        "arxivmath",
        *(info.name for other in others for info in other.available_benchmarks(config)),
    }
    for name in names:
        if name.lower() in taken:
            raise MatchboxError(f"datasets.{name}: another benchmark has this name; choose another")
        taken.add(name.lower())


def _entry(name: str, config: Config) -> _Entry:
    if name == "arxivmath":
        section = config.section(name, ArxivMath)
        own = Dataset(**section.model_dump(exclude={"source", "extra_datasets"}))
        return _Entry(name, own, *presets.arxivmath(section))
    setting, own = f"datasets.{name}", config.section("datasets", dict).get(name, Dataset())
    is_explicit = "preset" in own.model_fields_set
    wanted = own.preset if is_explicit else name
    if own.preset and wanted not in presets.names():
        raise MatchboxError(f"{setting}.preset: should be among {', '.join(presets.names())}")
    preset = presets.preset(wanted) if wanted in presets.names() else None
    if not (location := own.source or (preset and preset.source)):
        raise MatchboxError(f"{setting}.source: this key is required")
    entry = _Entry(setting, own, preset, [location])
    return _with_fitting_preset(entry) if preset and own.source and not is_explicit else entry


def _with_fitting_preset(entry: _Entry) -> _Entry:
    """A user's own set may have a preset's name, and must be asked as under any other name."""
    alone, preset, (source,) = replace(entry, preset=None), entry.defaults, _sources(entry)
    if source.is_hub:
        is_other_set = _repository(source.location) != _repository(str(preset.source))
        if is_other_set and (preset.columns.choices or preset.columns.problem):
            return alone
    elif not _fits(entry) and _fits(alone):
        return alone
    if "choices" not in entry.own.columns.model_fields_set:
        return entry
    # It says for itself how its problems are put, so the preset adds nothing to the prompt.
    columns = Columns(
        **preset.columns.model_dump(exclude_unset=True, exclude={"precision", "unit"})
    )
    plain = preset.model_copy(update={"grader": "boxed", "gold": None, "columns": columns})
    return replace(entry, preset=plain)


def _repository(location: str) -> str:
    return location.partition("@")[0].rpartition("/")[2].lower()


def _fits(entry: _Entry) -> bool:
    """Whether the first table of a local source has the columns that the entry needs."""
    layout = _layout(entry)
    columns = {*layout.needs, *layout.columns.get("choices", [])}
    if entry.defaults.columns.image:
        columns.update(layout.columns.get("image", [])[:1])
    with suppress(MatchboxError):  # loading the set will say what is wrong
        for path in local_tables(entry.setting, replace(_sources(entry)[0], split=ALL)):
            row = next(stream_rows(path, layout.needs, layout.aliases, unwrap=True))
            if row.fields.keys() & {*layout.needs, "problem", "answer"}:
                return row.fields.keys() >= columns
    return False


def _prepared(results: Path, name: str) -> Prepared:
    folder = results / name
    return Prepared(
        folder / "problems.jsonl", folder / "image", results / "work" / name / "version"
    )


def _sources(entry: _Entry) -> list[Source]:
    own, preset = entry.own, entry.defaults
    usual = preset.files, preset.split or "test", bool(preset.examples_split)
    sources = [Source(at, preset.subset, own.files, own.split, *usual) for at in entry.locations]
    root, examples = Path(entry.locations[0]).expanduser().resolve(), _examples_path(entry)
    if examples and root in examples.resolve().parents:
        sources[0] = replace(sources[0], without=examples.resolve().relative_to(root))
    return sources


def _examples_path(entry: _Entry) -> Path | None:
    """What `examples` names on disk, from the working directory or the source's folder."""
    if not (named := entry.own.examples):
        return None
    root = Path(entry.locations[0]).expanduser()
    paths = [Path(named).expanduser(), (root.parent if root.is_file() else root) / named]
    return next(filter(Path.exists, paths), None)


def _recipe(entry: _Entry, layout: Layout, prepared: Prepared, config: Config) -> Recipe:
    settings, sources = entry.settings, _sources(entry)
    for key in ("gold", "shuffle"):
        if getattr(entry.own, key) and not layout.column("choices"):
            raise MatchboxError(
                f"{entry.setting}.{key}: is about choices, but there are no choices"
            )
    if settings.shuffle and settings.grader not in GRADERS:
        raise MatchboxError(
            f"{entry.setting}.shuffle: your own grader gets the gold as typed, which would no "
            "longer name its choice; use `grader: choice`"
        )
    return Recipe(
        entry.setting,
        sources,
        layout,
        settings.grader,
        prepared,
        config.downloads / "pictures",
        subsets=settings.subsets,
        limit=settings.limit or config.limit,
        seed=settings.seed,
        shuffle=settings.shuffle,
        is_published=sources[0].is_hub or (bool(entry.preset) and entry.setting != "arxivmath"),
        is_preset=bool(entry.preset) and entry.setting != "arxivmath",
        caveat=settings.caveat,
    )


def _example_recipe(entry: _Entry, recipe: Recipe) -> ExampleRecipe:
    columns, named = entry.own.columns, entry.own.examples
    required = [column_key(columns.solution)] if columns.solution else []
    is_declined = "solution" in columns.model_fields_set and not required
    # A column that holds the gold, or that every problem shows, is no worked solution.
    usual = [name for name in _SOLUTIONS if name not in {*recipe.layout.used, *recipe.layout.shown}]
    solutions = None if is_declined else required or usual
    splits = list(dict.fromkeys(filter(None, [entry.defaults.examples_split, *_EXAMPLE_SPLITS])))
    # All that decides which problems are scored is left out, so that it changes no example.
    scored = replace(recipe, subsets=None, limit=None, seed=0)
    if not named:
        return ExampleRecipe(scored, None, splits, solutions, required)
    if location := named if named.startswith("hf:") else _examples_path(entry):
        source = Source(str(location), entry.defaults.subset, usual_split="train")
        return ExampleRecipe(scored, source, [*splits, ALL], solutions, required)
    if not re.fullmatch(r"[\w-]+", named):
        raise MatchboxError(f"{entry.setting}.examples: {named} is not a file or a folder")
    return ExampleRecipe(scored, None, [named], solutions, required)


def _example_files(name: str, entry: _Entry, examples: ExampleRecipe) -> list[Path]:
    """The local files that may hold examples. A set that plainly has none is refused at once."""
    if source := examples.source:
        return (
            []
            if source.is_hub
            else local_tables(f"{entry.setting}.examples", replace(source, split=ALL))
        )
    first, preset, layout = examples.recipe.sources[0], entry.defaults, examples.recipe.layout
    if first.is_hub:
        is_known = entry.preset and first.location == preset.source and not entry.own.split
        if is_known and not (preset.examples_split or entry.own.examples):
            raise examples.none_to_take(name)
        return []
    for split in examples.splits:
        with suppress(NoSuchSplitError):
            tables = local_tables(entry.setting, source := replace(first, split=split))
            # Where files' names tell no splits apart, a column may.
            is_named = tables != local_tables(entry.setting, first)
            row = next(stream_rows(tables[0], layout.needs, layout.aliases, unwrap=True), None)
            if is_named or (row and "split" in row.fields):
                return local_tables(entry.setting, replace(source, split=ALL))
    raise examples.none_to_take(name)


def _by_part(columns: Columns) -> dict[str, list[str]]:
    return {
        part: list(map(column_key, [names] if isinstance(names, str) else names or []))
        for part, names in columns.model_dump(exclude_unset=True, exclude=_NO_PARTS).items()
        if names or part not in ("problem", "answer")
    }


def _layout(entry: _Entry) -> Layout:
    settings = entry.settings
    named, of_preset = _by_part(entry.own.columns), _by_part(entry.defaults.columns)
    left_out = list(map(column_key, entry.own.columns.left_out))
    defaults = _USUAL_COLUMNS | ({"choices": ["choices"]} if settings.grader == "choice" else {})
    # A column that the user gave one part does not also play the part that it is named after.
    usual = {
        part: [name for name in names if name not in left_out]
        for part, names in (defaults | of_preset).items()
        if part not in named and (part in ("problem", "answer") or names not in named.values())
    }
    aliases = {}
    for part, names in usual.items():
        if names and names == defaults.get(part) and part in _SECOND_NAMES:
            aliases[_SECOND_NAMES[part]] = names[0]
        elif names and part in ("id", "subset", "image"):  # a copy may call it by the usual name
            aliases[part] = names[0]
    slices = [key for key in dict.fromkeys(map(column_key, settings.slices)) if key != "subset"]
    required = [name for names in named.values() for name in names]
    required += slices if entry.own.slices else []
    required += usual.get("choices", []) if settings.grader == "choice" else []
    return Layout(
        usual | named,
        required,
        {alias: name for alias, name in aliases.items() if alias not in left_out},
        slices,
        settings.gold,
        settings.several,
        declined=[*(part for part, names in named.items() if not names), *left_out],
        states_precision=bool((of_preset | named).get("precision")),
        joined_pictures=settings.joined_pictures,
        padding=settings.padding,
        verbatim=settings.verbatim,
    )


def _task(name: str, entry: _Entry, layout: Layout, prepared: Prepared) -> Task:
    settings, first = entry.settings, _sources(entry)[0]
    source = first.location if first.is_hub else Path(first.location).name or first.location
    titles = {key: f"By {key.rpartition('.')[2].replace('_', ' ')}" for key in layout.slices}
    has_choices = bool(layout.column("choices"))
    is_usual_split = settings.split == entry.defaults.split
    facts = {key: getattr(settings, key) for key in ("protocol", "licence", "citation")}
    return Task(
        name,
        _PACKAGE,
        settings.title if entry.own.preset in (None, name) else f"{settings.title} ({name})",
        settings.label or source,
        "equivalence" if settings.grader == "boxed" else settings.grader,
        "subset",
        {"subset": "Accuracy by subset", **titles},
        {
            **vars(prepared),
            "has_choices": has_choices,
            "context": layout.columns.get("context", []),
            "grader": settings.grader,
            "origin": settings.origin or source,
            "credit": settings.credit,
            "caveat": settings.caveat,
            "published_rows": settings.rows if is_usual_split else None,
            "facts": {key: fact for key, fact in facts.items() if fact},
        },
        judged=True,
        varies_by_repeat=has_choices and settings.shuffle is not False,
    )
