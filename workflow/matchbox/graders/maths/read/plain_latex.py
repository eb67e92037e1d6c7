"""Turn HTML, Markdown, Unicode and text that was damaged in transit into plain LaTeX."""

import html
import re
import unicodedata

from matchbox.graders.maths.read.substitutions import Rules

_UNESCAPED = {"\f": r"\f", "\t": r"\t", "\b": r"\b"}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _circled(found: re.Match[str]) -> str:
    """On their own, ①④⑤ are the options chosen."""
    return ", ".join(_plain(digit) for digit in found[0] if digit.isnumeric())


def _outside_dollars(found: re.Match[str]) -> str:
    return rf"\text{{{found[0]}}}"


_RULES = Rules(
    (r"&(?:[a-z]{2,6}|#\d{1,6});", lambda found: html.unescape(found[0])),
    (r"<sup>([^<]*)</sup>", r"^{\1}"),
    (r"<sub>([^<]*)</sub>", r"_{\1}"),
    (r"<(b|i|em|strong|span|p)>([^<]*)</\1>|<br ?/?>", r" \2 "),
    (r"[\u00a0\u2002-\u200a\u202f\u3000]", " "),
    (r"^[①-⑳][①-⑳\s,，、]*$", _circled),
    (r"[①-⑳]", lambda found: f"({_plain(found[0])})"),
    (
        r"[㎎㎏㎜-㎦㎖]",
        lambda found: rf"\text{{ {_plain(found[0])}}}".replace("m2", "m^2").replace("m3", "m^3"),
    ),
    (r"\\mathbf\s*(?:1|\{1\})(?=\(|\\left\()", "𝟙"),
    (r"[\u200b-\u200d\u2060-\u2062\ufeff]", ""),
    (r"[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵃᵇᶜᵈᵉʰʲᵏˡᵐᵖʳˢᵗˣʸᴺ]+", lambda found: f"^{{{_plain(found[0])}}}"),
    (r"[₀-₉₊₋ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜₓ]+", lambda found: f"_{{{_plain(found[0])}}}"),
    (r"[¼-¾⅐-⅞]", lambda found: r"\frac{{{}}}{{{}}}".format(*_plain(found[0]).split("⁄"))),
    (
        r"[\uff01-\uff5e\U0001d400-\U0001d537\U0001d56c-\U0001d7d7\U0001d7e2-\U0001d7ffℎ]",
        lambda found: _plain(found[0]),
    ),
    (r"(?<!\\)\\\\(?=[a-z]{2})(?!.*\\end)", r"\\"),  # escaped once too often
    # A backslash that was taken for an escape, and a space that was lost
    (r"\f(?=rac)|\t(?=ext|imes|heta|frac)|\x08", lambda found: _UNESCAPED[found[0]]),
    (
        r"\\(q?quad|[lg]eqslant|[lgn]eq(?!q)|times|cdot(?![sp])|sin(?=x)|cos(?=x))([A-Za-z])(?![a-z])",
        r"\\\1 \2",
    ),
    (r"(?<=[\d)\]}])(or|and)(?=[\d(\[\\-]|[a-z][=<>_\\(])", r" \1 "),
    (r"^(?=[^\\$]*[A-Za-z]{2} )(?:[^$\\]*\$[^$]+\$)+[^$\\]*$", _outside_dollars),
    (r"∛", r"\\sqrt[3]"),
    (r"∜", r"\\sqrt[4]"),
    (r"(?<!\S)\*\*(\S[^*]*)\*\*(?![\w(])", r"\1"),
    (r"\*\*", "^"),
)


def to_latex(text: str) -> str:
    return _RULES.apply(text.strip())
