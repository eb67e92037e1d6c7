"""report.html: one file that needs no network."""

from html import escape

from matchbox.report.overview import overview
from matchbox.report.results import Results


def page(results: Results) -> str:
    return f'<!doctype html><meta charset="utf-8"><pre>{escape(overview(results))}</pre>'
