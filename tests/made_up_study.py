"""A small study with every kind of number that the page links, and its page."""

import json
import random
from dataclasses import replace

from PIL import Image

from made_up import PUZZLES, board, solved
from matchbox.benchmarks.mathsticks.items import as_item, picture_path
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.release.audit import AUDIT_TITLE, audit, audit_tables
from matchbox.core.bundle import BUNDLE
from matchbox.core.files import typed
from matchbox.core.reply import Reply, Sample, TranscriptEntry, Usage
from matchbox.core.request import Message, Request, ToolCall, write_requests
from matchbox.core.table import Appendix
from matchbox.core.task import Description, Item, Prompt
from matchbox.graders.overrides import Override
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.report.html.page import write_page
from matchbox.report.tables.results import Results
from matchbox.scoring.corrections import Case, Corrections, Judgement, key_of
from matchbox.scoring.provenance import ModelInfo, Setup
from matchbox.scoring.scorer import Scorer

SYSTEM = "You are careful.\nCheck each step."
TEMPLATE = "Work this out:\n{problem}\n\nBox the answer.\n"
CHOICE_TEMPLATE = "{problem}\n\n{choices}\n\nBox the letter.\n"
LONG_JUDGEMENT = "".join(f"Step {n}: compare $x_{{{n}}}$ with the gold.\n\n" for n in range(400))
LONG_JUDGEMENT += r"They agree. \boxed{correct}"
CODE = "for n in range(2):\n    print(n * '<b>')"
FACTS = {
    "protocol": "No worked examples, where the publisher gives five.",
    "licence": "CC BY 4.0",
    "citation": "Made up for this test.",
    "left_out": ["trees.csv, line 9: no answer", "trees.csv, line 31: two choices are the same"],
}
WORKING = r"""## Erdős–Rényi bound for case NUMBER

Let $k$ be a **perfect field** of size $q_{NUMBER}$, and *assume* that $\alpha \neq \beta^2$.
The total is 12
+ 30 carried over
- 4 lost, so 2**3 remain.

3. Take \(\frac{a}{b} \le \sqrt{2}\) as given.
7. Then `f(x_1)` is “naïve”.

| part | value |
|---|---|
| first | $x + NUMBER$ |

\[\sum_{i=1}^{n} i = \binom{n+1}{2}\]
"""


def _problem(n):
    month = f"2026-0{1 + 2 * (n > 6)}"
    text = rf"Let $k$ be a field, and let **Poincar\'e's** map be $f_{{{n}}}$. Find $f({n})$."
    fields = {"id": f"sums/{n}", "subset": month, "problem": text, "answer": str(n), "date": month}
    return Item(fields["id"], fields | {"source": f"2601.0{n:04}"}, {"subset": month})


def _question(n):
    fields = {"id": f"trees/{n}", "subset": "trees", "source": None, "answer": "A"}
    fields |= {"problem": f"Leaf {n} is <image 1>. Which tree is it from?", "images": ["leaf.png"]}
    fields |= {"image_marks": {"<image 1>": [0]}, "choices": ["oak", "elm", "ash", "fir"]}
    return Item(fields["id"], fields, {"subset": "trees"}, shuffle=True)


PROBLEMS, QUESTIONS = [_problem(n) for n in range(1, 13)], [_question(n) for n in range(4)]


def _row(task, items, name, answer, repeats=1, template=TEMPLATE, about=None, **model_info):
    """`answer` gives the reply to an item and a repeat, or None for none."""
    usage = Usage(input_tokens=900, output_tokens=130 * len(name))
    samples = [
        Sample(item.id, repeat, Reply(text, usage=usage, served_model=f"{name}-2026"))
        for item in items
        for repeat in range(repeats)
        if (text := answer(item, repeat)) is not None
    ]
    if model_info.get("kind") == "people":
        samples = [
            replace(sample, reply=Reply(sample.reply.text), person=f"p{sample.repeat}")
            for sample in samples
        ]
    else:
        model_info = {"model": name, "price": {"input": 1, "output": len(name) ** 2}} | model_info
    setup = Setup.of(task, items, about or Description("Made up."))
    scorer = Scorer(task, items, setup.asked_with(Prompt("own", template), []))
    info = typed(ModelInfo, {"name": name, "kind": "model"} | model_info)
    return scorer.of_samples(info, samples, repeats)


