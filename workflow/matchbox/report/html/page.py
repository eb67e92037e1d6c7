"""report.html: a page that needs no network, and can reach none."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from matchbox import __version__
from matchbox.core import wording
from matchbox.core.files import replacing
from matchbox.report.html.axes import Axis
from matchbox.report.html.catalogue import catalogue
from matchbox.report.html.links import address, address_of
from matchbox.report.html.shelves import BESIDE, Shelves
from matchbox.report.results import Results
from matchbox.report.tables import charts, notes, release_dates
from matchbox.report.tables.accuracy import Estimate
from matchbox.report.tables.comparisons import comparison_tables
from matchbox.report.tables.details import detail_tables
from matchbox.report.tables.provenance_words import provenance

_WEB = Path(__file__).parent / "web"


def write_page(results: Results, path: Path) -> list[Path]:
    """Return the files that it wrote beside the page, if the study is too large for one."""
    # Not the system's folder, which can be in memory.
    with TemporaryDirectory(dir=path.parent, prefix=".report-") as scratch:
        shelves = Shelves(Path(scratch))
        tasks = catalogue(results, shelves)
        beside = shelves.close()
        files = list(shelves.write(beside, path.parent))
        script = _joined((_WEB / "scripts").glob("*.js"))
        pieces = (
            _templates()
            .get_template("report.html")
            .generate(
                results=results,
                comparisons=comparison_tables(results),
                index={
                    "tasks": tasks,
                    "shelves": shelves.index(),
                    "folder": BESIDE,
                    "meanings": wording.OUTCOME_MEANINGS,
                    "pValues": notes.P_VALUES,
                },
                beside=beside,
                packs=shelves.embedded(beside),
                style=_joined((_WEB / "styles").glob("*.css")),
                script=script,
                script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            )
        )
        with (
            replacing(path) as temporary,
            temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
        ):
            file.writelines(pieces)
    return files


def _joined(files: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(files))


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_WEB),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        address=address,
        address_of=address_of,
        Axis=Axis,
        charts=charts,
        detail_tables=detail_tables,
        Estimate=Estimate,
        notes=notes,
        provenance=provenance,
        release_dates=release_dates,
        version=__version__,
        wording=wording,
    )
    return environment
