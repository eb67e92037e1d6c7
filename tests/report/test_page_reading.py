"""An open item."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from browsing import DRAWN, page_of
from endpoint import completion
from in_process import Study
from made_up import LONG_REPLY, ODD_NAME, ODD_REPLY, problem_row, results_of
from made_up_study import CODE, LONG_JUDGEMENT, PROBLEMS, QUESTIONS, SYSTEM, TEMPLATE
from matchbox.benchmarks.choice_order import for_repeat
from matchbox.benchmarks.dataset import views
from matchbox.benchmarks.parts import AnswerView, Drawing, Text
from matchbox.core.files import write_jsonl
from matchbox.models.sandbox.python_tool import PythonTool
from matchbox.report.html import packs
from matchbox.report.html.page import write_page
from matchbox.scoring.records import read_records
from page_data import page_text

FIRST = "#matches tbody a"
PUZZLES = "#answers?task=mathsticks/visual"
ACTIVE = ":is(a, img, script, style, iframe, object, form, image, use, link, [href], [src], [id])"
# Presses → until it does nothing, and counts the elements of this kind at each address.
STEP_THROUGH = f"""async (selector) => {{
  const seen = new Map();
  while (!seen.has(location.hash)) {{
    seen.set(location.hash, document.querySelectorAll(selector).length);
    dispatchEvent(new KeyboardEvent("keydown", {{ key: "ArrowRight" }}));
    await ({DRAWN})();
  }}
  return [...seen];
}}"""


def test_a_puzzle_draws_the_moves_beside_a_solution(tab, results):
    tab.open(results, f"{PUZZLES}&model=able").click(FIRST, 1)
    assert tab.text("#position") == "2 of 5"
    assert tab.page.locator(".question img").evaluate("image => image.naturalWidth") == 5 * 256
    own, key = tab.texts(".card")
    assert "These moves give 9-5=4" in own and "9-5=4, which is true" in own
    assert "6-2=4" in key and tab.count(".key svg") == 1
    assert tab.page.locator(".card:not(.key) text").all_text_contents()[:2] == ["A2", "B2"]
    assert all(
        "lifted from" in drawing for drawing in tab.page.locator("svg:visible").all_text_contents()
    )


def test_the_move_that_broke_a_rule_is_marked(tab, results):
    tab.open(results, f"{PUZZLES}&model=random").click(FIRST)
    assert "Move(A1, Z9), in red, breaks a rule: this board has no place Z9" in tab.text(".card")
    assert tab.page.locator('text[fill="var(--alarm)"]').all_text_contents() == ["A1"]


def test_a_reply_is_rendered_with_its_source_a_click_away_and_reasoning_folded(tab, crowd):
    tab.open(crowd, "#answers?model=model-00")
    assert "𝒢" in tab.page.locator(FIRST).first.text_content()
    tab.click(FIRST)
    assert tab.text(".said strong") == "Step 1." and tab.count(".said math") == 2
    above, below = (part.bounding_box()["y"] for part in tab.page.locator(".key mfrac > *").all())
    assert above < below
    assert "Musing" not in tab.text(".reply")
    assert tab.click(".reasoning summary").text(".reasoning .rendered").strip() == "Musing 0."
    assert tab.click(".said .source").text(".said pre").startswith("<think>Musing 0.</think>**Step")


def answer(item, model, repeat=1, task="arxivmath"):
    return f"#answers?task={task}&item={item}&of={model}&repeat={repeat}"


def test_a_long_judges_reply_is_shown_whole_with_the_judges_name(tab, study):
    tab.open(study, answer("sums/1", "small"), width=390)
    said = "This verdict is from the judge, judge-2026. The rules said: undecided."
    assert tab.text(".review") == said
    box = tab.page.locator(".judge")
    assert box.bounding_box()["height"] < 400 and "They agree." in box.inner_text()
    assert tab.page.evaluate("reading.scrollWidth") <= 390
    assert tab.click(".judge .source").page.text_content(".judge pre") == LONG_JUDGEMENT


def test_a_judge_that_was_unclear_or_never_reached_and_an_override_say_so(tab, study):
    card = tab.open(study, answer("sums/2", "small")).text(".card")
    assert "judge-2026, gave no clear verdict" in card and "Hard to say." in card
    assert "never reached" in tab.go(answer("sums/3", "small")).text(".review")
    assert "did not finish" in tab.go(answer("sums/3", "large-low")).text(".review")
    card = tab.go(answer("sums/4", "small")).text(".card")
    assert "checked by sum" in card and "file of corrections. The rules said: undecided" in card
    tab.go("#answers?task=arxivmath&by=override&outcome=not_correct").click(FIRST)
    assert "The rules said: correct" in tab.text(".review") and "lucky guess" in tab.text(".card")


def facts_in(tab, fold):
    return dict(zip(tab.texts(f"{fold} dt"), tab.texts(f"{fold} dd"), strict=True))


def test_an_open_answer_shows_what_the_endpoint_was_sent(tab, endpoint, tmp_path, monkeypatch):
    """The first try is kept from a lower token limit, and the second is bought under a new one."""

    def reply(call):
        if call.body["model"] == "judge":
            return completion(f"{'Hm. ' * 6000}\\boxed{{wrong}}")
        is_cut = len(call.body["messages"]) > 1 and call.body["max_tokens"] == 100
        return completion(
            rf"\boxed{{{len(call.body['messages'])}}}", "length" if is_cut else "stop"
        )

    def run(limit):
        at = {"base_url": endpoint.url, "api_key_env": None}
        model = {"name": "m", "feedback": 1, "tools": ["python"], "keep_finished": True, **at}
        model["params"] = {"max_tokens": limit, "seed": 7, "temperature": 0, "tenant": "Zq7Lm2xP"}
        judge = {"name": "judge", "when": "rejected", "system": "Be fair.", "params": {"seed": 1}}
        sums = {"benchmarks": ["sums"], "datasets": {"sums": {"source": "sums.jsonl"}}}
        return Study(**sums, models=[model], judge=judge | at, repeats=2).run()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PythonTool, "check", AsyncMock())
    write_jsonl(tmp_path / "sums.jsonl", [{"id": "a", "problem": "What is 1 + 1?", "answer": "2"}])
    endpoint.answer = reply
    with ThreadPoolExecutor() as pool:  # playwright has this thread's event loop
        *_, done = (pool.submit(run, limit).result() for limit in (100, 900))
    row = list(read_records(tmp_path / "results/sums/m.json")), done.score("m")
    write_page(replace(results_of(row), tasks=done.plan.tasks), tmp_path / "report.html")
    sent = next(call for call in endpoint.calls if call.body["seed"] == 8)
    assert "Zq7Lm2xP" not in page_text(tmp_path)

    tab.open(tmp_path, answer("a", "m", 2, "sums")).click(".of-row summary")
    shown = facts_in(tab, ".of-row")["Parameters"]
    assert shown.startswith("max_tokens 100, seed 8, temperature 0, tenant ")
    assert "sent with max_tokens 900, seed 8" in tab.text(".said + small")
    description, schema, prompt = tab.texts(".of-row pre")
    (tool,) = (each["function"] for each in sent.body["tools"])
    assert (description, json.loads(schema)) == (tool["description"], tool["parameters"])
    assert prompt == sent.prompt
    assert "rejected by the judge" in tab.text(".try") and tab.text(".try").count("Hm.") == 6000

    judged = next(c for c in endpoint.calls if c.body["model"] == "judge" and '"3"' in c.prompt)
    assert tab.click(".of-judge summary").text(".of-judge pre") == judged.prompt
    settings = facts_in(tab, ".of-judge")
    assert (settings["System prompt"], settings["Parameters"]) == (judged.system, "seed 1")


def test_an_open_answer_shows_its_rows_prompt(tab, study):
    tab.open(study, answer("sums/7", "large-low")).click(".request summary")
    facts = facts_in(tab, ".request")
    assert facts["System prompt"] == SYSTEM
    assert facts["Parameters"] == 'reasoning_effort "low", seed 7'
    problem = PROBLEMS[6].fields["problem"]
    assert tab.text(".message pre") == TEMPLATE.replace("{problem}", problem)
    assert (
        tab.click('#every-answer a:has-text("small")').text(".message pre") == f"Briefly: {problem}"
    )


def test_each_repeat_shows_its_own_order_of_choices_its_gold_and_its_picture_in_place(tab, study):
    orders = set()
    tab.open(study, answer("trees/0", "small", 1, "trees")).click(".request summary")
    for repeat in range(3):
        tab.go(answer("trees/1", "small", repeat + 1, "trees"))
        shown = for_repeat(QUESTIONS[1], repeat).fields
        for place in (".question", ".message"):
            assert re.findall("oak|elm|ash|fir", tab.text(place)) == shown["choices"]
        assert tab.text(".key .rendered").strip() == f"{shown['answer']}. oak"
        kinds = tab.page.eval_on_selector_all(".message .part", "all => all.map(p => p.className)")
        assert kinds == ["part text", "part image", "part text"]
        orders.add(shown["answer"])
    assert len(orders) > 1


def test_a_conversation_shows_its_examples_and_turns_with_code_and_output_as_text(tab, study):
    tab.open(study, answer("sums/1", "talker")).click(".request summary")
    assert tab.texts(".request .message h4") == ["User", "Assistant", "User"]
    assert tab.texts(".request .message pre")[:2] == ["What is 1 + 1?", r"\boxed{2}"]
    turns = ".reply > .message"
    assert tab.texts(f"{turns} h4") == ["Assistant", "Tool's result", "Assistant", "Feedback"]
    assert tab.texts(f"{turns} pre") == [CODE, "<b>42</b>", "Again."]
    assert tab.count(f"{turns} img") == 1 and "3 turns · wrong, then correct" in tab.text(".reply")
    assert tab.click("#close").search("I run this").text("#count") == "6 answers"
    assert tab.click(FIRST).text(f"{turns} .hit").startswith("I run")


def test_the_scroll_keys_work_after_the_next_button(tab, crowd):
    tab.open(crowd, "#answers?model=model-00").click(FIRST).click("#next").press("Space")
    tab.page.wait_for_function("() => reading.scrollTop > 0")
    tab.page.focus("#next")
    assert tab.press("Enter").text("#position") == "3 of 12"
    tab.page.evaluate("reading.scrollTop = 0")
    tab.press("PageDown").page.wait_for_function("() => reading.scrollTop > 0")


def test_keys_work_wherever_the_focus_is_and_only_escape_closes(tab, crowd):
    tab.open(crowd, "#answers?model=model-00").click(FIRST).click(".said li", 50)
    assert tab.page.evaluate("reading.scrollTop") > 0
    assert tab.press("ArrowRight").text("#position") == "2 of 12"
    assert tab.page.evaluate("reading.scrollTop") == 0
    tab.click(".said .source").press("ArrowRight").press("ArrowRight").press("ArrowLeft")
    box = tab.page.locator(".question p").first.bounding_box()
    tab.page.mouse.move(box["x"] + 200, box["y"] + 10)
    tab.page.mouse.down()
    tab.page.mouse.move(2, box["y"] + 10)
    tab.page.mouse.up()
    assert tab.press("Space").is_reading and tab.text("#position") == "3 of 12"
    tab.press("Escape").page.wait_for_selector("#matches tr:nth-child(3) a:focus")
    assert not tab.is_reading and "item=" not in tab.page.evaluate("location.hash")


def test_the_keyboard_steps_through_every_answer_of_every_task(tab, results):
    tab.open(results, "#answers").click(FIRST)
    active = f"#reading :is(.rendered, .label, .drawing) {ACTIVE}"
    seen = dict(tab.page.evaluate(STEP_THROUGH, active))
    assert len(seen) == 38 and not any(seen.values()) and tab.text("#position") == "38 of 38"
    tab.click("#close").page.wait_for_selector("#matches tr:last-child a:focus")
    assert tab.text("#count") == "26 to 38 of 38 answers"


def test_odd_names_and_long_replies_stay_whole_and_text(tab, results):
    line = tab.open(results).text('.leaderboard tr:has-text("=1+1")')
    assert ODD_NAME in line and "</script><b>P</b>| Q" in line
    tab.click('.leaderboard tr:has-text("=1+1") td a').click(FIRST).click(".said .source")
    codes = "pre => pre.textContent.split('').map(c => c.charCodeAt())"
    assert tab.page.locator(".said pre").evaluate(codes) == list(map(ord, ODD_REPLY))
    assert tab.count("[onerror]") == 0
    tab.click("#close").choose("slice.level", "L4").click(FIRST).click("text=Show all")
    assert tab.page.locator(".said pre").text_content() == LONG_REPLY


def test_a_list_keeps_its_line_breaks_and_no_sign_reverses_digits(tab, tmp_path):
    page_of(tmp_path, problem_row("m", [["+ 30\n> 5\n  - inner\n+ \u202e21"]] * 2))
    shown = tab.open(tmp_path, "#answers").click(FIRST).text(".said .rendered")
    assert re.split("\n+", shown.strip()) == ["+ 30", "> 5", "- inner", "+ [U+202E]21"]


@pytest.fixture
def markup(closed_port):
    return [
        f"![a]({closed_port}/a.png) [b]({closed_port}) <{closed_port}> [c](javascript:alert(1))",
        f"[d]: {closed_port}",
        f"<img src={closed_port} onerror=alert(1)><script>alert(1)</script>",
        f"<style>@import '{closed_port}'</style><meta http-equiv=refresh content=0;{closed_port}>",
        r"$\def\a{\a\a}\a$",
    ]


def test_a_reply_full_of_markup_runs_nothing_and_loses_nothing(tab, tmp_path, markup, closed_port):
    formulas = rf"$\href{{{closed_port}}}{{x}} \includegraphics{{{closed_port}}} \eqref{{x}}$"
    reply = "\n\n".join([*markup, formulas, rf"\boxed{{{markup[2]}}}"])
    page_of(tmp_path, problem_row("m", [[reply], [reply]]))
    shown = tab.open(tmp_path, "#answers").click(FIRST).text(".said")
    assert all(piece.strip("$") in shown for piece in markup)
    assert tab.count(f":is(.rendered, .label) {ACTIVE}") == 0


def test_a_benchmarks_drawing_is_kept_to_shapes(tab, tmp_path, monkeypatch, markup, closed_port):
    svg = (
        f'<svg onload="alert(1)" viewBox="0 0 9 9"><image href="{closed_port}"/><a href="#x"></a>'
        f'<circle r="3" fill="url({closed_port})" style="position:fixed"/></svg>{markup[2]}'
    )
    monkeypatch.setattr(views, "answer_view", lambda *_: AnswerView(Text("a"), [Drawing(svg)]))
    page_of(tmp_path, problem_row("m", [[r"\boxed{1}"]] * 2))
    drawn = tab.open(tmp_path, "#answers").click(FIRST).page.inner_html(".drawing div")
    assert drawn == '<svg viewBox="0 0 9 9"><circle r="3"></circle></svg>alert(1)'
    # Chromium logs each handler that it parses, even where none can run.
    tab.incidents[:] = [line for line in tab.incidents if "has been blocked" not in line]


def test_the_policy_stops_what_might_get_past(tab, results, closed_port, chromium_only):
    blocked = tab.open(results).page.evaluate(
        """(url) => new Promise((done) => {
          const seen = [];
          addEventListener("securitypolicyviolation", (event) => {
            if (seen.push(event.effectiveDirective) === 2) done(seen.sort());
          });
          document.body.insertAdjacentHTML("beforeend", `<img src=${url} onerror=alert(1)>`);
        })""",
        closed_port,
    )
    assert blocked == ["img-src", "script-src-attr"]
    tab.incidents.clear()


def test_a_large_study_opens_from_a_file_with_its_replies_beside_it(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "MOST_EMBEDDED", 2500)
    monkeypatch.setattr(packs, "_PACK", 1000)
    replies = [[" ".join(map(str, range(n, 3000))) + f" needle{n}"] for n in range(2)]
    page_of(tmp_path, problem_row("m", replies))
    assert "needle1" in page_text(tmp_path)
    tab.open(tmp_path, "#answers?q=needle1")
    assert tab.text("#count") == "1 answer" and "Send the folder" in tab.text("footer")
    assert tab.click(FIRST).text(".said").strip().endswith("needle1")
    assert tab.incidents == []

    shutil.rmtree(tmp_path / "report-files")
    assert "2 answers could not be searched" in tab.reload().text("#matches .warning")
    assert "must be beside this page" in tab.search("").click(FIRST).text(".reply")
    tab.incidents.clear()  # the browser logs each file that is missing