def _puzzle_rows(plan, chance):
    def player(skill, gaps=0):
        def answer(item, repeat):
            puzzle = next(puzzle for puzzle in PUZZLES if puzzle.id == item.id)
            if chance.random() < gaps:
                return None
            if chance.random() < skill:
                return solved(puzzle)
            read = (
                puzzle.problem.replace("5", "6").replace("9", "8") if chance.random() < 0.7 else ""
            )
            moves = ["Move(A1, B2)", "Move(A3, C5)"]
            chance.shuffle(moves)
            return rf"The equation shown is {read}. \boxed{{{', '.join(moves)}}}"

        return answer

    items = list(map(as_item, PUZZLES))
    for name, ease in {"visual": 0.3, "visual-dark": 0, "symbolic": 0.6}.items():
        task = plan.tasks[f"mathsticks/{name}"]
        for item in items:
            picture_path(task, item).parent.mkdir(parents=True, exist_ok=True)
            picture = render_png(item.fields["problem"], task.style or "default")
            picture_path(task, item).write_bytes(picture)
        template = (
            "Make {equation} true.\nBox your moves." if name == "symbolic" else "Look.\nMove."
        )
        yield _row(task, items, "large-high", player(0.3 + ease), template=template)
        yield _row(task, items, "small", player(ease, gaps=0.2), template=template)
        if name == "visual":
            yield _row(task, items, "class", player(0.9, 0.4), 2, template, kind="people", people=2)


def _problem_rows(task, chance):
    def solver(skill, gaps=0):
        def answer(item, repeat):
            gold = item.fields["answer"]
            said = gold if chance.random() < skill else chance.choice(["100", "200"])
            working = WORKING.replace("NUMBER", gold)
            if gold in ("1", "2", "3", "4") and not repeat:
                return rf"{working}\boxed{{\text{{the value at {gold}, more or less}}}}"
            ending = "I am not sure." if chance.random() < 0.08 else rf"So \boxed{{{said}}}."
            reply = f"<think>Musing on $y_{gold}$ at first.</think>{working}\n{ending}"
            return None if chance.random() < gaps else reply

        return answer

    about = Description("Made up.", facts=FACTS, set_size=200)
    for position, effort in enumerate(["low", "medium", "high"]):
        sweep = {"name": "large", "values": {"params.effort": effort}, "position": position}
        params = {"reasoning_effort": effort, "seed": 7}
        settings = {"params": params, "sweep": sweep, "system": SYSTEM, "released": "2026-02-15"}
        name, skill = f"large-{effort}", 0.4 + position / 5
        yield _row(task, PROBLEMS, name, solver(skill), 3, about=about, **settings)
    yield _row(task, PROBLEMS, "small", solver(0.4, 0.15), 3, "Briefly: {problem}", about)


