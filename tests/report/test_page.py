import os
import shutil
from importlib.util import find_spec

import pytest

from made_up import LONG_REPLY, ODD_NAME, ODD_REPLY

VISUAL = '[id="mathsticks/visual"]'


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    if not (program and find_spec("playwright")):
        stop = pytest.fail if os.getenv("CI") == "true" else pytest.skip
        stop("needs chromium on PATH, and playwright: uv sync --group browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium, results):
    """The report. Whatever a test does, it must log nothing and request nothing but itself."""
    url = (results / "report.html").as_uri()
    with chromium.new_page() as page:
        events = []
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(url)
        yield page
        assert events == [url]


def choose(page, **labels):
    for name, label in labels.items():
        page.select_option(f"[name={name}]", label=label)


def open_answer(page, position=0):
    page.locator("#answers button").nth(position).click()
    return page.get_by_role("dialog")


def test_a_heading_sorts_both_ways_with_blanks_last(page):
    table = page.locator(f"{VISUAL} .leaderboard")
    cells = table.locator("td[data-column=Accuracy]")
    table.get_by_role("button", name="Accuracy").click()
    assert cells.all_inner_texts() == ["100.0%", "≥40.0%", "0.0%", "0.0%"]
    page.keyboard.press("Enter")
    assert cells.all_inner_texts() == ["0.0%", "0.0%", "≥40.0%", "100.0%"]
    assert table.locator("[aria-sort=ascending]").inner_text() == "Accuracy"
    table.get_by_role("button", name="Rank").click()
    assert table.locator("tbody th").all_inner_texts()[::3] == ["able", "random baseline"]


def test_filters_combine_and_pages_turn(page):
    count = page.locator("#count")
    page.click("#next-page")
    assert count.inner_text() == "16 to 20 of 20"
    choose(page, model="patchy")
    assert count.inner_text() == "1 to 5 of 5"
    choose(page, outcome="unanswered")
    assert count.inner_text() == "1 to 3 of 3"
    choose(page, group="L2")
    assert page.locator("#answers button").all_inner_texts() == ["16-3=5"]
    page.fill("[name=search]", "8-9")
    assert count.inner_text() == "No answer matches."


def test_a_puzzle_shows_moves_board_reason_solutions_and_reply(page):
    item = open_answer(page, 4)
    for text in ("9-5=4, which is true", "results: 9-5=4", "6-2=4", r"\boxed{Move(B2, A2)}"):
        assert text in item.inner_text()
    assert item.locator("image").get_attribute("href").startswith("data:image/png")
    rings = [item.locator(f"circle.{kind}").get_attribute("cx") for kind in ("lifted", "laid")]
    assert rings == [str(2 * 256 + 218), "218"]
    assert item.locator(".arrow").count() == item.locator(".stick.moved").count() == 1


def test_a_problem_is_typeset(page):
    choose(page, task="Sample maths problems")
    item = open_answer(page)
    assert "ℝ" in item.locator(".problem math").text_content()
    gold, extracted = item.locator(".formula math").all()
    above, below = (part.bounding_box()["y"] for part in gold.locator("mfrac > *").all())
    assert above < below
    assert extracted.text_content() == "x/2"


def test_the_keyboard_steps_through_every_answer_of_every_task(page):
    for task in page.locator("[name=task] option").all_inner_texts():
        choose(page, task=task)
        total = int(page.inner_text("#count").split()[-1])
        page.locator("#answers button").first.press("Enter")
        titles = set()
        for _ in range(total):
            titles.add(page.inner_text("#item-title"))
            assert page.locator("dialog :is(img, script, a, [href]:not(image))").count() == 0
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Escape")
        assert len(titles) == total
        page.wait_for_selector("#answers tr:last-child button:focus")


def test_odd_names_and_replies_stay_text(page):
    line = page.locator(f"{VISUAL} .leaderboard tr", has_text="=1+1").inner_text()
    assert ODD_NAME in line and "</script><b>P</b>| Q" in line
    assert page.locator("[onerror]").count() == 0
    choose(page, model=ODD_NAME)
    reply = open_answer(page).locator("pre")
    assert reply.evaluate("pre => pre.textContent.split('').map(c => c.charCodeAt())") == list(
        map(ord, ODD_REPLY)
    )


def test_a_long_reply_is_there_in_full(page):
    choose(page, model=ODD_NAME, group="L4")
    item = open_answer(page)
    item.get_by_role("button", name="Show all").click()
    assert item.locator("pre").text_content() == LONG_REPLY


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert open_answer(page).evaluate("dialog => dialog.scrollWidth") <= 360


def test_cost_is_plotted_only_where_prices_are_set(page):
    assert page.locator(f"{VISUAL} .cost img").evaluate("image => image.naturalWidth") > 0
    assert page.locator('[id="mathsticks/read"] .cost').count() == 0
