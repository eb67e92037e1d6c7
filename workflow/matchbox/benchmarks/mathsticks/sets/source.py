"""Where puzzles and pictures come from: the generator, the release, a file or the hard set."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.download import release_root
from matchbox.benchmarks.mathsticks.sets.selection import Source
from matchbox.benchmarks.mathsticks.settings import MathSticks, PuzzleSet, settings_of
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import file_sha256


def find_source(settings: MathSticks, config: Config, results: Path) -> Source:
    if settings.file:
        return _users_file(settings.file, settings.image_dir, results)
    if settings.image_dir:
        raise MatchboxError("mathsticks.image_dir needs a puzzle file as mathsticks.source")
    if settings.source == "release":
        return _release(release_root(config))
    origin = "generated, so scores do not compare with published ones"
    return Source("generated", origin, "every puzzle, generated from the rules")


def _release(root: Path) -> Source:
    pool = root / release.POOL
    is_pinned = file_sha256(pool) == release.SHA256[release.POOL]
    version = f"the release at commit {release.COMMIT[:12]}" if is_pinned else _file_version(pool)
    origin = "drawn from the release, but not its public subset"
    return Source("release", origin, version, pool, (root / "image",))


def _users_file(file: Path, image_dir: Path | None, results: Path) -> Source:
    if not file.is_file():
        raise MatchboxError(f"mathsticks.source: {file} is not generated, release or a file")
    if image_dir and not image_dir.is_dir():
        raise MatchboxError(f"mathsticks.image_dir: {image_dir} is not a folder")
    for path in filter(None, [file, image_dir]):
        if path.resolve().is_relative_to(results.resolve()):
            raise MatchboxError(
                f"{path} is inside {results}, which this run writes; "
                "use a copy of it, or another `results` folder"
            )
    folders = (image_dir,) if image_dir else (file.parent / "image", file.parent)
    return Source("file", f"from {file.name}", _file_version(file), file, folders)


def _file_version(file: Path) -> str:
    return f"{file.name}, sha256 {file_sha256(file)[:12]}"


HARD = "mathsticks-hard"
# The hard set is kept as a list, so that no run waits for its search.
HARD_EQUATIONS = Path(__file__).with_name("hard.csv")
# The list is these settings' pool, in its order.
_PRESET = {
    "max_moves": 3,
    "only": {"moves": ["three"], "multiplicity": ["unique"]},
    "balance": "operator_change",
    "seed": 2026,
    "pool_per_level": 25,
    "per_level": 25,
}


def hard_settings(config: Config) -> MathSticks:
    """The preset, its own section, and how the `mathsticks` section has puzzles shown."""
    shown = settings_of(config).model_dump(include={"regimes", "styles", "import_regime"})
    own = config.section(HARD, PuzzleSet).model_dump()
    return MathSticks.model_validate({**_PRESET, **shown, **own})


def hard_source() -> Source:
    version = f"the frozen set {file_sha256(HARD_EQUATIONS)[:12]}"
    return Source("frozen", f"from {version}", version, HARD_EQUATIONS)