def _conversation_row(task, folder):
    """It has one worked example and runs code. It needs a second try, or a reprompt, on some."""
    example = Message("user", ("What is 1 + 1?",)), Message("assistant", (r"\boxed{2}",))
    asked = (Request(item.id, (*example, Message("user", ("...",)))) for item in PROBLEMS)
    write_requests(folder / "shots.jsonl", asked)
    settings = {"shots": 1, "feedback": 1, "reprompt": True, "tools": ["python"]}
    about = Description("Made up.", facts=FACTS | {"requests": "shots.jsonl"}, set_size=200)

    def answer(item, repeat):
        return rf"\boxed{{{item.fields['answer']}}}"

    def with_turns(record):
        n = int(record.item.fields["answer"])
        call = ToolCall("1", "python", json.dumps({"code": CODE}))
        turns = [TranscriptEntry("user", "...", "problem")]
        if n % 2:
            turns += [
                TranscriptEntry("assistant", "I run **this**.", reasoning="Hm.", tool_calls=(call,))
            ]
            turns += [TranscriptEntry("tool", "<b>42</b>", pictures=("leaf.png",))]
        if n % 3:
            kind, outcome = ("feedback", "wrong") if n % 3 == 1 else ("reprompt", "no_answer")
            turns += [
                TranscriptEntry("assistant", "A guess."),
                TranscriptEntry("user", "Again.", kind),
            ]
            record = replace(record, outcome_by_turn=(outcome, "correct"))
        turns += [TranscriptEntry("assistant", record.response_raw)]
        return replace(record, transcript=tuple(turns), turns=len(turns) // 2)

    row = _row(task, PROBLEMS, "talker", answer, about=about, **settings)
    return replace(row, records=list(map(with_turns, row.records)))


def _corrected(row):
    """The first problems are accepted by the judge, left open, never judged, and overridden."""
    name, records = row.task.name, {r.item.id: r for r in row.records if r.repeat == 0}
    said = {
        "sums/1": {"opinion": "correct", "reply": LONG_JUDGEMENT, "model": "judge-2026"},
        "sums/2": {"reply": "Hard to say.", "model": "judge-2026", "remark": "no clear verdict"},
        "sums/3": {"unreached": True, "remark": "the judge was not reached: HTTP 500"},
    }
    if row.model_info.name not in ("small", "large-low"):
        del said["sums/3"]
    elif row.model_info.name == "large-low":
        said["sums/3"] = {"unreached": True, "reply": "First, note", "remark": "it was cut off"}
    cases = {Case.of(name, records[id]): fields for id, fields in said.items()}
    overrides = {key_of(name, records["sums/4"]): Override(True, "checked by sum", "line 2")}
    if right := next((r for r in row.records if r.correct and r.item.id == "sums/5"), None):
        overrides[key_of(name, right)] = Override(False, "a lucky guess", "line 3")
    judgements = {case: Judgement(*case, **fields) for case, fields in cases.items()}
    return row.corrected(Corrections(overrides, judgements))


def write_study(folder):
    sticks = {"regimes": ["visual", "symbolic"], "styles": ["default", "dark"]}
    settings = {"results": folder, "models": [{"name": "random", "baseline": "random"}]}
    plan = Plan(load_config([BUNDLE / "config/config.yaml"], settings | {"mathsticks": sticks}))
    sums = plan.tasks["arxivmath"]
    options = sums.options | {"pictures": str(folder), "grader": "choice"}
    trees = replace(sums, name="trees", title="Trees", scoring="choice", options=options)
    Image.new("RGB", (120, 80), "green").save(folder / "leaf.png")

    chance = random.Random(26)
    rows = [*_puzzle_rows(plan, chance), *map(_corrected, _problem_rows(sums, chance))]
    rows.append(_conversation_row(sums, folder))
    for name in ("large-high", "small"):
        rows.append(_row(trees, QUESTIONS, name, lambda *_: r"\boxed{A}", 3, CHOICE_TEMPLATE))

    tasks = {row.task.name: row.task for row in rows}
    records = {(row.task.name, row.model_info.name): row.records for row in rows}
    boards = [
        board(*((row.records, row.score()) for row in rows if row.task.name == name))
        for name in tasks
    ]
    pool = [replace(p, solutions=p.solutions[1:], options=p.options[1:]) for p in PUZZLES[1:2]]
    audited = [(row.task.name, [r.to_json() for r in row.records]) for row in rows[:2]]
    tables = audit_tables(audit([PUZZLES[0], *pool, *PUZZLES[2:]], audited))
    appendix = Appendix("audit", AUDIT_TITLE, "audit.md", tables)
    comparisons = plan.benchmarks["mathsticks"].comparisons
    results = Results(tasks, boards, lambda *row: records[row], comparisons, [appendix])
    write_page(results, folder / "report.html")
