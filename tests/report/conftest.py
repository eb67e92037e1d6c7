import os
import shutil
from importlib.util import find_spec

import pytest

from browsing import Tab, page_of
from made_up import varied_rows, write_results
from made_up_crowd import crowd_rows
from made_up_study import write_study

BROWSER = os.getenv("MATCHBOX_BROWSER", "chromium")


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("results"), varied_rows())


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("crowd"), *crowd_rows())


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_study(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(BROWSER)
    if not (program and find_spec("playwright")):
        stop = pytest.fail if os.getenv("CI") == "true" else pytest.skip
        stop(f"needs {BROWSER} on PATH, and playwright: uv sync --group browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if "firefox" in BROWSER:
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def browser_page(browser):
    """One for all of a module's tests, since a new one costs more than most tests do."""
    return browser.new_page()


@pytest.fixture
def tab(browser_page):
    """Whatever a test does, the page must log nothing and request nothing but its own files."""
    tab = Tab(browser_page)
    yield tab
    tab.stop_listening()
    assert tab.incidents == []


@pytest.fixture
def chromium_only(browser_page):
    if "firefox" in BROWSER:
        pytest.skip("playwright cannot do this in Firefox")
    yield
    browser_page.emulate_media(media="null", color_scheme="light", forced_colors="none")
