"""The tables that stand behind a leaderboard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from matchbox.core.table import ANY, Answers, Cell, Column, Items, Table, columns_of, count_cell
from matchbox.core.wording import at_least, p_value, percent, rounded, span
from matchbox.report.tables import notes
from matchbox.report.tables.accuracy import (
    answers_of,
    cost_cell,
    cost_per_correct_cell,
    repeats_cell,
    slice_cell,
)
from matchbox.report.tables.headline import best_buy
from matchbox.report.tables.leaderboard import COST, MODEL, PER_CORRECT, VOTE, Leaderboard
from matchbox.scoring.ranking import Row

_MOST_COMPARED, _MOST_CONFUSIONS = 30, 10


def detail_tables(board: Leaderboard) -> list[Table]:
    tables = [*group_tables(board), _outcomes(board), *diagnosis_tables(board).values()]
    if len(board.ranked) > 1:
        tables.append(_paired_tests(board))
    if repeated := [row for row in board.rows if row.pass_at_k]:
        tables.append(_repeats(board, repeated))
    if metered := [row for row in board.rows if row.tokens]:
        tables.append(_spending(board, metered))
    return [replace(table, scope=board.scope) for table in tables]


def group_tables(board: Leaderboard) -> list[Table]:
    """One with a line for each group, if they are too many for the leaderboard's columns."""
    if board.group_columns or not board.groups:
        return []
    name, groups, first = board.grouping, board.groups, board.fullest
    sizes = [
        replace(count_cell(tally["items"]), items=Items(board.task, slice=(name, group)))
        for group, tally in first.slices[name].items()
    ]
    columns = [Column(name.capitalize(), list(map(Cell, groups))), Column("Items", sizes)]
    columns += [
        Column(board.name_cell(row).plain, [slice_cell(row, name, group) for group in groups])
        for row in board.rows
    ]
    introduction = f"Each row of {board.title}, on each {name}."
    return [
        Table(f"Accuracy by {name}", introduction, columns, _bounds(board.rows), scope=board.scope)
    ]


def _bounds(rows: Sequence[Row]) -> list[str]:
    return [notes.BOUNDS] if any(row.missing for row in rows) else []


def _outcomes(board: Leaderboard) -> Table:
    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        yield MODEL, board.name_cell(row)
        for outcome in board.outcomes:
            answers = replace(answers_of(row), outcome=outcome)
            yield outcome.replace("_", " "), count_cell(row.outcomes[outcome], answers)

    columns = columns_of([dict(line(row)) for row in board.rows])
    meanings = [notes.outcome_note(outcome) for outcome in board.outcomes if outcome != "correct"]
    return Table("Outcome counts", "Every answer has one outcome.", columns, meanings)


def diagnosis_tables(board: Leaderboard) -> dict[str, Table]:
    """Where the models' wrong answers went wrong, if the benchmark can tell."""
    rows = [row for row in board.rows if row.diagnoses and row.is_model]
    tables = {"diagnoses": _diagnoses(board, rows)} if rows else {}
    if confused := [row for row in rows if row.confusions]:
        tables["confusions"] = _confusions(board, confused)
    return {name: replace(table, scope=board.scope) for name, table in tables.items()}


def _diagnoses(board: Leaderboard, rows: Sequence[Row]) -> Table:
    kinds = sorted({kind for row in rows for kind in row.diagnoses})

    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        yield MODEL, board.name_cell(row)
        diagnosed = sum(found["count"] for found in row.diagnoses.values())
        yield "Wrong answers", count_cell(diagnosed, replace(answers_of(row), diagnosis=ANY))
        for kind in kinds:
            found = row.diagnoses.get(kind, {"count": 0, "share": 0.0})
            answers = replace(answers_of(row), diagnosis=kind) if found["count"] else None
            text = f"{percent(found['share'])} ({found['count']:,})"
            yield kind.capitalize(), Cell(text, found["share"], answers=answers)

    return Table(
        "Where answers went wrong",
        "Each model's wrong answers, by what the reply itself shows, as shares and counts.",
        columns_of([dict(line(row)) for row in rows]),
        ["A diagnosis is read from the reply's words. It can be mistaken, and changes no verdict."],
    )


def _confusions(board: Leaderboard, rows: Sequence[Row]) -> Table:
    overall = sum((Counter(row.confusions) for row in rows), Counter[str]())
    lines = [
        {MODEL: board.name_cell(row)}
        | {
            name: count_cell(row.confusions.get(name, 0), replace(answers_of(row), confusion=name))
            for name, _ in overall.most_common(_MOST_CONFUSIONS)
        }
        for row in rows
    ]
    introduction = "The number of wrong answers that took one thing for another, commonest first."
    return Table("Commonest misreadings", introduction, columns_of(lines))


