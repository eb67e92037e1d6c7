"""The answer of a reply as plain text, for graders that compare words rather than values."""

import re
import unicodedata

from matchbox.core.reasoning import split_reasoning
from matchbox.graders.maths.read.extraction import extract_answer

_MAX_LENGTH = 2000
_LAST_LINE = re.compile(r"[*#\s]*(?:final )?answer[*\s]*:[*\s]*(.*?[^*\s])\**", re.IGNORECASE)
_FONT = re.compile(
    r"\\(?:text(?:bf|it|rm|tt|sf|normal)?|math(?:bf|it|rm|tt|sf)|mbox|boldsymbol)\s*\{([^{}]*)\}"
)
_AROUND = re.compile(r"\$([^$]+)\$|\\\((.+)\\\)|\*\*([^*]+)\*\*|\{([^{}]+)\}")
_SPACE = re.compile(r"(?<!\\)\\[ ,;:]|\\q?quad\b")
_ESCAPED = re.compile(r"\\([%&#_$])")


def stated_answer(reply: str, most_words: int) -> str | None:
    """The final box, or else a last line `Answer: ...`, or else a whole reply of few words."""
    if (boxed := extract_answer(reply)) is not None:
        return boxed
    text = split_reasoning(reply)[1].strip()
    last_line = text.rpartition("\n")[2]
    if len(last_line) > _MAX_LENGTH or "\\boxed" in last_line:
        return None
    if labelled := _LAST_LINE.fullmatch(" ".join(last_line.split())):
        return labelled[1]
    return text if text == last_line and 0 < len(text.split()) <= most_words else None


def undressed(text: str) -> str:
    """Without the LaTeX and Markdown that only set its type, and with single spaces."""
    text = unicodedata.normalize("NFC", text)
    for _ in range(8):  # layers
        bare = " ".join(_FONT.sub(r"\1", _SPACE.sub(" ", text)).split())
        if around := _AROUND.fullmatch(bare):
            bare = "".join(around.groups(""))
        if bare == text:
            break
        text = bare
    return _ESCAPED.sub(r"\1", text)
