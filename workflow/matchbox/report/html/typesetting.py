"""Untrusted Markdown and LaTeX as HTML and MathML, with no link, picture or raw tag."""

import re
from functools import lru_cache
from html import escape, unescape
from unicodedata import normalize

import pyromark
from math_core import LatexError, LatexToMathML

from matchbox.benchmarks.parts import Formula, Prose, Written
from matchbox.core.wording import code_point, one_line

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


_WITH_TABLES = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_WITHOUT_TABLES = pyromark.Markdown()
_EXCERPT, _LONGEST_LABEL = 200, 400  # characters
_ACCENTS = dict(zip("`'^~\"Hvc", "\u0300\u0301\u0302\u0303\u0308\u030b\u030c\u0327", strict=True))

_BRACED = r"[^{}]*+"
for _ in range(8):  # levels of braces within a box
    _BRACED = rf"(?:[^{{}}]++|\{{{_BRACED}\}})*+"
_DISPLAYED_ENVIRONMENT = r"(?:align|equation|gather|multline|eqnarray)\*?"
# No pattern runs past the next opening of its kind, so the search stays linear.
_SPAN = re.compile(
    r"(?=[`$\\])(?:"
    r"(?P<code>```(?:[^`]++|`(?!``))*+(?:```|\Z)|`[^`\n]++`|\\[$\\])"
    r"|\$\$(?P<dollars>(?:[^\\$]++|\\.|\$(?!\$))++)\$\$"
    r"|\\\[(?P<brackets>(?:[^\\]++|\\[^\[\]])++)\\\]"
    rf"|(?P<environment>\\begin\{{{_DISPLAYED_ENVIRONMENT}\}}"
    rf"(?:[^\\]++|\\(?!(?:begin|end)\{{{_DISPLAYED_ENVIRONMENT}\}}))*+\\end\{{{_DISPLAYED_ENVIRONMENT}\}})"
    r"|\\\((?P<parentheses>(?:[^\\]++|\\[^()])++)\\\)"
    # Not money: "$5 or $6", "$5, for $x$".
    r"|\$(?!\d[^$]*+(?<=\s)\$)(?P<dollar>(?:[^\\$\n]++|\\.|\n(?!\n))++)\$(?!\d)"
    rf"|(?P<box>\\boxed\{{{_BRACED}\}})"
    # Without braces, only inside a word: Poincar\'e, but not \"escaped\" quotes.
    r"""|(?P<accent>\\[`'^~"Hvc]\{[a-zA-Z]\}|(?<=[a-zA-Z])\\['"][aeiou])"""
    r"|\\(?:emph|textit)\{(?P<em>[^{}]++)\}|\\textbf\{(?P<strong>[^{}]++)\})",
    re.DOTALL,
)
_DISPLAYED = ("dollars", "brackets", "environment")
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)([^*\n]++)\*\*")
_ANY_TAG = re.compile("<[^>]*>")

# Private-use characters stand in for what Markdown must not see. With no < and no [ it finds no
# tag, link or picture, and all of them stay on the page as they were written.
_OPEN, _CLOSE, _MARKER, _MARKER_END = "\ue000\ue001\ue002\ue003"
_HIDDEN = {sign: chr(0xE004 + number) for number, sign in enumerate("<[>&*_#=-")}
_UNSHOWABLE = re.compile("[\ue000-\ue00c\ud800-\udfff\0]")
_REVERSING = re.compile("[\u202d\u202e]")  # these would show 21 as 12
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")
# Markdown would take each of these for markup and drop it, where it is more likely a part of a sum.
_SIGNS = re.compile(
    r"(?=[<\[>&*_#=-])(?:[<\[>]"
    r"|&(?=#|\w+;)"
    r"|(?<=[\w)])\*(?=[\w(])|(?<=[\w)])\*(?=\*\d)|(?<=[\w)]\*)\*(?=\d)"  # 2*3 and 2**3
    r"|(?<!\\)_"
    r"|#(?= [a-z=])"  # as in "# of ways"
    r"|(?<=[^\n]\n)(?:=(?==* *$)|-(?=-* *$)))",  # a rule under a line would make that a heading
    re.MULTILINE,
)
# Markdown would also drop a list's own markers, though a line may start with a plus or a minus,
# and its numbers may not run in order. So each is repeated as its item's first word.
_LIST_MARKER = re.compile(
    r"^[ \t]*+([-+*]|\d{1,9}[.)])(?![-* \t]{4,}$)(?:[ \t]++(?!```)|(?=\r?$))", re.MULTILINE
)
_REPEATED_MARKER = re.compile(rf"(<li>\s*(?:<p>|<pre><code> *)?)?{_MARKER}(.*?){_MARKER_END} ?")


