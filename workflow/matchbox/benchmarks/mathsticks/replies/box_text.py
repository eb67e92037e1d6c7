"""Take the LaTeX and Markdown off a reply's boxed answer."""

import re

from matchbox.core.errors import MatchboxError
from matchbox.graders.final_box import last_box

# Far above any real answer. Unicode normalisation is quadratic at worst, so it needs a bound.
_LONGEST_BOX = 5_000
_WITH_SETTING = r"\\(?:(?:text)?color|colorbox|[hvm]space\*?|phantom|begin|end)\s*\{[^{}]*\}"
_COLUMNS = r"\\begin\s*\{array\}\s*\{[^{}]*\}"
_ARROW = re.compile(r"\\(?:to|mapsto|(?:long)?rightarrow)(?![a-z])|[-=]+>|[⇒⟶↦]", re.IGNORECASE)
_MARKUP = re.compile(
    rf"{_COLUMNS}|{_WITH_SETTING}"
    r"|\\\\?(?!(?i:move))[a-zA-Z]+"  # a command, perhaps escaped twice
    r"|\\\\(?:\[[^\[\]]*\])?"  # a line break
    r"|\\[,;:!]|</?[a-z]+ ?/?>|&nbsp;|[\\{}$*`_~&\"'“”‘’]"
)


class NoAnswer(MatchboxError):
    """A reply without a usable box."""


def undressed_box(response: str) -> str:
    """The final box with blanks in place of its markup, and one kind of arrow."""
    box = last_box(response)
    if box is None:
        raise NoAnswer("the reply has no final boxed answer")
    if len(box) > _LONGEST_BOX:
        raise NoAnswer(f"the box is longer than {_LONGEST_BOX:,} characters")
    return _MARKUP.sub(" ", _ARROW.sub("→", box))
