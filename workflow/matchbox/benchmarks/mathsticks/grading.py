"""Grade a reply by the task's rule: board, published or, in the `read` regime, transcription."""

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board_rule import grade_moves
from matchbox.benchmarks.mathsticks.release.published_rule import grade_published
from matchbox.benchmarks.mathsticks.transcription import grade_reading
from matchbox.core.task import Item, Task
from matchbox.core.verdict import Verdict


def grade(task: Task, item: Item, reply: str) -> Verdict:
    if task.scoring == "published":
        return grade_published(Puzzle.from_record(item.fields), reply)
    rule = grade_reading if task.scoring == "transcription" else grade_moves
    return rule(item.fields["problem"], reply)


def camps(task: Task) -> None:
    """A puzzle can have several right answers, so they are not voted on."""
