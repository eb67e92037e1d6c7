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
# Macros can expand to any size.
_DEFINITION = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)")
# Browsers have dropped these variants, and want Unicode's mathematical alphabets.
_ALPHABETS = {
    "double-struck": "mathbb",
    "fraktur": "mathfrak",
    "script": "mathscr",
    "bold": "mathbf",
}
_INSIDE = rf"(?:[^\\$]|\\.){{1,{_LONGEST_FORMULA}}}"
_MARKUP = re.compile(
    rf"\$\$(?P<block>{_INSIDE})\$\$|(?<!\\)\$(?P<inline>{_INSIDE})\$"
    rf"|\\\[(?P<block_>.{{1,{_LONGEST_FORMULA}}}?)\\\]"
    rf"|\\\((?P<inline_>.{{1,{_LONGEST_FORMULA}}}?)\\\)"
    r"|(?P<block__>\\begin\{(?P<name>align\*?|equation\*?|gather\*?)\}.{1,2000}?\\end\{(?P=name)\})"
    r"|\*\*(?P<strong>[^*$\\\n]{1,200})\*\*|\\(?:emph|textit)\{(?P<em>[^{}$\\]{1,200})\}",
    re.DOTALL,
)


def typeset_prose(text: str) -> list[Node]:
    """Text with formulas between the usual delimiters."""
    nodes: list[Node] = []
    done = 0
    for found in _MARKUP.finditer(text, 0, _LONGEST_PROSE):
        kind, inside = str(found.lastgroup).rstrip("_"), found[str(found.lastgroup)]
        is_formula = kind in ("block", "inline")
        nodes.append(text[done : found.start()])
        nodes.append(typeset(inside, kind) if is_formula else (kind, {}, [inside]))
        done = found.end()
    return [*nodes, text[done:]]


def typeset_answer(answer: str) -> list[Node]:
    """An answer is a formula, unless it marks out formulas of its own."""
    is_prose = answer.lstrip().startswith(("$", "\\(", "\\["))
    return typeset_prose(answer) if is_prose else [typeset(answer, "inline")]


@lru_cache(maxsize=4096)
def typeset(latex: str, display: str) -> Node:
    """The formula, or its source if it cannot be typeset."""
    source: Node = ("code", {}, [latex])
    if len(latex) > _LONGEST_FORMULA or _DEFINITION.search(latex):
        return source
    known = re.sub(r"(?<=\\begin\{|..\\end\{)(aligned|gather\*?|equation\*?)\}", "split}", latex)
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
    text = re.sub(r"^\\(?=[{}]$)", "", html.unescape(element.text or ""))
    if alphabet := _ALPHABETS.get(attributes.get("mathvariant", "")):
        text = "".join(_letter(alphabet, letter) for letter in text)
    # A name such as log or rank needs room before its argument.
    is_name = element.tag == "mi" and len(text) > 1
    tag = "mo" if is_name else element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    if tag == "mo" and len(text) > 1 and text.isalpha():
        attributes |= {"lspace": "0.1em", "rspace": "0.17em"}
    return tag, attributes, [text, *children] if text else children


def _letter(alphabet: str, letter: str) -> str:
    code = convert_symbol(f"\\{alphabet}{{{letter}}}")
    return chr(int(code, 16)) if code else letter
