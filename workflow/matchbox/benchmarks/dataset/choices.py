"""A row's choices, and the letters of those that its gold names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from matchbox.benchmarks.choice_order import LONE_LETTER
from matchbox.benchmarks.dataset.cells import restored
from matchbox.benchmarks.dataset.recipe import Layout
from matchbox.core.errors import MatchboxError
from matchbox.core.user_files import Row, cell_text, structured
from matchbox.graders.choice import LETTERS, letter_alone, letter_with_its_text, letters_with_text

_FORMS = 'write them as ["first", "second"], one to a line, or with | between them'
_LABEL = r"(?:\([A-Ja-j]\)|[A-J]\b)"
_JOINING = (
    r"\b(?:both|either|neither|only|all|none|of|and|or|nor|but|not|is|are|above"
    r"|true|false|correct|incorrect|right|wrong|options?|choices?|answers?)\b|[\s,.;&()]"
)
_NAMES_OTHERS = re.compile(
    rf"^(?i:both |either |neither |only )?{_LABEL}(?:(?:,| and| or| nor| &|, and|, or) {_LABEL})+"
    r"(?: only| are \w+)?\.?$"
    rf"|\b(?i:options?|choices?|answers?) {_LABEL}"
)


def read_choices(row: Row, layout: Layout) -> tuple[list[str], list[str]]:
    """Return their texts, and the row's own labels for them if it has any."""
    columns = layout.columns.get("choices", [])
    try:
        if len(columns) == 1:
            cells, labels = _in_one_cell(structured(row.fields.get(columns[0])))
        else:
            cells, labels = _in_columns([row.fields.get(column) for column in columns]), []
        texts = [restored(cell_text(cell)) for cell in cells]
    except ValueError as error:
        raise row.error(f"a choice in `{'`, `'.join(columns)}` {error}") from None
    while texts and texts[-1] in ("", layout.padding):  # a table is as wide as its longest row
        texts.pop()
    if "" in texts:
        raise row.error(f"choice {texts.index('') + 1} is empty, but a later one is not")
    if len(texts) == 1:
        raise row.error(f"`{columns[0]}` holds only one choice; {_FORMS}")
    if len(texts) > len(LETTERS):
        raise row.error(f"{len(texts)} choices are more than the limit of {len(LETTERS)}")
    return _without_letters(texts), labels[: len(texts)]


def _in_columns(cells: Sequence[object]) -> list[object]:
    """A column may hold a list, as where the wrong choices stand beside the right one."""
    return [entry for cell in cells for entry in (cell if isinstance(cell, list) else [cell])]


def _in_one_cell(cell: object) -> tuple[Sequence[object], list[str]]:
    if isinstance(cell, list) and len(cell) == 1 and isinstance(structured(cell[0]), list):
        cell = structured(cell[0])
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):  # as ARC has them
        return cell["text"], list(map(cell_text, cell.get("label") or []))
    if isinstance(cell, list) and cell and all(isinstance(c, dict) and "text" in c for c in cell):
        return [c["text"] for c in cell], [cell_text(c.get("label")) for c in cell]
    if isinstance(cell, list) and cell and all(isinstance(c, tuple) and len(c) == 2 for c in cell):
        cell = dict(cell)  # Parquet's map
    if isinstance(cell, dict):
        labels = list(map(cell_text, cell))
        by_label = dict(zip(labels, cell.values(), strict=True))
        if all(map(letter_alone, labels)):
            labels.sort(key=lambda label: letter_alone(label) or "")
        return [by_label[label] for label in labels], labels
    return (cell if isinstance(cell, list) else _split(restored(cell_text(cell)))), []


def _split(text: str) -> list[str]:
    if text.startswith(("['", '["', "{'", '{"')):
        raise ValueError("is cut off, or has a quote or a backslash that is not escaped")
    if len(pieces := _split_at_letters(text)) > 1:
        return pieces
    if "\n" in text:
        return [line for line in text.split("\n") if line.strip()]
    separators = [sign for sign in "|;" if sign in text]
    pieces = text.split(separators[0]) if separators else [text]
    # Both signs are also mathematics: |x|, f(x; y).
    torn = any(p.count("$") % 2 or p.count("(") > p.count(")") + p.count("]") for p in pieces)
    if separators and (len(separators) > 1 or torn or not pieces[0].strip()):
        raise ValueError(f"cannot be told from the next; {_FORMS.partition(', or')[0]}")
    return pieces


def _split_at_letters(text: str) -> list[str]:
    """`(A) 3 (B) 4` or `A. 3; B. 4`, each letter written as the first is."""
    first = re.match(r"(\(?)A([.):])\s", text)
    if not first:
        return []
    opening, closing = map(re.escape, first.groups())
    labels = list(re.finditer(rf"(?<![^\s;|]){opening}([A-Z]){closing}(?=\s)", text))
    if "".join(label[1] for label in labels) != LETTERS[: len(labels)]:
        return []
    pieces = [text[one.end() : two.start()].rstrip() for one, two in pairwise(labels)]
    pieces = [piece[:-1] if piece.endswith((",", ";", "|")) else piece for piece in pieces]
    return [piece.strip().removesuffix("|") for piece in (*pieces, text[labels[-1].end() :])]


def _without_letters(texts: list[str]) -> list[str]:
    """Take off labels that the prompt would repeat, as in `A. A. 3`. `A.D. 79` has none."""
    bare = []
    for letter, text in zip(LETTERS, texts, strict=False):
        spaced = rf"(?i:\(?{letter}\)|{letter}[.:])\s+"
        tight = rf"\(?{letter}\)|{letter}[.:](?=[-$\d\\]|[^\0-\x7f])"
        if not (found := re.fullmatch(rf"(?:{spaced}|{tight})(.+)", text, re.DOTALL)):
            return texts
        bare.append(found[1])
    # In `(A) only` and `(B) only`, the letters are what the choices say.
    is_lost = len(set(bare)) == 1 or all(re.match(r"(?:and|or) \(?[A-Za-z]\b", t) for t in bare)
    return texts if is_lost else bare


