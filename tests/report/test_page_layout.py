"""The page on any screen, and on paper."""

import re
from collections import Counter
from itertools import combinations
from math import hypot

import pytest

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
BOXES = "marks => marks.map(mark => mark.getBoundingClientRect().toJSON())"
# Text that reaches outside the box which should hold it.
SPILLING = """marks => marks.filter((mark) => {
  const [own, outer] = [mark, mark.parentElement].map((e) => e.getBoundingClientRect());
  return own.width && (own.left < outer.left - 0.5 || own.right > outer.right + 0.5);
}).map((mark) => mark.textContent)"""


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 2 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 2


@pytest.mark.parametrize("width", [360, 1400])
def test_nothing_overflows_and_no_label_is_clipped_or_covered(tab, crowd, width):
    page = tab.open(crowd, width=width).page
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.eval_on_selector_all(".stack b, .tag", SPILLING) == []
    assert page.locator(".stack b:visible").count() > 70
    names = page.eval_on_selector_all(".point > span", BOXES)
    assert len(names) == 80 and not any(overlap(a, b) for a, b in combinations(names, 2))
    assert all(box["left"] >= 0 and box["right"] <= width for box in names)
    for view in ("answers", "items", "compare"):
        tab.click(f"#views [data-view={view}]")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_wide_formula_scrolls_and_says_so(tab, crowd):
    tab.open(crowd, "#answers", width=390).click("#matches tbody a")
    assert tab.page.evaluate("reading.scrollWidth") <= 390
    formula = tab.page.locator(".question .displayed")
    assert formula.get_attribute("data-more") == "right"
    formula.evaluate("box => box.scrollLeft = box.scrollWidth")
    tab.page.wait_for_selector(".question .displayed[data-more=left]")
    assert formula.locator("mn").last.evaluate("end => end.getBoundingClientRect().right") < 390


def test_a_large_board_is_seen_whole_on_a_phone_and_can_be_enlarged(tab, results):
    tab.open(results, "#answers?task=mathsticks/visual&slice.level=L4", width=390)
    tab.click("#matches tbody a")
    sizes = "labels => labels.map(l => parseFloat(getComputedStyle(l).fontSize) * l.getCTM().a)"
    assert min(tab.page.eval_on_selector_all("svg text", sizes)) >= 11
    picture = tab.page.locator(".question img")
    assert 300 < picture.bounding_box()["width"] <= 390
    assert tab.click(".question .zoom") and picture.bounding_box()["width"] >= 8 * 256 / 2


@pytest.mark.parametrize("width", [390, 1400])
def test_a_label_stands_by_its_own_point_or_has_a_line_to_it(tab, study, width):
    def gap(box, dot):
        across = max(box["left"] - dot["x"], dot["x"] - box["right"], 0)
        return hypot(across, max(box["top"] - dot["y"], dot["y"] - box["bottom"], 0))

    charts = tab.open(study, width=width).page.locator(".chart.labelled").all()
    for chart in charts:
        dots, labels = (chart.locator(s).evaluate_all(BOXES) for s in (".point", ".point > span"))
        leaders = chart.locator(".leader").evaluate_all("all => all.map(line => line.offsetWidth)")
        for own, label, leader in zip(dots, labels, leaders, strict=True):
            nearest_other = min(gap(label, dot) for dot in dots if dot is not own)
            assert nearest_other > 12 and (leader or gap(label, own) < 10)
    keyed = [chart.locator(".chart-key").is_visible() for chart in charts]
    assert len(charts) == 10 and all(keyed) == (width == 390)
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_theme_follows_the_system(tab, results, chromium_only):
    def lightness(selector, name):
        colour = tab.page.eval_on_selector(selector, f"e => getComputedStyle(e).{name}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765

    tab.open(results).page.emulate_media(color_scheme="dark")
    assert lightness("html", "backgroundColor") < 0.2 < 0.8 < lightness("td", "color")
    tab.page.emulate_media(media="print")
    assert lightness("td", "color") < 0.2
    tab.page.emulate_media(media="screen", color_scheme="light", forced_colors="active")
    assert lightness(".track .interval", "backgroundColor") < 0.5
    assert lightness(".stack .correct", "backgroundColor") < 0.5


def test_print_loses_nothing_repeats_table_headings_and_orphans_none(tab, crowd, chromium_only):
    def squeezed(text):
        return "".join(text.replace("ﬁ", "fi").split())

    def contents(selector):
        return list(map(squeezed, tab.page.locator(selector).all_text_contents()))

    def lowest_line(page):
        """Text is not in a PDF in the order in which it stands on the page."""
        text = page.get_textpage()
        bottom = min(text.get_rect(n)[1] for n in range(text.count_rects()))
        return squeezed(text.get_text_bounded(bottom=bottom, top=bottom + 6))

    pdf = pytest.importorskip("pypdfium2").PdfDocument(tab.open(crowd).page.pdf(format="A4"))
    printed = squeezed("".join(page.get_textpage().get_text_bounded() for page in pdf))
    headings = set(contents("#scores :is(h2, h3, h4, summary)"))
    wanted = Counter(contents(".sortable :is(th, td)")) | Counter(headings)
    assert len(contents(".sortable th[scope=col]")) > 60
    assert [text for text, count in wanted.items() if printed.count(text) < count] == []
    assert headings.intersection(map(lowest_line, pdf)) == set()
    assert tab.count("details[open], .printed") == 0
    # The paired tests take many pages, and each must say which models its columns are.
    pages = [page.get_textpage().get_text_bounded() for page in pdf]
    with_tests = [text for text in pages if text.count("1.000") > 5]
    assert len(with_tests) > 3 and all(re.search(r"Model\b", text) for text in with_tests)
