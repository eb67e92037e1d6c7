"""From the `mathsticks` settings to its tasks."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from matchbox.benchmarks.import_files import import_files
from matchbox.benchmarks.interface import Asking, Benchmark, Comparison, Contrast, Import, Offer
from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.figures import provider
from matchbox.benchmarks.mathsticks.sets.locating import find_source
from matchbox.benchmarks.mathsticks.sets.source import Source
from matchbox.benchmarks.mathsticks.settings import MathSticks, Regime, settings_of
from matchbox.benchmarks.mathsticks.templates import choose_template, read_template
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.task import Prompt, Task

SECTIONS = {"mathsticks": (MathSticks, MathSticks)}
COLUMNS = {"level": int, **dict.fromkeys(KEY_SLICES, str)}

_BASELINES = ("pixel-solver", "random")
_SLICES = {
    "level": "Accuracy by level",
    "moves": "By the moves that a solution takes",
    "multiplicity": "By the number of solutions",
    "operator_change": "By whether the operator must change",
}


def offers(config: Config) -> list[Offer]:
    return [Offer("mathsticks", get_args(Regime), _BASELINES)]


def plan(name: str, config: Config) -> Benchmark:
    settings, folder = settings_of(config), config.results / name
    source = find_source(settings, config, folder)
    imports = list(_imports(name, settings, source.release))
    regimes = dict.fromkeys([*settings.regimes, *([settings.import_regime] if imports else [])])
    return Benchmark(
        name,
        [_asking(name, regime, source, config) for regime in regimes],
        prepared=[folder / "subset.jsonl", folder / "image"],
        sources=[source.pool] if source.pool else [],
        stages={"settings": settings, "source": source},
        imports=imports,
        comparison=_comparison(name),
        appendices=[config.results / "work" / name / "audit.json"] if source.release else [],
    )


def read_prompt(task: Task, path: Path) -> Prompt:
    return read_template(path, task.regime)


def _asking(name: str, regime: str, source: Source, config: Config) -> Asking:
    settings, folder = settings_of(config), config.results / name
    task = Task(
        f"{name}/{regime}",
        "mathsticks",
        f"MathSticks, {regime}",
        source.name,
        "transcription" if regime == "read" else settings.scoring,
        "level",
        _SLICES,
        {
            "subset": folder / "subset.jsonl",
            "pictures": folder / "image",
            "seed": settings.seed,
            "max_moves": settings.max_moves,
            "origin": source.origin,
            "data_version": source.version,
        },
    )
    baselines = ("random",) if regime == "symbolic" else _BASELINES  # it has no picture to read
    return Asking(task, choose_template(config, regime), baselines, regime not in settings.regimes)


def _imports(name: str, settings: MathSticks, root: Path | None) -> Iterator[Import]:
    if "release" in settings.import_results and not root:
        raise MatchboxError("`import_results: [release]` needs `source: release`")
    paths = (
        root / release.ANSWERS if root and entry == "release" else Path(entry).expanduser()
        for entry in settings.import_results
    )
    task = f"{name}/{settings.import_regime}"
    for path in dict.fromkeys(import_files("mathsticks.import_results", paths)):
        if path.parent.name == release.ANSWERS:
            yield Import(path.stem, path, task, provider(path.stem), "release")
        else:
            yield Import(path.stem, path, task)


def _comparison(name: str) -> Comparison:
    visual, text, symbolic, read = (f"{name}/{r}" for r in ("visual", "text", "symbolic", "read"))
    return Comparison(
        "Seeing or reasoning?",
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
            "A low score in read shows directly that a model cannot make out the picture.",
        ),
    )