def are_only_letters(choices: Sequence[str]) -> bool:
    """As where the choices themselves stand in a picture."""
    return all(map(str.__eq__, (letter_alone(text) or "" for text in choices), LETTERS))


def cross_references(choices: Sequence[str], text: str, *, has_pictures: bool) -> list[int] | None:
    """The places of the choices that name others by their letters, as "Both A and B" does.

    None if the letters may as well stand for things in the problem's text or pictures.
    """
    places = [n for n, choice in enumerate(choices) if _names_letters(choice)]
    letters = {letter for n in places for letter in LONE_LETTER.findall(choices[n].upper())}
    named = [choice for letter, choice in zip(LETTERS, choices, strict=False) if letter in letters]
    # Beside "A only" and "B only", the letters are those of statements in the problem.
    is_lettered = [bool(_letters_in(choice)) or _names_letters(choice) for choice in named]
    if all(is_lettered):
        return []
    in_problem = (letters - {"A", "I"}).intersection(LONE_LETTER.findall(text.upper()))
    are_plain = not any(is_lettered) and len(set(named)) == len(letters)
    is_sure = are_plain and all(_letters_in(choices[n]) for n in places)
    return places if is_sure and not (in_problem or has_pictures) else None


def _names_letters(choice: str) -> bool:
    return len(_letters_in(choice)) > 1 or bool(_NAMES_OTHERS.search(choice))


def _letters_in(choice: str) -> list[str]:
    """Its letters, if it has nothing else but such words as in "A but not B"."""
    rest = re.sub(_JOINING, " ", choice.lower()).split()
    return rest if set(rest) <= set("abcdefghij") else []


def gold_letters(
    row: Row, layout: Layout, choices: Sequence[str], labels: Sequence[str]
) -> list[str]:
    """The letter of each choice that the gold names. Most golds name one."""
    column, columns = layout.column("answer"), layout.columns.get("choices", [])
    cell = row.fields.get(column)

    def letter_of(gold: object) -> str:
        try:
            return _letter(restored(cell_text(gold)), layout, choices, labels)
        except ValueError as error:
            raise row.error(f"`{column}` {error}") from None

    if layout.has_column_of_right_choices:
        row.required(column)
        before = _in_columns([row.fields.get(name) for name in columns[: columns.index(column)]])
        return [LETTERS[len(before)]]
    if isinstance(cell, list) and cell:
        return sorted(set(map(letter_of, cell)))
    try:
        return [letter_of(cell)]
    except MatchboxError:
        with suppress(MatchboxError):
            if several := _several(cell, layout):
                return sorted(set(map(letter_of, several)))
        raise


def _several(cell: object, layout: Layout) -> Sequence[object]:
    """The parts of `['A', 'C']`, `A, C`, `A and C` or `AC`."""
    if isinstance(listed := structured(cell), list):
        return listed
    text = cell.strip() if isinstance(cell, str) else ""
    if re.fullmatch("[A-Z]{2,26}", text) and list(text) == sorted(set(text)):
        return list(text)
    parts = re.findall(r"[^\s,;|&/]+", text.replace(" and ", " "))
    is_counted = layout.gold in ("from_0", "from_1")
    return parts if is_counted or all(map(letter_alone, parts)) else []


def _letter(gold: str, layout: Layout, choices: Sequence[str], labels: Sequence[str]) -> str:
    letters = LETTERS[: len(choices) or None]
    if not gold:
        raise ValueError("is missing or empty")
    if layout.gold in ("from_0", "from_1"):
        if not (number := re.fullmatch(r"(\d{1,9})(?:\.0*)?", gold)):
            raise ValueError(f"should be a whole number, not {gold[:40]!r}")
        if not 0 <= (index := int(number[1]) - (layout.gold == "from_1")) < len(letters):
            raise ValueError(f"is {gold}, but there are {len(letters)} choices")
        return letters[index]
    as_letter = [] if layout.gold == "text" else _labelled(gold, choices, labels, letters)
    as_text = [] if layout.gold == "letter" else _with_text(gold, choices)
    if len(as_letter) == 1 and (not as_text or as_letter[0] in as_text):
        return as_letter[0]
    if as_text and not as_letter:
        return as_text[0]  # the grader also accepts a later choice with the same text
    if as_text:
        raise ValueError(
            f"{gold[:40]!r} is ambiguous: the letter of choice {as_letter[0]}, and the "
            f"text of choice {as_text[-1]}; set `gold: letter` or `gold: text`"
        )
    hint = "; if it counts the choices, set `gold: from_0` or `gold: from_1`" * gold.isdecimal()
    raise ValueError(f"{gold[:40]!r} names none of the choices{hint}")


def _with_text(gold: str, choices: Sequence[str]) -> list[str]:
    same = [letter for letter, text in zip(LETTERS, choices, strict=False) if text == gold]
    return same or letters_with_text(gold, choices)


def _labelled(gold: str, choices: Sequence[str], labels: Sequence[str], letters: str) -> list[str]:
    if any(labels):
        wanted = letter_alone(gold) or gold
        pairs = zip(letters, labels, strict=False)
        return [letter for letter, label in pairs if (letter_alone(label) or label) == wanted]
    letter = letter_alone(gold) or letter_with_its_text(gold, choices)
    return [letter] if letter and letter in letters else []
