"""From a number to its answers, and back again."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest

from browsing import DRAWN
from made_up import plan_in, puzzle_row, results_of, write_pictures
from made_up_crowd import BAD_GOLD, UNSOLVED
from made_up_study import FACTS, SYSTEM, TEMPLATE
from matchbox.core.wording import percent
from matchbox.report.html.page import write_page

VISUAL = '[id="task/mathsticks/visual"]'
IDS = "#matches td:first-child small"
# Follows the links of the scores, each address once, and reports what each said and opened.
FOLLOW = f"""async () => {{
  const [links, found] = [new Map(), new Map()];
  // Laying the lists out, and saving each position for Back, would take most of the time.
  matches.style.contentVisibility = "hidden";
  history.replaceState = () => {{}};
  const text = (selector) =>
    [...document.querySelectorAll(selector)].map((e) => e.textContent).join(" ");
  for (const link of document.querySelectorAll("#scores a")) {{
    const cell = link.closest("td, th");
    const seen = {{
      href: link.getAttribute("href"),
      text: link.textContent.trim(),
      title: link.title,
      column: cell?.closest("table").tHead.rows[0].cells[cell.cellIndex].textContent ?? "",
    }};
    links.set(JSON.stringify(seen), seen);
    if (found.has(seen.href)) continue;
    link.click();
    await ({DRAWN})();
    found.set(seen.href, {{
      heading: document.activeElement.textContent,
      count: text("#count"),
      finding: text("#matches .finding"),
      facts: Object.fromEntries(
        [...matches.querySelectorAll("dt")].map((e) => [e.textContent, e.nextSibling.textContent]),
      ),
      parts: [...matches.querySelectorAll(".parts td:nth-child(2)")].map((e) => e.textContent),
      ids: text("#matches td:first-child small"),
      warning: text(".warning:not(noscript *)"),
    }});
  }}
  return [...links.values()].map((link) => ({{ ...link, ...found.get(link.href) }}));
}}"""


def kind_of_link(href, text, title, column, heading, count, finding, facts, parts, ids, warning):
    """Check that a link opened what it stood for, and say what kind of link it is."""
    listed = int((re.search(r"(\d+) (?:answer|item)", count) or [0, 0])[1])
    plain = text.lstrip("≥")
    assert not warning
    if "?" not in href:
        assert heading == text
        return "contents"
    if href.startswith("#setup"):
        assert heading == text and "Prompt text" in facts
        return "name"
    if found := re.search(r"(\d+ of (\d+)), 95% interval (\S+ to [\d.]+%)", title):
        assert facts["95% interval"].startswith(found[3])
        assert f": {found[1]} correct" in finding and listed == int(found[2])
        return "plotted mark"
    if "tasks=summary" in href:
        counts = [tuple(map(int, part.split("/"))) for part in parts]
        mean = percent(fmean(right / total for right, total in counts))
        assert listed == sum(total for _, total in counts) and len(counts) > 2
        assert column != "Mean" or (plain == mean and f"a mean of {text} over" in finding)
        assert column == "Mean" or facts["95% interval"].startswith(text)
        return f"summary's {column}"
    if column == "95% interval":
        assert facts[column].startswith(text) and listed
        return "interval"
    if column == "Drop":
        drop, ends = text.removesuffix(")").split(" (")
        assert f"a drop of {drop} points" in finding and facts["95% interval"].startswith(ends)
        assert len(parts) == 2 and listed == sum(int(part.split("/")[1]) for part in parts)
        return column
    if column == "Rank (range)":
        rank, *places = re.findall(r"\d+", text)
        assert facts["Rank"].startswith(f"{rank} of ") and " to ".join(places) in facts["Rank"]
        return "rank"
    if column == "Tool calls":
        assert facts[column] == f"{text} in {listed} answers."
        return column
    if column == "Turns an answer":
        assert facts["Turns"].endswith(f"in {listed} answers, or {text} an answer.")
        return column
    if text.endswith((" item", " items")) and text[0].isdigit():
        assert count.endswith(text)
        return "slice's items"
    if column == "Id":
        assert ids.split()[-1] == text and listed == 1
        return "id"
    if column.startswith("pass@") or column == "Majority vote":
        share = plain.split()[0]
        assert (f"{column} is {share}" if "@" in column else f": {share}") in finding
        assert "item" in count and listed == sum(map(int, re.findall(r" on (\d+)", finding)))
        return column[:5]
    if href.startswith("#compare") and "versus_task" in href:
        loss, *ends = re.findall(r"≥?-?[\d.]+", text)
        assert f"loses {loss} points" in finding and " to ".join(ends) in finding
        return "loss"
    if href.startswith("#compare") and "versus" in href:
        assert f"p-value of {text.lstrip('▲▼ ')}," in finding
        return "p-value"
    if column.endswith(" tokens"):
        assert f"{plain} {column.split()[0]}" in facts["Tokens"]
        return "tokens"
    if plain.startswith("$"):
        assert f"{plain} {'a correct' if column == 'Cost per correct' else 'for'}" in facts["Cost"]
        return "cost"
    if column == "If undecided right":
        assert f"be {plain} if every undecided" in facts["Bounds"]
        return "if undecided"
    if found := re.fullmatch(r"(\d+)/(\d+)", text):
        assert f": {found[1]} of {found[2]} correct" in finding or listed == int(found[1])
        return column
    if found := re.fullmatch(r"(\d+)(?: \(.*\))?|≥?[\d.]+% \((\d+)\)", text):
        assert listed == int(found[1] or found[2])
        return "count"
    if found := re.match(r"≥?[\d.]+%", text):
        assert f"correct, {found[0]}." in finding
        assert facts["95% interval"].startswith(text.partition(" (")[2].rstrip(")"))
        return "accuracy"
    if re.match(r"[\d.]+", plain):
        numbers = re.findall(r"[\d.]+", plain)  # a plot gives no ends
        assert re.findall(r"([\d.]+\.\d)%", facts["Misses"])[: len(numbers)] == numbers
        return "loss from perfect"
    assert count and not re.search(r"\d", text)
    return "no number"


def test_every_link_of_a_study_opens_the_count_that_was_clicked(tab, study):
    links = tab.open(study).page.evaluate(FOLLOW)
    kinds = Counter(kind_of_link(**link) for link in links)
    assert kinds.total() > 300 and set(kinds) == {
        *("contents", "name", "plotted mark", "id", "pass@", "Major", "loss", "p-value", "tokens"),
        *("cost", "if undecided", "Correct", "By rules", "Correct before", "Correct after"),
        *("count", "accuracy", "loss from perfect", "no number", "rank", "slice's items", "Drop"),
        *("summary's Mean", "summary's 95% interval", "interval", "Tool calls", "Turns an answer"),
    }
    unlinked = tab.page.locator("#scores td.number:not(:has(a))").all_text_contents()
    assert set(unlinked) <= {"", "–", "0", "0.0% (0)"}
    followed = " ".join(link["href"] for link in links)
    conditions = "diagnosis=misread confusion= judge=not by=judge by=override model=class no_answer"
    conditions += " try=2 used=a+tool used=a+reprompt"
    assert [condition for condition in conditions.split() if condition not in followed] == []


def test_a_mean_a_drop_and_a_rank_lead_on_to_their_parts(tab, study):
    tab.open(study).click("#summary td[data-column=Mean] a")
    share = tab.text(".parts tr:has-text('Trees') td")
    assert share.replace("/", " of ") in tab.click(".parts a:text('Trees')").text(
        "#matches .finding"
    )
    tab.go("#answers?task=arxivmath&model=large-low&around=2026-02").click(".parts a", 1)
    assert tab.text("#count") == "18 answers" and "2026-01" not in tab.text(".list")
    rival = tab.go("#answers?task=trees&model=small").text(".working a")
    assert tab.click(".working a").texts(".sides b") == ["small", rival]


def test_a_score_leads_to_its_answers_and_back(tab, results):
    tab.open(results).click(f'{VISUAL} .leaderboard tr:has-text("patchy") a:text-is("≥40.0%")')
    assert tab.text("#count") == "5 answers"
    assert tab.texts(".tally a") == ["2 correct", "3 unanswered"]
    assert tab.texts(".list .absent") == ["No reply was had: HTTP 500"] * 3
    assert tab.back().page.is_visible(VISUAL)


def test_a_link_restores_the_place_after_reload_and_back(tab, crowd):
    tab.open(crowd, "#answers").choose("task", "Sample maths problems")
    tab.choose("outcome", "not correct").choose("slice.field", "odd & rare").search("walks of")
    tab.click("#sort-Model").click("#sort-Model").click("#next-page-top")
    listed = tab.text("#matches")
    assert tab.text("#count").startswith("26 to 50 of ")
    tab.click("#matches tbody a", 2).press("ArrowRight")
    opened = tab.text("#reader")
    assert tab.text("#position").startswith("29 of ")

    assert tab.reload().text("#reader") == opened
    assert tab.back().text("#matches") == listed and not tab.is_reading
    assert tab.page.input_value("[name=q]") == "walks of"
    assert tab.page.input_value('[name="slice.field"]') == "odd & rare"
    assert tab.back().text("#count").startswith("1 to 25 of ")


def test_the_scores_keep_their_order_folds_and_scroll(tab, crowd):
    tab.open(crowd).click(".leaderboard th[data-column=Cost]").click('summary:text("Paired tests")')
    names = tab.texts(".leaderboard tbody th")
    link = tab.page.locator("details[open] td a").first
    link.scroll_into_view_if_needed()
    scrolled = tab.page.evaluate("scrollY")
    assert tab.click("details[open] td a").text("#listing-title") == "Compare"
    for restore in (tab.back, tab.reload):
        assert restore().texts(".leaderboard tbody th") == names
        assert tab.texts("details[open] summary") == ["Paired tests"]
        assert tab.page.evaluate("scrollY") == pytest.approx(scrolled, abs=2) and scrolled > 1000


def test_a_heading_sorts_both_ways_with_blanks_last(tab, results):
    table = f"{VISUAL} .leaderboard"
    cells = f"{table} td[data-column=Accuracy]"
    tab.open(results).click(f"{table} th[data-column=Accuracy] button")
    assert tab.texts(cells) == ["100.0%", "≥40.0%", "0.0%", "0.0%"]
    assert tab.press("Enter").texts(cells) == ["0.0%", "0.0%", "≥40.0%", "100.0%"]
    assert tab.text(f"{table} [aria-sort=ascending]") == "Accuracy"
    tab.click(f"{table} th[data-column^=Rank]")
    assert tab.texts(f"{table} tbody th")[::3] == ["able", "random baseline"]


def test_every_slice_is_a_filter_and_filters_combine(tab, results):
    tab.open(results, "#answers?task=mathsticks/visual")
    assert tab.texts("#filters label > span")[3:6] == ["Diagnosis", "Level", "Moves"]
    assert tab.choose("outcome", "not correct").text("#count") == "13 answers"
    assert tab.choose("model", "patchy").text("#count") == "3 answers"
    assert tab.choose("slice.level", "L2").texts("#matches tbody a") == ["16-3=5"]
    assert tab.choose("task", "Sample maths problems").text("#count") == "5 answers"


def test_items_that_none_solved_and_a_wrong_answer_that_all_share(tab, crowd):
    tab.open(crowd).click("text=Items that no model solved")
    assert [text.split()[-1] for text in tab.texts(IDS)] == [BAD_GOLD, UNSOLVED]
    tab.click("#show-agreed")
    assert [text.split()[-1] for text in tab.texts(IDS)] == [BAD_GOLD]
    assert "from 40 models" in tab.text(".list tbody")  # as 1/2, 0.5 and \frac12
    assert tab.click("#matches tbody a").count("#every-answer tbody tr") == 41
    tab.click('#every-answer a:text-is("model-09")')
    assert "Token m9n7z" in tab.text(".reply")


def test_a_baseline_hides_no_unsolved_item_and_is_no_second_voice(tab, results):
    tab.open(results, "#items?task=mathsticks/visual")
    assert tab.texts(".list td:nth-child(2)") == ["2 of 3"] * 2 + ["1 of 3"] * 3


def test_two_models_stand_side_by_side_where_they_differ(tab, results):
    tab.open(results, "#compare?task=mathsticks/visual&model=patchy&versus=able")
    assert tab.texts(".tiles b") == ["3", "0", "3", "2", "0"]
    assert "p-value of 1.000" in tab.text("#matches .finding")
    assert "On 3 items where they differ, a reply or a verdict is missing" in tab.text("#matches")
    assert tab.click("#matches tbody a").texts(".card .outcome") == ["unanswered", "correct"]


def test_one_model_in_two_tasks_is_tested(tab, results):
    tab.open(results, "#compare?task=mathsticks/visual&model=able")
    tab.choose("versus_task", "MathSticks, symbolic")
    assert tab.texts(".sides b") == ["able in MathSticks, visual", "able in MathSticks, symbolic"]
    assert tab.texts(".tiles b") == ["0", "0", "0", "5", "0"]
    finding = tab.text("#matches .finding")
    assert "loses 0.0 points on the same 5 items" in finding and "not significant" in finding


def test_another_task_keeps_the_two_models_or_says_which_did_not_take_it(tab, study):
    def pair():
        return [tab.page.input_value(f"[name={name}]") for name in ("model", "versus")]

    before = tab.open(study, "#compare?task=mathsticks/visual") and pair()
    assert tab.choose("task", "Sample maths problems") and pair() == before
    tab.choose("versus", "large-low").choose("task", "Trees")
    assert tab.text("#matches") == "Trees has no model “large-low”." and pair()[1] == "large-low"
    assert tab.choose("versus", "small").texts(".sides b") == [before[0], "small"]


def test_compare_sorts_by_the_count_that_it_shows(tab, study):
    tab.open(study, "#compare?task=arxivmath&model=large-high&versus=small")
    for side, column in ((2, "First"), (3, "Second")):
        cells = tab.click(f"#sort-{column}").texts(f"#matches td:nth-child({side})")
        counts = [int(cell[0]) for cell in cells]
        assert counts == sorted(counts) and len(set(counts)) > 2


def test_the_same_moves_in_another_order_are_the_same_wrong_answer(tab, tmp_path):
    said = {
        "a": "Move(A1, B2), Move(A3, C5)",
        "b": "Move(A3, C5), Move(A1, B2)",
        "c": "Move(A1, C5), Move(A3, B2)",
        "d": "Move(B2, A1), Move(C5, A3)",
    }
    rows = [puzzle_row(name, lambda _, m=moves: rf"\boxed{{{m}}}") for name, moves in said.items()]
    write_pictures(tmp_path)
    write_page(replace(results_of(*rows), tasks=plan_in(tmp_path).tasks), tmp_path / "report.html")
    tab.open(tmp_path, "#items?show=agreed")
    assert tab.texts("#matches td:last-child small") == ["from 3 models"] * 5


def test_a_link_from_another_report_says_what_is_lacking_and_opens_nothing_else(tab, results):
    tab.open(results)
    item = "#answers?task=arxivmath&item=sample/1"
    for address, said in {
        "#items?task=gone": "no task “gone”",
        "#task/gone": "no section “task/gone”",
        "#compare?model=gone": "no model “gone”",
        "#items?model=gone&solved=any": "no model “gone”",
        "#setup?model=gone": "no model “gone”",
        "#answers?item=gone": "no item “gone”",
        "#items?ids=[%22a": "list of items is damaged",
        "#answers?model=gone&page=-9&sort=x&outcome=constructor&slice.x=%": "no model “gone”",
        f"{item}&of=gone": "no answer of “gone”",
        f"{item}&of=able&repeat=9": "no answer of “able” in repeat 9",
    }.items():
        assert said in tab.go(address).text(".warning:visible")
        assert tab.count(".reply") == 0


def test_sorts_outlast_a_change_of_view_and_a_reload(tab, study):
    cells = '[id="task/arxivmath"] .leaderboard tbody th'
    unsorted = tab.open(study).texts(cells)
    names = tab.click('[id="task/arxivmath"] .leaderboard th[data-column=Model]').texts(cells)
    first = tab.click("[data-view=answers]").click("#sort-Outcome").text("#matches tbody")
    tab.click("[data-view=items]").reload()
    assert tab.click("[data-view=answers]").text("#matches tbody") == first
    assert tab.click("[data-view=scores]").click(".contents a", 1).texts(cells) == names != unsorted


def test_the_focus_follows_a_contents_link_and_back(tab, study):
    assert tab.open(study).click('.contents a:text-is("Trees")').focused == "Trees"
    assert tab.page.evaluate("document.activeElement.tagName") == "H2"
    link = '[id="task/trees"] td[data-column=Correct] a'
    assert tab.click(link).focused == "Answers"
    tab.back()
    assert tab.page.locator(link).first.evaluate("link => link === document.activeElement")
    assert tab.back().page.evaluate("document.activeElement.closest('.contents') !== null")


def test_a_name_opens_its_prompt_system_prompt_and_parameters(tab, study):
    tab.open(study).click('[id="task/arxivmath"] .leaderboard a.row:text-is("large-low")')
    facts = dict(zip(tab.texts("#matches dt"), tab.texts("#matches dd"), strict=True))
    assert facts["Prompt text"] == TEMPLATE and facts["System prompt"] == SYSTEM
    assert facts["Parameters"] == 'reasoning_effort "low", seed 7'
    shown = tab.back().click('#summary a.row:text-is("small")').text("#matches")
    assert shown.count("Look.\nMove.") == 1 and "Briefly: {problem}" in shown


def test_what_rows_share_stands_once_and_a_sets_terms_are_in_no_fold(tab, study):
    section = tab.open(study).page.locator('[id="task/arxivmath"]')
    assert all(FACTS[key] in section.inner_text() for key in ("protocol", "licence", "citation"))
    assert "Scored on 12 of 200 items" in section.inner_text()
    shared = TEMPLATE, SYSTEM, FACTS["licence"], *FACTS["left_out"]
    assert [section.text_content().count(text) for text in shared] == [1] * 5


def test_ranks_and_strips_are_explained_where_they_appear(tab, study):
    assert "best and worst places" in tab.open(study).text(f"{VISUAL} .notes")
    legend = tab.open(study, "#items?task=arxivmath").text("#matches .legend")
    assert "Each square is one answer" in legend and "unanswered" in legend
