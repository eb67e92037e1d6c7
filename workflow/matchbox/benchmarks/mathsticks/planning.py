"""Turn the settings of the two benchmarks into tasks: one for each regime and style."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from matchbox.benchmarks.import_files import SHEET, Import, imports_of
from matchbox.benchmarks.interface import (
    Benchmark,
    BenchmarkInfo,
    Comparison,
    Contrast,
    PlannedTask,
)
from matchbox.benchmarks.mathsticks.board.puzzle import KEY_SLICES
from matchbox.benchmarks.mathsticks.pictures.styles import DEFAULT, STYLES, style_named, suffix_of
from matchbox.benchmarks.mathsticks.prompts import in_style
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.contents import provider
from matchbox.benchmarks.mathsticks.sets.selection import Source
from matchbox.benchmarks.mathsticks.sets.source import (
    HARD,
    HARD_EQUATIONS,
    find_source,
    hard_settings,
    hard_source,
)
from matchbox.benchmarks.mathsticks.settings import MathSticks, PuzzleSet, Regime, settings_of
from matchbox.benchmarks.mathsticks.templates import choose_template, read_template
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.task import Prompt, Task

SECTIONS = {"mathsticks": (MathSticks, MathSticks), HARD: (PuzzleSet, PuzzleSet)}
COLUMNS = {"level": int, **dict.fromkeys(KEY_SLICES, str)}

_TITLES = {"mathsticks": "MathSticks", HARD: "MathSticks-Hard"}
_BASELINES = ("pixel-solver", "random")
_SLICES = {
    "level": "Accuracy by level",
    "moves": "By the moves that a solution takes",
    "multiplicity": "By the number of solutions",
    "operator_change": "By whether the operator must change",
}


def available_benchmarks(config: Config) -> list[BenchmarkInfo]:
    return [
        BenchmarkInfo(name, get_args(Regime), _BASELINES, by_default=name != HARD)
        for name in _TITLES
    ]


def plan(name: str, config: Config, *, with_imports: bool = True) -> Benchmark:
    """A sheet is planned without imports, since the folder for its answers may still be empty."""
    folder, work = config.results / name, config.results / "work" / name
    if name == HARD:
        settings, source = hard_settings(config), hard_source()
    else:
        settings = settings_of(config)
        source = find_source(settings, config, folder)
    settings = settings.model_copy(update={"limit": settings.limit or config.limit})
    imports = list(_imports(name, settings, source, config)) if with_imports else []
    ways = _ways(name)
    asked = [
        _task_name(name, regime, style) for regime in settings.regimes for style in settings.styles
    ]
    planned = [
        _planned(name, *ways[task], settings, source, config, imports_only=task not in asked)
        for task in dict.fromkeys([*asked, *(found.task for found in imports)])
    ]
    pictures = dict.fromkeys([folder / "image", *(p.task.options["pictures"] for p in planned)])
    # The audit is of the release's own key, which three moves replace.
    is_audited = source.kind == "release" and settings.max_moves == 2
    return Benchmark(
        name,
        planned,
        prepared=[folder / "subset.jsonl", work / "selection.json"],
        pictures=list(pictures),
        sources=[source.pool] if source.pool else [],
        stages={"settings": settings, "source": source},
        imports=imports,
        comparisons=[_by_regime(name, settings), *_by_style(name, settings, source)],
        appendices=[work / "audit.json"] if is_audited else [],
        repeats=settings.repeats,
        examples={
            "pool": folder / "bench.jsonl",
            "hard_set": HARD_EQUATIONS,
            "only": settings.criteria.only,
        },
    )


def read_prompt(task: Task, path: Path) -> Prompt:
    return in_style(
        read_template(path, task.regime, task.options["max_moves"]), style_named(task.style)
    )


def _task_name(name: str, regime: str, style: str) -> str:
    """With no picture, `symbolic` is one task whatever the style."""
    return f"{name}/{regime}{'' if regime == 'symbolic' else suffix_of(style)}"


def _ways(name: str) -> dict[str, tuple[str, str]]:
    """Every task that a benchmark can have, with its regime and style."""
    ways: dict[str, tuple[str, str]] = {}
    for regime in get_args(Regime):
        for style in STYLES:
            ways.setdefault(_task_name(name, regime, style), (regime, style))
    return ways


def _planned(
    name: str,
    regime: str,
    style: str,
    settings: MathSticks,
    source: Source,
    config: Config,
    *,
    imports_only: bool,
) -> PlannedTask:
    is_default = style == DEFAULT.name
    task = Task(
        _task_name(name, regime, style),
        "mathsticks",
        f"{_TITLES[name]}, {regime}" + ("" if is_default else f", {style} style"),
        source.name,
        "transcription" if regime == "read" else settings.scoring,
        "level",
        _SLICES,
        _options(name, style, settings, source, config.results),
        diagnostic=regime in ("read", "symbolic") or style != settings.main_style,
        style=None if is_default else style,
    )
    baselines = ("random",) if regime == "symbolic" else _BASELINES  # it has no picture to read
    prompt = in_style(choose_template(settings, regime, config), STYLES[style])
    return PlannedTask(task, prompt, baselines, imports_only)


def _options(name: str, style: str, settings: MathSticks, source: Source, results: Path) -> Json:
    three_moves = "Up to three moves are allowed. " if settings.max_moves == 3 else ""
    is_sampled = source.kind != "file" or settings.limit or settings.asked_per_level
    return {
        "subset": results / name / "subset.jsonl",
        "set_size": results / "work" / name / "selection.json",
        "pictures": results / name / f"image{suffix_of(style)}",
        "seed": settings.seed,
        "max_moves": settings.max_moves,
        "origin": source.origin,
        "selection": three_moves + settings.criteria.in_words(),
        "facts": {
            "seed": settings.seed if is_sampled else None,
            "data_version": source.version,
            "max_moves": settings.max_moves,
        },
    }


def _imports(name: str, settings: MathSticks, source: Source, config: Config) -> Iterator[Import]:
    root = source.pool.parent if source.pool and source.kind == "release" else None
    if "release" in settings.import_results and not root:
        raise MatchboxError(
            "`import_results: [release]` needs `source: release`, under `mathsticks`"
        )
    paths = (
        root / release.ANSWERS if root and entry == "release" else Path(entry).expanduser()
        for entry in settings.import_results
    )
    task = f"{name}/{settings.import_regime}"
    for found in imports_of(f"{name}.import_results", paths, task):
        if found.setup == SHEET:
            yield _people(name, found, settings, config)
        elif found.path.parent.name == release.ANSWERS:
            prompt = _releases_prompt(found.path.parents[1])
            known = replace(found, provider=provider(found.name), setup="release", prompt=prompt)
            yield replace(known, task=f"{name}/visual")  # whatever `import_regime` says
        else:
            yield found


def _people(name: str, sheets: Import, settings: MathSticks, config: Config) -> Import:
    """A sheet says which task's pictures it showed, and it showed them with that task's prompt."""
    if sheets.task not in _ways(name):
        benchmark = sheets.task.partition("/")[0]
        known = benchmark in _TITLES and benchmark != name
        raise MatchboxError(
            f"{name}.import_results: {sheets.files[0]} is a sheet of {sheets.task!r:.60}"
            + (f"; list it under {benchmark}.import_results" if known else ", which is no task")
        )
    regime, style = _ways(name)[sheets.task]
    prompt = in_style(choose_template(settings, regime, config), STYLES[style])
    return replace(sheets, prompt=prompt)


def _releases_prompt(root: Path) -> Prompt | None:
    """The prompt that its models got, unless this copy lacks the release's scripts."""
    if not (root / release.PROMPTS["visual"][0]).is_file():
        return None
    return Prompt("release", release.read_template(root, "visual"))


