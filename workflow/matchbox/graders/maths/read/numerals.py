"""Respell digits: separators, decimal commas, repeating decimals, ordinals and mixed numbers."""

import re
from typing import Literal

from matchbox.graders.maths.read.substitutions import Rules

# What a bare comma between digits stands for. The other answer settles it: see `tokenise_both`.
Commas = Literal["thousands", "list", "decimal"]

_GROUPS = re.compile(
    r"(?<![\d.^_])(?<!\d,)[1-9]\d{0,2}(?:(?:,\d\d)+(?=,0\d\d))?(?:,(?:\\!\s*)?\d{3})+(?!,?\d)"
)
_SEPARATOR = re.compile(r",\s|,\\[ ,;q]|;|\band\b|\bor\b")
_THOUSANDS_DOT = re.compile(r"(?<=\d)\.(?=\d{3}(?!\d))")
_ONE_COMMA = re.compile(r"([^,(\[]*\d),(\d[^,]*)")


def respell_numbers(text: str, commas: Commas) -> str:
    text = _GROUPS.sub(lambda found: _digits(found) if _is_one(found, commas) else found[0], text)
    if commas == "decimal" and (found := _ONE_COMMA.fullmatch(text)):
        text = f"{_THOUSANDS_DOT.sub('', found[1])}.{found[2]}"
    return _RULES.apply(text)


def _is_one(groups: re.Match[str], commas: Commas) -> bool:
    """1,100 is a number and (1,100) a pair, but no entry of a list begins with 0."""
    if re.search(r",\D*0", groups[0]):
        return True
    before = groups.string[: groups.start()]
    opened = len(re.findall(r"[(\[⟨]|\\\{|\\langle", before))
    if opened > len(re.findall(r"[)\]⟩]|\\\}|\\rangle", before)):
        return False
    return commas != "list" or "!" in groups[0] or bool(_SEPARATOR.search(groups.string))


def _digits(found: re.Match[str]) -> str:
    return re.sub(r"\D", "", found[0])


def _repeating(found: re.Match[str]) -> str:
    whole, fixed, cycle = found[1], found[2], re.sub(r"\D", "", found[3])
    return rf"{{{whole or 0}.{fixed}0+\frac{{{cycle}}}{{{'9' * len(cycle)}{'0' * len(fixed)}}}}}"


_DOTTED = r"\\dot\s*(?:\{\d\}|\d)"
_ORDINAL = r"(?:st|nd|rd|th)"
_UPRIGHT = r"\\(?:text\w*|mathrm|mbox)\s*"
_RULES = Rules(
    (r"(?<![\d.^_])[1-9]\d{0,2}(?:(?:\{,\}|\\[,; ]|[ ~'])\s?\d{3})+(?![\d/])", _digits),
    (r"(?<![\d.^_])[1-9]\d{0,2}(?:(?:\{,\}|\\[,; ])\d{3})+(?=/)", _digits),
    (r"(?<=\.\d{3})(?:\\,\d{1,3})+", _digits),
    (r"(?<![\d.])\d{1,3}(?:\.\d{3}){2,}(?![\d.])", _digits),
    (r"(?<=\d)\{[.,]\}(?=\d)", "."),
    # Where a semicolon parts the ends of an interval, its commas are decimal points.
    (r"[(\[]-?\d+(?:,\d+)?\s*;\s*-?\d+(?:,\d+)?[)\]]", lambda found: found[0].replace(",", ".")),
    (r"(?<!\d)(\d*)\.(\d*)\\(?:overline|bar)\s*(\{\d+\}|\d)", _repeating),
    (rf"(?<!\d)(\d*)\.(\d*)({_DOTTED}(?:\d*{_DOTTED})?|\\dot\{{\d+\}})", _repeating),
    (r"^(\d+)\.(\d*)\((\d+)\)$", _repeating),
    (r"(?<!\d)(\d*)\.(\d{0,6}?)(\d{1,6}?)\3{2,}\s*(?:\.\.\.|…|\\[lc]?dots)", _repeating),
    # 2e-3 is left alone: it may be twice e, less three.
    (r"(?:^|(?<==))\s*(-?(?:\d\.\d+|1|\d+(?=e\d|e[-+]0|E)))[eE]([-+]?\d+)$", r"\1*10^{\2}"),
    (r"(?<=\d) ?x ?(?=10\^)", "*"),
    (rf"(?<=\d)\^?(?:\{{(?:{_UPRIGHT}\{{ ?{_ORDINAL}\}}|(?:\\rm )?{_ORDINAL})\}})", ""),
    (rf"(?<=\d)\^?{_UPRIGHT}\{{ ?{_ORDINAL}\b", r"\\text{"),
    (r"(?:(?<=1)st|(?<=2)nd|(?<=3)rd|(?<=\d)-?th)\b", ""),
    (r"(?<![\w.^/])(\d+)(?: |\\[, ])+(\d+)/(\d+)(?![\d.^])", r"\1\\frac{\2}{\3}"),
    (r"(?<![\w.^/])(\d+)/(\d+)(?:\s|\\[,; ])+(?=[A-Za-zα-ω(]|\\pi)", r"\\frac{\1}{\2} "),
    (
        r"(?<![\d.])(\d+)°\s*(\d+)\s*['′](?:\s*(\d+)\s*(?:''|″|\"))?",
        lambda found: f"({found[1]}+{found[2]}/60+{found[3] or 0}/3600)°",
    ),
)
