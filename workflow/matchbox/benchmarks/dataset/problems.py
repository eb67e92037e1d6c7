"""ArXiv-Math's problems, read from users' files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.user_files import Row, read_table

PROMPT = (
    "Problem:\n{question}\n\nPlease reason step by step, "
    "and put your final answer within \\boxed{}.\n"
)
_ALIASES = {"question": "problem", "subset": "competition"}


@dataclass(frozen=True)
class Problem:
    id: str
    subset: str
    problem_idx: int
    problem: str
    answer: str
    source: str | None  # an arXiv id

    @property
    def prompt(self) -> str:
        return PROMPT.replace("{question}", self.problem.strip())


def read_problems(files: Iterable[tuple[Path, str]]) -> list[Problem]:
    """Each file comes with the subset that its rows belong to unless they name their own."""
    problems: dict[str, tuple[Problem, Row]] = {}
    for path, subset in files:
        rows = read_table(path, ["problem", "answer"], _ALIASES).whole()
        for number, row in enumerate(rows, 1):
            problem = _problem(row, subset, number)
            first, first_row = problems.setdefault(problem.id, (problem, row))
            # A download may hold the same rows twice, in two formats.
            if (first.prompt, first.answer) != (problem.prompt, problem.answer):
                raise row.error(f"{problem.id} is already another problem, at {first_row.where}")
    return [problem for problem, _ in problems.values()]


def keep_subsets(problems: Sequence[Problem], subsets: Sequence[str] | None) -> list[Problem]:
    known = dict.fromkeys(problem.subset for problem in problems)
    for subset in subsets or []:
        if subset not in known:
            raise MatchboxError(
                f"arxivmath.subsets: there is no {subset!r}; the source has {', '.join(known)}"
            )
    return [problem for problem in problems if subsets is None or problem.subset in subsets]


def _problem(row: Row, subset: str, number: int) -> Problem:
    answer = row.required("answer")
    if re.search(r"[\b\f]|\t(ext|frac|imes|heta|au|an|ilde)|\r[a-z]", row.text("answer")):
        raise row.error("`answer` holds a control character; in JSON, write \\frac as \\\\frac")
    # Spreadsheets use another separator where the comma is the decimal mark.
    if row.separator not in (None, ",") and re.fullmatch(r"-?\d+,\d+", answer):
        raise row.error(
            f"`answer` {answer} is ambiguous; write a decimal with a point, or a pair in brackets"
        )
    if "competition" in row.fields:
        subset = row.required("competition")
    index = row.whole_number("problem_idx")
    index = number if index is None else index
    question = row.required("problem")
    return Problem(f"{subset}/{index}", subset, index, question, answer, _arxiv_id(row))


def _arxiv_id(row: Row) -> str | None:
    """Read as a number, 2512.00810 loses its last zero and 0704.0001 its first."""
    text = row.text("source").strip()
    if parts := re.fullmatch(r"(\d{3,4})[.,](\d+)", text):
        decimals = 5 if int(parts[1]) >= 1501 else 4
        return f"{float('.'.join(parts.groups())):0{5 + decimals}.{decimals}f}"
    return text if text not in ("", "nan") else None
