"""Respell Unicode, digits and environments as plain LaTeX, ahead of tokenising."""

import re
import unicodedata
from collections.abc import Callable


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _repeating_decimal(found: re.Match[str]) -> str:
    whole, fixed, cycle = found[1], found[2], found[3].strip("{}")
    return rf"{{{whole or 0}.{fixed}0+\frac{{{cycle}}}{{{'9' * len(cycle)}{'0' * len(fixed)}}}}}"


def _ungroup(found: re.Match[str]) -> str:
    return re.sub(r"\D", "", found[0])


def _ungroup_outside_brackets(found: re.Match[str]) -> str:
    """(1,100) is a pair, and 1,100 a number."""
    before = found.string[: found.start()]
    depth = len(re.findall(r"[(\[⟨]|\\\{|\\langle", before))
    closed = len(re.findall(r"[)\]⟩]|\\\}|\\rangle", before))
    return found[0] if depth > closed else _ungroup(found)


_NEGATED = {"=": "≠", "v": "≢", "n": "∉", "d": "∤", "|": "∤"}  # by last character
_SIZE = r"\\(?:left|right|[Bb]igg?[lr]?)"
_ARRAY = r"\\begin\{(?:array\}\s*\{[^{}]*|aligned|matrix)\}"
_FRACTION = r"\\(?:[dtc]?frac|[dt]?binom)"
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[\u200b-\u200d\u2060-\u2062\ufeff]", ""),
    (r"[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵃᵇᶜᵈᵉʰʲᵏˡᵐᵖʳˢᵗˣʸᴺ]+", lambda found: f"^{{{_plain(found[0])}}}"),
    (r"[₀-₉₊₋ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜₓ]+", lambda found: f"_{{{_plain(found[0])}}}"),
    (r"[¼-¾⅐-⅞]", lambda found: r"\frac{{{}}}{{{}}}".format(*_plain(found[0]).split("⁄"))),
    (r"[\uff01-\uff5e\U0001d400-\U0001d537\U0001d56c-\U0001d7ffℎ]", lambda found: _plain(found[0])),
    (r"(?<!\\)\\\\(?=[a-z]{2})(?!.*\\end)", r"\\"),  # escaped once too often
    (r"∛", r"\\sqrt[3]"),
    (r"∜", r"\\sqrt[4]"),
    (r"^\*\*(.+)\*\*$", r"\1"),
    (r"\*\*", "^"),
    (r"\\(?:(?:text)?color|[hv]space\*?|[hv]?phantom|tag)\s*\{[^{}]*\}", " "),
    (r"\\\\\[\d*\.?\d+\s*[a-z]{2}\]", r"\\\\"),
    (r"\bi\.\s?e\.", " that is "),
    (r"\ba\.[es]\.", " "),
    (r"\\not\s*(?:=|\\equiv\b|\\in\b|\\mid\b|\|)", lambda found: _NEGATED[found[0][-1]]),
    (r"\^\s*(?:\\circ\b|\{\s*\\circ\s*\})", "°"),
    (r"\^\s*(?:\\prime\b|\{\s*\\prime\s*\})", "'"),
    (r"\^\s*(?:\*|\\ast\b|\\star\b|\{\s*(?:\*|\\ast|\\star)\s*\})", "†"),
    (r"\{([=+-])\}(?<![_^]...)", r"\1"),
    # Environments
    (rf"(?:{_SIZE})?\\\{{\s*{_ARRAY}(?!.*\\right\s*\\\}}\s*$)", r"\\cases "),
    (r"\\begin\{d?cases\*?\}", r"\\cases "),
    (rf"{_ARRAY}(?<!aligned\}})|\\begin\{{(?:[pb]|small)matrix\}}", r"\\matrix "),
    (r"\\begin\{(?:aligned|gathered|align\*?|split)\}", r"\\lines "),
    (r"\\end\{[A-Za-z*]+\}", r"\\end "),
    (rf"{_SIZE}\s*\.", " "),
    (r"\\(?:left|[Bb]igg?l)\s*(?:\||\\vert\b)", r"\\lvert "),
    (r"\\(?:right|[Bb]igg?r)\s*(?:\||\\vert\b)", r"\\rvert "),
    (r"\\left\s*\]", "("),
    (r"\\right\s*\[", ")"),
    (r"\\sqrt\s*\[", r"\\root "),
    # An upright word that takes an argument, or is capitalised, is a name and not prose.
    (r"\\(?:text|mathrm|mathsf)(?=\{[A-Za-z]{2,}\}(?:[(_]|\\left\())", r"\\operatorname"),
    (r"\\(?:mathrm|mathsf)(?=\{(?!Yes|No|True|False)[A-Z][A-Za-z]+\})", r"\\operatorname"),
    # TeX takes one digit as an argument.
    (
        rf"({_FRACTION})\s*(\d)\s*(\d)?",
        lambda m: f"{m[1]}{{{m[2]}}}" + (f"{{{m[3]}}}" * bool(m[3])),
    ),
    (r"\\log_(?!10)(\d)", r"\\log_{\1}"),
    # Numbers
    (
        r"(?<![\d.^_])\d{1,3}(?:(?:\{,\}|\\[,; ]|[ ~\u00a0\u2009\u202f])\s?\d{3})+(?!\d)",
        _ungroup,
    ),
    (r"(?<=\.\d{3})(?:\\,\d{1,3})+", _ungroup),
    (r"(?<=\d)\{\.\}(?=\d)", "."),
    (r"(?<=\d)\{,\}(?=\d{1,2}(?!\d))", "."),
    (r"(\d*)\.(\d*)\\(?:overline|bar|dot)\s*(\{\d+\}|\d)", _repeating_decimal),
    # 2e-3 is left alone: it may be twice e, less three.
    (r"(?:^|(?<==))\s*(-?(?:\d\.\d+|1|\d(?=e\d|E)))[eE]([-+]?\d+)$", r"\1*10^{\2}"),
    (r"(?<![\w.^/])(\d+)/(\d+)(?:\s|\\[,; ])+(?=[A-Za-zα-ω(]|\\pi)", r"\\frac{\1}{\2} "),
]
_COMMA_GROUPS = re.compile(r"(?<![\d.^_])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_COMPILED = [(re.compile(pattern, re.DOTALL), replacement) for pattern, replacement in _RULES]


def respell(text: str, expect_list: bool) -> str:
    text = text.strip().replace(",\\!", ",")
    if not expect_list:
        text = _COMMA_GROUPS.sub(_ungroup_outside_brackets, text)
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    return text
