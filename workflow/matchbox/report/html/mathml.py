"""Typeset untrusted LaTeX as a tree of MathML, from which the page builds elements.

latex2mathml passes on links, styles and raw text, so only what is listed here is kept.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

# Text, or (tag, attributes, children).
Node = str | tuple[str, dict[str, str], list["Node"]]

_LONGEST_FORMULA = 2000
_LONGEST_PROSE = 50_000
_DEEPEST = 60
_TAGS = re.compile(
    "math|m(i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td"
    "|phantom|style|enclose)"
)
_ATTRIBUTES = re.compile(
    "display|displaystyle|mathvariant|stretchy|fence|form|accent|movablelimits|columnalign"
    "|linethickness|minsize|maxsize|width|lspace|rspace"
)
# A keyword or a small length.
_VALUE = re.compile(r"[a-z-]+|[0-4](\.\d+)?(em|ex|pt|px)?")
# Each repeats its argument, so nested ones can expand to any size.
_EXPANDING = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator|sideset)")
# Browsers have dropped these variants, and want Unicode's mathematical alphabets.
_ALPHABETS = {
    "double-struck": "mathbb",
    "fraktur": "mathfrak",
    "script": "mathscr",
    "bold": "mathbf",
}
# Few fonts have the converter's sign for \setminus.
_GLYPHS = str.maketrans("⧵", "∖")
_UNSPACED = {"|", "‖", "∞", "∅", "…", "/"}
_UP_TO = f"{{1,{_LONGEST_FORMULA}}}"
_DOLLAR_FREE = rf"(?:[^\\$]|\\.){_UP_TO}"
_ENVIRONMENT = r"\{(?:align|equation|gather)\*?\}"
# Each kind of markup, with a pattern whose one group is its content.
_MARKUP = [
    ("block", rf"\$\$({_DOLLAR_FREE})\$\$\n?"),
    ("block", rf"\\\[(.{_UP_TO}?)\\\]\n?"),
    ("block", rf"(\\begin{_ENVIRONMENT}.{_UP_TO}?\\end{_ENVIRONMENT})\n?"),
    ("inline", rf"(?<!\\)\$({_DOLLAR_FREE})\$"),
    ("inline", rf"\\\((.{_UP_TO}?)\\\)"),
    ("strong", rf"\*\*([^*\n]{_UP_TO})\*\*"),
    ("em", rf"\\(?:emph|textit)\{{([^{{}}]{_UP_TO})\}}"),
]
_ANY_MARKUP = re.compile("|".join(pattern for _, pattern in _MARKUP), re.DOTALL)
_UNKNOWN_ENVIRONMENT = re.compile(r"(\\begin|\\end)\{(?:aligned|gather\*?|equation\*?)\}")


def typeset_prose(text: str) -> list[Node]:
    """Text with formulas between the usual delimiters."""
    nodes: list[Node] = []
    done = 0
    for found in _ANY_MARKUP.finditer(text, 0, _LONGEST_PROSE):
        group = found.lastindex or 0
        kind, inside = _MARKUP[group - 1][0], found[group]
        is_formula = kind in ("block", "inline")
        nodes.append(text[done : found.start()])
        nodes.append(typeset(inside, kind) if is_formula else (kind, {}, typeset_prose(inside)))
        done = found.end()
    return [*nodes, text[done:]]


def typeset_answer(answer: str) -> list[Node]:
    """An answer is a formula, unless it marks out formulas of its own."""
    is_prose = len(answer) <= _LONGEST_FORMULA and answer.lstrip().startswith(("$", "\\(", "\\["))
    return typeset_prose(answer) if is_prose else [typeset(answer, "inline")]


@lru_cache(maxsize=4096)
def typeset(latex: str, display: str) -> Node:
    """The formula, or its source if it cannot be typeset."""
    source: Node = ("code", {}, [latex])
    if len(latex) > _LONGEST_FORMULA or _EXPANDING.search(latex):
        return source
    known = _UNKNOWN_ENVIRONMENT.sub(r"\1{split}", latex).replace(":=", r"\coloneq ")
    try:
        return _node(convert_to_element(known, display=display), _DEEPEST)
    except Exception:  # the converter's errors share no base, and bad input also trips builtin ones
        return source


def _node(element: Element, depth_left: int) -> Node:
    if not depth_left:
        raise RecursionError
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if _ATTRIBUTES.fullmatch(name) and _VALUE.fullmatch(value)
    }
    children = [_node(child, depth_left - 1) for child in element]
    text = re.sub(r"^\\(?=[{}]$)", "", html.unescape(element.text or "")).translate(_GLYPHS)
    if alphabet := _ALPHABETS.get(attributes.get("mathvariant", "")):
        text = "".join(_letter(alphabet, letter) for letter in text)
    # A name such as log or rank needs room before its argument.
    is_name = element.tag == "mi" and len(text) > 1
    tag = "mo" if is_name else element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    if tag == "mo" and len(text) > 1 and text.isalpha():
        attributes |= {"lspace": "0.1em", "rspace": "0.17em"}
    elif tag == "mo" and text in _UNSPACED:
        attributes |= {"lspace": "0em", "rspace": "0em"}
    return tag, attributes, [text, *children] if text else children


def _letter(alphabet: str, letter: str) -> str:
    code = convert_symbol(f"\\{alphabet}{{{letter}}}")
    return chr(int(code, 16)) if code else letter
