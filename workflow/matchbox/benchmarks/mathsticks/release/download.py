"""Find the MathSticks release on disk, downloading it the first time."""

import tarfile
import tempfile
from pathlib import Path

from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.settings import settings_of
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import sha256
from matchbox.core.locks import lock


def release_root(config: Config) -> Path:
    settings = settings_of(config)
    if settings.release_dir:
        if not (settings.release_dir / release.POOL).is_file():
            raise MatchboxError(
                f"mathsticks.release_dir: {settings.release_dir} has no {release.POOL}"
            )
        return settings.release_dir
    root = config.downloads / f"mathsticks-{(settings.release_sha256 or release.COMMIT)[:12]}"
    if not root.is_dir():
        with lock(config.downloads / "lock", wait=True):
            if not root.is_dir():
                _download(settings.release_url or release.URL, settings.release_sha256, root)
    return root


def _download(url: str, archive_sha256: str | None, root: Path) -> None:
    import pooch

    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        unpacked = Path(scratch, "unpacked")
        try:
            archive = pooch.retrieve(url, archive_sha256, fname="release", path=scratch)
            with tarfile.open(archive) as tar:
                tar.extractall(unpacked, filter="data")
        except (OSError, ValueError, EOFError, tarfile.TarError) as error:
            raise MatchboxError(
                f"could not download the MathSticks release from {url} ({error}); "
                "with a copy on disk, set mathsticks.release_dir"
            ) from None
        top = next((path.parent for path in sorted(unpacked.glob(f"*/{release.POOL}"))), unpacked)
        # GitHub does not promise that an archive's bytes stay the same, so its files are checked.
        for name, expected in ({} if archive_sha256 else release.SHA256).items():
            if not (top / name).is_file() or sha256((top / name).read_bytes()) != expected:
                raise MatchboxError(f"{url} is not the pinned release: {name} has another hash")
        top.rename(root)
