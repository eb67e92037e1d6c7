"""Render untrusted Markdown, and the LaTeX in it, as HTML with no link, picture or raw tag."""

import re
from html import escape

import pyromark

from matchbox.report.html.mathml import formula_html

_MARKDOWN = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_EXCERPT = 200  # characters

_BRACED = r"[^{}]*+"
for _ in range(8):  # levels of braces within a box
    _BRACED = rf"(?:[^{{}}]++|\{{{_BRACED}\}})*+"
_ENVIRONMENT = r"(?:align|equation|gather|multline|eqnarray)\*?"
# No pattern runs past the next opening of its kind, so the search stays linear.
_SPAN = re.compile(
    r"(?=[`$\\])(?:"
    r"(?P<code>```(?:[^`]++|`(?!``))*+(?:```|\Z)|`[^`\n]++`|\\[$\\])"
    r"|\$\$(?P<dollars>(?:[^\\$]++|\\.|\$(?!\$))++)\$\$"
    r"|\\\[(?P<brackets>(?:[^\\]++|\\[^\[\]])++)\\\]"
    rf"|(?P<environment>\\begin\{{{_ENVIRONMENT}\}}"
    rf"(?:[^\\]++|\\(?!(?:begin|end)\{{{_ENVIRONMENT}\}}))*+\\end\{{{_ENVIRONMENT}\}})"
    r"|\\\((?P<parentheses>(?:[^\\]++|\\[^()])++)\\\)"
    # Not money: "$5 or $6", "$5, for $x$".
    r"|\$(?!\d[^$]*+(?<=\s)\$)(?P<dollar>(?:[^\\$\n]++|\\.|\n(?!\n))++)\$(?!\d)"
    rf"|(?P<box>\\boxed\{{{_BRACED}\}})"
    r"|\\(?:emph|textit)\{(?P<em>[^{}]++)\}|\\textbf\{(?P<strong>[^{}]++)\})",
    re.DOTALL,
)
_DISPLAYED = ("dollars", "brackets", "environment")
_PRODUCT = re.compile(r"\*(?<=[\w)]\*)(?=[\w(])")

# Private-use characters stand in for what Markdown must not see. With no < and no [ it finds no
# tag, link or picture, and all of them stay on the page as they were written.
_OPEN, _CLOSE, _TIMES = "\ue000", "\ue001", "\ue002"
_HIDDEN = {"<": "\ue003", "[": "\ue004", "&#": "\ue005"}  # the last could spell a stand-in
_UNSHOWABLE = re.compile("[\ue000-\ue005\ud800-\udfff\0]")
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")


def prose_html(text: str) -> str:
    spans: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found.lastgroup == "code":
            return found[0]
        spans.append(_span_html(found, found.lastgroup in _DISPLAYED))
        return f"{_OPEN}{len(spans) - 1}{_CLOSE}"

    text = _PRODUCT.sub(_TIMES, _SPAN.sub(set_aside, _showable(text)))
    for sign, stand_in in _HIDDEN.items():
        text = text.replace(sign, stand_in)
    html = _MARKDOWN.html(text).replace(_TIMES, "*")
    for sign, stand_in in _HIDDEN.items():
        html = html.replace(stand_in, escape(sign))
    return _STAND_IN.sub(lambda found: spans[int(found[1])], html)


def answer_html(answer: str) -> str:
    """An answer is a formula, unless it marks out formulas of its own."""
    answer = _showable(answer).strip()
    outside_text = re.sub(r"\\text\w*\{[^{}]*\}", "", answer)
    if re.search(r"(?<!\\)(?:\$|\\[(\[])", outside_text):
        return _line_html(answer, len(answer))
    return formula_html(answer)


def excerpt_html(text: str) -> str:
    """The start of the text, on one line, with its formulas whole."""
    return _line_html(_showable(text), _EXCERPT)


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
    if kind in ("em", "strong"):
        return f"<{kind}>{_line_html(found[kind], len(found[kind]))}</{kind}>"
    return formula_html(found[kind], displayed)


def _showable(text: str) -> str:
    return _UNSHOWABLE.sub("\ufffd", text)