def prose_html(text: str) -> str:
    spans: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found.lastgroup == "code":
            return found[0]
        spans.append(_span_html(found, found.lastgroup in _DISPLAYED))
        return f"{_OPEN}{len(spans) - 1}{_CLOSE}"

    text = _SIGNS.sub(lambda found: _HIDDEN[found[0]], _SPAN.sub(set_aside, _showable(text)))
    html = _markdown(text)
    for sign, stand_in in _HIDDEN.items():
        html = html.replace(stand_in, escape(sign))
    return _STAND_IN.sub(lambda found: spans[int(found[1])], html)


def _markdown(text: str) -> str:
    def repeated(found: re.Match[str]) -> str:
        space = "" if found[0][-1] in " \t" else " "
        return f"{found[0]}{space}{_MARKER}{found[1]}{_MARKER_END} "

    def shown(found: re.Match[str]) -> str:
        return f'{found[1]}<span class="marker">{found[2]}</span> ' if found[1] else ""

    # A hidden * cannot start emphasis from inside a marker.
    text = _LIST_MARKER.sub(repeated, text).replace(f"{_MARKER}*", _MARKER + _HIDDEN["*"])
    html = _WITH_TABLES.html(text)
    # A table drops the cells that its heading has no place for, as when one holds |x|.
    if "<table>" in html and _letters(html) < _letters(plain := _WITHOUT_TABLES.html(text)):
        html = plain
    # An item keeps its line breaks, so Markdown's own at its end would show as a blank line.
    return _REPEATED_MARKER.sub(shown, html).replace("\n</li>", "</li>")


def _letters(html: str) -> int:
    return len(re.sub(r"[\s|:-]", "", shown_text(html)))


def answer_html(answer: str) -> str:
    """An answer is a formula, unless it marks out formulas of its own."""
    answer = _showable(answer).strip()
    outside_text = re.sub(r"\\text\w*\{[^{}]*\}", "", answer)
    if re.search(r"(?<!\\)(?:\$|\\[(\[])", outside_text):
        return _line_html(answer, len(answer))
    return formula_html(answer)


def excerpt_html(text: str) -> str:
    """The start of the text, on one line, with its formulas whole."""
    return _line_html(_BOLD.sub(r"\1", _showable(text[: 20 * _EXCERPT])), _EXCERPT)


def _line_html(text: str, longest: int) -> str:
    pieces, done = [], 0
    for found in _SPAN.finditer(text):
        if found.start() >= longest:
            break
        if found.lastgroup != "code":
            pieces += [escape(text[done : found.start()]), _span_html(found, displayed=False)]
            done = found.end()
    end = max(done, longest)
    return "".join([*pieces, escape(text[done:end]), "…" * (end < len(text))])


def _span_html(found: re.Match[str], displayed: bool) -> str:
    kind = str(found.lastgroup)
    if kind == "accent":
        return normalize("NFC", found[0].rstrip("}")[-1] + _ACCENTS[found[0][1]])
    if kind in ("em", "strong"):
        return f"<{kind}>{_line_html(found[kind], len(found[kind]))}</{kind}>"
    return formula_html(found[kind], displayed)


def _showable(text: str) -> str:
    return _REVERSING.sub(lambda found: code_point(found[0]), _UNSHOWABLE.sub("\ufffd", text))


def label_html(label: Written) -> str:
    """An item or an answer, short enough for a line of a list."""
    if isinstance(label, Prose):
        return excerpt_html(label.source)
    if isinstance(label, Formula) and len(label.source) <= _LONGEST_LABEL:
        return answer_html(label.source)
    return escape(one_line(label.source, _LONGEST_LABEL // 2))


def shown_text(html: str) -> str:
    """The text that a reader sees in markup from this module."""
    return unescape(_ANY_TAG.sub("", html.replace("</td>", " ").replace("</th>", " "))).strip()
