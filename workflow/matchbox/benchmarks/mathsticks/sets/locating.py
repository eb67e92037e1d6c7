"""Find what `mathsticks.source` names."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.download import release_root
from matchbox.benchmarks.mathsticks.sets.source import Source
from matchbox.benchmarks.mathsticks.settings import MathSticks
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
