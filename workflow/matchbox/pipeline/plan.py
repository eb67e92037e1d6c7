"""What a config asks for: its tasks, and the rows of each. Mistakes surface before any job."""

from collections.abc import Iterator
from pathlib import Path

from matchbox.benchmarks.dataset.sources import local_files
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.download import release_root
from matchbox.benchmarks.mathsticks.templates import choose_template
from matchbox.config.model import Model, is_reserved
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.work = config.results / "work"
        self.models = {model.name: model for model in config.models}
        self.imports: dict[str, Path] = {}
        self.templates: dict[str, Json] = {}
        self.problem_files: list[Path] = []
        tasks = []
        if "mathsticks" in config.benchmarks:
            sticks = config.mathsticks
            if sticks.source == "release":
                self.release = release_root(config)
            self.imports = self._find_imports()
            regimes = [*sticks.regimes, *([sticks.import_regime] if self.imports else [])]
            self.templates = {regime: choose_template(config, regime) for regime in regimes}
            tasks += [f"mathsticks/{regime}" for regime in self.templates]
        if "arxivmath" in config.benchmarks:
            if config.arxivmath.source != "hub":
                self.problem_files = [path for path, _ in local_files(config.arxivmath.source)]
            tasks.append("arxivmath")
        self.rows = {task: rows for task in tasks if (rows := dict(self._rows(task)))}
        if not self.rows:
            raise MatchboxError("nothing to run: no entry of `models` takes part in `benchmarks`")

    def requests(self, task: str) -> Path:
        return self.work / task / "requests.jsonl"

    def _rows(self, task: str) -> Iterator[tuple[str, Json]]:
        """Who answers a task, in the form that scoring records."""
        benchmark, _, regime = task.partition("/")
        for model in self.config.models:
            if self._takes_part(model, benchmark, regime):
                yield model.name, describe_model(model)
        if regime == self.config.mathsticks.import_regime:
            for name, path in self.imports.items():
                origin = "release" if path.parent.name == release.ANSWERS else path.name
                yield name, {"name": name, "kind": "imported", "imported_from": origin}

    def _takes_part(self, model: Model, benchmark: str, regime: str) -> bool:
        if model.benchmarks is not None and benchmark not in model.benchmarks:
            return False
        if model.baseline == "pixel-solver" and regime in ("", "symbolic"):
            return False  # there is no picture to read
        return not regime or (
            regime in self.config.mathsticks.regimes
            and (model.regimes is None or regime in model.regimes)
        )

    def _find_imports(self) -> dict[str, Path]:
        imports: dict[str, Path] = {}
        taken = {name.lower(): "an entry of `models`" for name in self.models}
        for path in dict.fromkeys(self._import_paths()):
            name = path.stem
            if is_reserved(name) or not name.isprintable() or "{" in name or "}" in name:
                raise MatchboxError(f"{path}: {name!r} cannot be a row's name; rename the file")
            if name.lower() in taken:
                raise MatchboxError(
                    f"duplicate name {name!r}: both {path} and {taken[name.lower()]} have it; "
                    "give one of them another name"
                )
            taken[name.lower()] = str(path)
            imports[name] = path
        return imports

    def _import_paths(self) -> Iterator[Path]:
        for entry in self.config.mathsticks.import_results:
            if entry == "release" and self.config.mathsticks.source != "release":
                raise MatchboxError("`import_results: [release]` needs `source: release`")
            path = (
                self.release / release.ANSWERS if entry == "release" else Path(entry).expanduser()
            )
            if path.is_file():
                yield path
                continue
            files = [
                file
                for file in sorted(path.glob("[!.]*"))
                if file.suffix.lower() in (".json", ".jsonl") and not is_reserved(file.stem)
            ]
            if not files:
                raise MatchboxError(
                    f"mathsticks.import_results: {path} is no file, "
                    "nor a folder with .json or .jsonl files"
                )
            yield from files


def describe_model(model: Model) -> Json:
    row = {"name": model.name, "provider": model.provider}
    if model.baseline:
        return row | {"kind": "baseline", "model": model.baseline}
    return row | {"kind": "model", "price": model.price and dict(model.price), **model.asked}
