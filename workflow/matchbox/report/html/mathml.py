"""Typeset one formula of untrusted LaTeX as MathML."""

import re
from functools import lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

LONGEST_FORMULA = 4000
_SCROLLS_FROM = 30  # characters; a shorter formula fits any screen

# What papers and models write, and the converter does not know.
_CONVERTER = LatexToMathML(
    macros={
        "substack": r"\begin{subarray}{c}#1\end{subarray}",
        "ensuremath": "#1",
        "framebox": r"\boxed{#1}",
        "pmb": r"\boldsymbol{#1}",
        "smallsetminus": r"\setminus",
        "qed": r"\square",
        "hfill": r"\quad",
        "dotsb": r"\cdots",
        "dotsc": r"\ldots",
        **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb{#1}"),
        **{letter: rf"\mathbb{{{letter}}}" for letter in "QC"},
        **{name: rf"\operatorname{{{name}}}" for name in ("lcm", "sgn", "tr", "sech", "arccot")},
    },
    allow_unreliable_rendering=True,
    ignore_unknown_commands=True,
    fancy_error=False,
)
# The converter would number equations that the author did not, so these stand in for those.
_ENVIRONMENTS = {
    **dict.fromkeys(["align", "split", "eqnarray", "flalign"], "aligned"),
    **dict.fromkeys(["equation", "gather", "multline"], "gathered"),
    "smallmatrix": "matrix",
}
_ENVIRONMENT = re.compile(rf"(\\begin|\\end)\{{({'|'.join(_ENVIRONMENTS)})\*?\}}")
_TEXT = re.compile(r"\\(?:text(?:normal|up)?|[mh]box)\s*\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_MATHS_IN_TEXT = re.compile(r"(?<!\\)\$(.*?)\$|\\\((.*?)\\\)")
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
_INVISIBLE = re.compile(r"\\(?:label\{[^{}]*\}|nonumber\b|notag\b)")
# A macro can repeat its argument, so nested ones can expand to any size.
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:re)?new[a-z]+d|providecommand|Declare\w+)\b")
_UNKNOWN = re.compile(r'<merror class="math-core-unknown-cmd"><mtext>\\(\w+)</mtext></merror>')


@lru_cache(maxsize=4096)
def formula_html(latex: str, displayed: bool = False) -> str:
    """The formula, or its source if it cannot be typeset."""
    source = f"<code>{escape(latex)}</code>"
    if len(latex) > LONGEST_FORMULA or _DEFINITION.search(latex):
        return source
    try:
        mathml = _CONVERTER.convert_with_local_state(_mended(latex), displaystyle=displayed)
    except LatexError:
        return source
    # An author's own command, such as \sys, is most often a name.
    mathml = _UNKNOWN.sub(r'<mi class="undefined" mathvariant="normal">\1</mi>', mathml)
    if displayed or len(latex) >= _SCROLLS_FROM:
        return f'<span class="scrolls {"displayed" if displayed else "inline"}">{mathml}</span>'
    return mathml


def _mended(latex: str) -> str:
    # As a comment, a per cent sign would hide the rest of its line.
    latex = _literal("%#", latex)
    if "\\" not in latex:
        return latex
    latex = _TAG.sub(r"\\qquad(\\text{\1})", _INVISIBLE.sub("", latex))
    latex = _ENVIRONMENT.sub(lambda found: f"{found[1]}{{{_ENVIRONMENTS[found[2]]}}}", latex)
    latex = _TEXT.sub(lambda found: _text_with_maths(found[1]), latex)
    # Outside an environment the converter ignores a line break.
    if r"\\" in latex and r"\begin" not in latex and r"\substack" not in latex:
        return rf"\begin{{gathered}}{latex}\end{{gathered}}"
    return latex


def _text_with_maths(text: str) -> str:
    """The converter takes no maths inside text, so the two are set in turn."""
    pieces = [
        f"{{{piece}}}" if position % 3 else rf"\text{{{_literal('_&', piece)}}}"
        for position, piece in enumerate(_MATHS_IN_TEXT.split(text))
        if piece
    ]
    return f"{{{''.join(pieces)}}}"


def _literal(signs: str, latex: str) -> str:
    return re.sub(rf"(?<!\\)[{signs}]", r"\\\g<0>", latex)
