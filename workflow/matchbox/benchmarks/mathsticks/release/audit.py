"""Check the MathSticks release: its key against our solver, and its rule against the board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import format_moves
from matchbox.benchmarks.mathsticks.board.solver import solve
from matchbox.benchmarks.mathsticks.replies.board_rule import grade_moves
from matchbox.benchmarks.mathsticks.replies.published_rule import grade_published
from matchbox.core.files import Json
from matchbox.core.table import Answers, Cell, Items, Table, columns_of, count_cell
from matchbox.core.wording import counted, one_line

_LONGEST_CAUSE = 100


def audit(pool: Sequence[Puzzle], rows: Iterable[tuple[str, Sequence[Json]]]) -> Json:
    """The contents of audit.json. Each of `rows` is a task, and one model's records in it."""
    puzzles = {puzzle.id: puzzle for puzzle in pool}
    disagreements, calls = [], []
    asked_in: dict[str, str] = {}  # the first task that asks each puzzle
    for task, records in rows:
        who = {"model": records[0]["model"], "regime": task.partition("/")[2], "task": task}
        asked_in = {record["id"]: task for record in records} | asked_in
        calls.append(who | _failed_calls(records))
        if not who["regime"].startswith("read"):
            disagreements += [who | found for found in _disagreements(puzzles, records)]
    missing = (found for puzzle in pool for found in _missing_solutions(puzzle))
    return {
        "puzzles": len(pool),
        "listed_solutions": sum(len(puzzle.solutions) for puzzle in pool),
        "missing_solutions": [found | {"task": asked_in.get(found["id"])} for found in missing],
        "disagreements": disagreements,
        "failed_calls": sorted(calls, key=lambda row: (-row["unanswered"], row["model"])),
    }


def _missing_solutions(puzzle: Puzzle) -> Iterator[Json]:
    listed = {solution.equation for solution in puzzle.solutions}
    for solution in solve(puzzle.problem):
        if solution.equation not in listed:
            yield {
                "id": puzzle.id,
                "problem": puzzle.problem,
                "solution": solution.equation,
                "moves": format_moves(solution.moves),
            }


def _disagreements(puzzles: dict[str, Puzzle], records: Sequence[Json]) -> Iterator[Json]:
    for record in records:
        if record["outcome"] in ("unanswered", "refused"):
            continue
        puzzle, reply = puzzles[record["id"]], record["response_raw"]
        published, board = grade_published(puzzle, reply), grade_moves(puzzle.problem, reply)
        if published.correct != board.correct:
            accepted, rejected = (board, published) if board.correct else (published, board)
            yield {
                **{key: record[key] for key in ("id", "repeat", "problem")},
                "answer": accepted.answer,
                "accepted_by": "board" if board.correct else "published",
                "reason": rejected.reason,
            }


def _failed_calls(records: Sequence[Json]) -> Json:
    failed = [record for record in records if record["outcome"] == "unanswered"]
    causes = Counter(one_line(r["error"] or "there is no record", _LONGEST_CAUSE) for r in failed)
    return {"total": len(records), "unanswered": len(failed), "causes": dict(causes.most_common())}


AUDIT_TITLE = "Audit of the MathSticks release"
_CAUSES_SHOWN = 3


def audit_tables(audit: Json) -> list[Table]:
    return [
        _missing_solutions_table(audit),
        _disagreements_table(audit),
        _failed_calls_table(audit),
    ]


def _missing_solutions_table(audit: Json) -> Table:
    missing = audit["missing_solutions"]
    asked = {found["id"] for found in missing if found["task"]}
    return Table(
        "Solutions that the key lacks",
        f"The key lists {counted(audit['listed_solutions'], 'solution')} to "
        f"{counted(audit['puzzles'], 'puzzle')}. The solver finds {len(missing)} more, in "
        f"{counted(len({found['id'] for found in missing}), 'puzzle')}.",
        columns_of([_linked(found, "id", "problem", "solution", "moves") for found in missing]),
        [f"This run asked {len(asked)} of these puzzles. The others have no answers to open."]
        * any(not found["task"] for found in missing),
    )


def _disagreements_table(audit: Json) -> Table:
    keys = "model", "regime", "id", "problem", "answer", "accepted_by", "reason"
    return Table(
        "Answers on which the two rules disagree",
        "The published rule looks an answer up in the key; the board rule plays it. "
        f"They disagree on {counted(len(audit['disagreements']), 'answer')}.",
        columns_of([_linked(found, *keys) for found in audit["disagreements"]]),
    )


def _failed_calls_table(audit: Json) -> Table:
    rows = audit["failed_calls"]
    unanswered, total = (sum(row[key] for row in rows) for key in ("unanswered", "total"))
    lines = [
        _cells(row, "model", "regime")
        | {
            "Unanswered": count_cell(
                row["unanswered"], Answers(row["task"], row["model"], outcome="unanswered")
            ),
            "Asked": count_cell(row["total"], Answers(row["task"], row["model"])),
            "Commonest causes": Cell(_causes(row["causes"])),
        }
        for row in rows
    ]
    return Table(
        "Failed calls",
        f"Of {counted(total, 'answer')}, {unanswered:,} failed, came back empty or have no record. "
        "The release's scoring counts a failed or empty call as a wrong answer.",
        columns_of(lines),
    )


def _cells(fields: Json, *keys: str) -> dict[str, Cell]:
    return {key.replace("_", " ").capitalize(): Cell(fields[key]) for key in keys}


def _linked(found: Json, *keys: str) -> dict[str, Cell]:
    """The id opens the puzzle, or the model's answer to it, if the puzzle was asked."""
    items = Items(found["task"], (found["id"],), found.get("model")) if found["task"] else None
    return _cells(found, *keys) | {"Id": Cell(found["id"], items=items)}


def _causes(causes: dict[str, int]) -> str:
    return "; ".join(f"{n} × {cause}" for cause, n in list(causes.items())[:_CAUSES_SHOWN])