def conversation_table(board: Leaderboard) -> Table | None:
    """For the rows that can take more than one turn."""
    if not (rows := [row for row in board.rows if row.turns_per_answer is not None]):
        return None

    def share(row: Row, count: int, answers: Answers, missing: int = 0) -> Cell:
        text = f"{at_least(count / row.total, missing)} ({count:,})"
        return Cell(text, count / row.total, answers=answers if count else None)

    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        answers = answers_of(row)
        yield MODEL, board.name_cell(row)
        for number, count in enumerate(row.correct_by_turn, 1):
            right = replace(answers, correct_by_try=number)
            yield f"Correct by try {number}", share(row, count, right, row.missing)
        if row.reprompted is not None:
            yield "Reprompted", share(row, row.reprompted, replace(answers, used="a reprompt"))
        if use := row.tool_use:
            yield "Used a tool", share(row, use["answers"], replace(answers, used="a tool"))
            yield "Tool calls", count_cell(use["calls"], replace(answers, used="a tool"))
        turns = row.turns_per_answer or 0
        yield "Turns an answer", Cell(rounded(turns, 2), turns, answers=answers)

    columns = columns_of([dict(line(row)) for row in rows])
    order = [MODEL, "Correct by", "Reprompted", "Used a tool", "Tool calls", "Turns"]
    columns.sort(key=lambda column: list(map(column.name.startswith, order)).index(True))
    tries = (
        "A try is a reply that calls no tool. Feedback starts the next try, and so does a "
        "reprompt, which can give a row one more try than its feedback allows."
    )
    return Table(
        "Conversations",
        "How the conversations went, as shares and counts of each row's answers.",
        columns,
        [tries] * any(row.correct_by_turn for row in rows) + _bounds(rows),
        scope=board.scope,
    )


def _paired_tests(board: Leaderboard) -> Table:
    rows = board.ranked[:_MOST_COMPARED]
    cut = f"These are the best {len(rows)} rows; leaderboard.json has every pair."
    columns = [Column(other.model, [paired_cell(row, other) for row in rows]) for other in rows]
    return Table(
        "Paired tests",
        "The p-value of each pair's difference on the same items. "
        "▲: the row is significantly ahead of the column. ▼: it is behind.",
        [Column(MODEL, list(map(board.name_cell, rows))), *columns],
        [notes.P_VALUES, *([cut] if len(rows) < len(board.ranked) else [])],
    )


def paired_cell(row: Row, other: Row) -> Cell:
    """Blank for a pair that was not tested."""
    if (p := row.p_holm.get(other.model)) is None:
        return Cell()
    mark = "" if not row.differs_from(other) else "▲ " if row.accuracy > other.accuracy else "▼ "
    answers = replace(answers_of(row), against=(other.task, other.model))
    return Cell(mark + p_value(p), p, answers=answers)


def _repeats(board: Leaderboard, rows: Sequence[Row]) -> Table:
    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        yield MODEL, board.name_cell(row)
        if votes := row.majority_vote_bounds:
            yield VOTE, _between(repeats_cell(row, votes, "vote"), votes)
        for k, bounds in row.pass_at_k_bounds.items():
            yield f"pass@{k}", _between(repeats_cell(row, bounds, "any"), bounds)

    ranges = "A range runs from the worst to the best that missing answers could do."
    columns = columns_of([dict(line(row)) for row in rows])
    return Table("Repeats", notes.PASS_AT_K, columns, [ranges] if _bounds(rows) else [])


def _between(cell: Cell, bounds: Sequence[float]) -> Cell:
    return replace(cell, text=span(bounds) if bounds[0] < bounds[1] else percent(bounds[0]))


def _spending(board: Leaderboard, rows: Sequence[Row]) -> Table:
    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        yield MODEL, board.name_cell(row)
        for kind, count in (row.tokens or {}).items():
            partial = row.unanswered or row.unmetered
            text = f"{'≥' if partial else ''}{count:,}"
            yield kind.replace("_", " "), Cell(text, count, answers=answers_of(row))
        if row.cost_known_usd is not None:
            yield from ((COST, cost_cell(row)), (PER_CORRECT, cost_per_correct_cell(row)))

    partial = any(row.unmetered or (row.unpriced and row in board.priced) for row in rows)
    return Table(
        "Tokens and cost",
        "Totals for this task. Output includes reasoning, and input includes cached.",
        columns_of([dict(line(row)) for row in rows]),
        [*_bounds(rows), *([notes.PARTLY_PRICED] if partial else [])],
        best_buy(rows),
    )
