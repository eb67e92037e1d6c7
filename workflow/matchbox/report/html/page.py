"""report.html: one file that needs no network."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from matchbox import __version__
from matchbox.core import wording
from matchbox.report.html.browser import Browser
from matchbox.report.paper.plots import cost_svg
from matchbox.report.results import Results
from matchbox.report.tables.comparisons import comparison_tables
from matchbox.report.tables.details import detail_tables, provenance
from matchbox.report.tables.leaderboard import Leaderboard

_WEB = Path(__file__).parent / "web"


def page(results: Results) -> str:
    environment = Environment(
        loader=FileSystemLoader(_WEB),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        wording=wording,
        asset=_asset,
        cost_plot=_cost_plot,
        detail_tables=detail_tables,
        provenance=provenance,
    )
    return environment.get_template("report.html").render(
        results=results,
        regimes=comparison_tables(results),
        browser=Browser(results),
        version=__version__,
    )


def _asset(name: str | Path) -> Markup:
    return Markup((_WEB / name).read_text(encoding="utf-8"))


def _cost_plot(board: Leaderboard) -> str:
    return "data:image/svg+xml;base64," + b64encode(cost_svg(board.priced).encode()).decode()