def _by_regime(name: str, settings: MathSticks) -> Comparison:
    regimes = ("visual", "text", "symbolic", "read")
    visual, text, symbolic, read = (_task_name(name, r, settings.main_style) for r in regimes)
    return Comparison(
        "Seeing or reasoning?" + (f" ({_TITLES[name]})" if name == HARD else ""),
        "Each model's accuracy on the same puzzles, in each regime that it took.",
        (visual, text, symbolic, read),
        (
            Contrast("Lost to seeing", (symbolic, text), (visual,)),
            Contrast("Lost to reasoning", (), (symbolic, text)),
        ),
        (
            "Lost to reasoning is what a model still gets wrong when it is told the board "
            "(symbolic, or else text). Lost to seeing is how much further it falls with the "
            "picture alone (visual), and is negative if it does better there.",
            "The regime read shows directly whether a model can make out the picture.",
        ),
    )


def _by_style(name: str, settings: MathSticks, source: Source) -> Iterator[Comparison]:
    main = settings.main_style
    others = [style for style in settings.styles if style != main]
    notes = [f"A loss is from the {main} style, and is negative where a model does better."]
    if main == DEFAULT.name and source.picture_folders:
        notes.append(
            f"The default pictures are those of the source ({source.name}), and the others are "
            "drawn by matchbox, so a loss also holds any difference between the two artworks."
        )
    for regime in (regime for regime in settings.regimes if others and regime != "symbolic"):
        tasks = {style: _task_name(name, regime, style) for style in (main, *others)}
        yield Comparison(
            f"Loss by picture style ({_TITLES[name]}, {regime})",
            "Each model's accuracy on the same puzzles, drawn in each style.",
            tuple(tasks.values()),
            tuple(
                Contrast(f"Lost to {style}", (tasks[main],), (tasks[style],)) for style in others
            ),
            tuple(notes),
            name=f"{regime}-styles",
            verdict=False,
        )
