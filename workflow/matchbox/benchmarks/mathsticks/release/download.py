"""Find the MathSticks release on disk, downloading it the first time."""

import shutil
import tarfile
import tempfile
from pathlib import Path

from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.settings import settings_of
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import sha256
from matchbox.core.locks import lock
from matchbox.core.progress import say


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

    pooch.get_logger().setLevel("WARNING")  # its notes are advice for programmers who call it
    say(f"Downloading the MathSticks release from {url}")
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        unpacked = Path(scratch, "unpacked")
        try:
            archive = pooch.retrieve(url, archive_sha256, fname="release", path=scratch)
            _unpack(archive, unpacked)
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


def _unpack(archive: str, folder: Path) -> None:
    """Plain files only, and only inside the folder. Python 3.11.2's `extractall` has no filter."""
    folder.mkdir()
    with tarfile.open(archive) as tar:
        for member in tar:
            path = (folder / member.name).resolve()
            if not path.is_relative_to(folder.resolve()):
                raise ValueError(f"{member.name!r:.80} would lie outside the release's folder")
            if member.isfile() and (content := tar.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with content, path.open("wb") as file:
                    shutil.copyfileobj(content, file)
