"""Respell the many ways in which LaTeX writes one thing, ahead of tokenising."""

from matchbox.graders.maths.read.substitutions import Rules

_NEGATED = {"=": "≠", "v": "≢", "n": "∉", "d": "∤", "|": "∤"}  # by last character
_SCRIPT = r"(?:\w|\\[a-z]+|\{[^{}]*\})"
_SIZE = r"\\(?:left|right|[Bb]igg?[lr]?)"
_ARRAY = r"\\begin\{(?:array\}\s*\{[^{}]*|aligned|matrix)\}"
_FRACTION = r"\\(?:[dtc]?frac|[dt]?binom)"
_D = r"(?:d|\\(?:mathrm|text)\{d\})\s*"
_RULES = Rules(
    # Styling, and other spellings of one sign
    (r"\\(?:(?:text)?color|[hv]space\*?|[hv]?phantom|tag)\s*\{[^{}]*\}", " "),
    (r"\\\\\[\d*\.?\d+\s*[a-z]{2}\]", r"\\\\"),
    (r"\bi\.\s?e\.", " that is "),
    (r"\ba\.[es]\.", " "),
    (r"\s!=", "≠"),
    (r"\+/-|(?<![\w)}])\+-", "±"),
    (r"(?<![\\a-z])inf\b(?=\s*(?:[,)\]]|$))", "∞"),
    (r"\\in\s*([RZN])(?![\w(])", r"\\in\\mathbb{\1}"),
    (r"\\overline\{([A-Z]{2})\}", r" \1"),
    (r"^(\\text\w*\{)?([A-E])(?:[.)]|:(?=\}?\s+\d))(?=\}?(?:\s|\\ ).)", r"\1(\2)"),
    (r"(?<![a-z\\])(sin|cos|tan|ln|log)x|(?<=x)(sin|cos|tan)x", r" \\\1\2 x"),
    # Products in which order matters
    (r"(\\(?:vec|overrightarrow)\s*(?:\w|\{\w+\})\s*)\\times(?=\s*\\(?:vec|over))", r"\1⨯"),
    (r"(?:\*|\\ast)(?=\s*\\mathbb\W*Z)", "⊛"),
    (r"(?<=[)\]])\s*U\s*(?=[(\[])", "∪"),
    (r"\\q?quad\s*\[([^\[\],]*)\]$", r"(\1)"),
    (r"\\not\s*(?:=|\\equiv\b|\\in\b|\\mid\b|\|)", lambda found: _NEGATED[found[0][-1]]),
    (r"(?:\{\})?\^\s*(?:\\circ(?![a-z])|\{\s*\\circ\s*\})|(?<=\d)\^\{o\}", "°"),
    (r"\^\s*(?:\\prime\b|\{\s*\\prime\s*\})", "'"),
    (r"\^\s*(?:\*|\\ast\b|\\star\b|\{\s*(?:\*|\\ast|\\star)\s*\})", "†"),
    (r"\{([=:+-])\}(?<![_^]...)", r"\1"),
    (r"\^(?:\{-\}|-(?=\}))", "^{<0}"),
    (r"\^\s*(?:\\top\b|\{\s*(?:\\top|\\(?:mathrm|mathsf|text)\{T\})\s*\})", "^T"),
    (
        r"(?:\{\}|^)[_^](\w|\{[^{}]*\})\s*(?:C|\\(?:mathrm|text)\{C\})_(\w|\{[^{}]*\})",
        r"\\binom{\1}{\2}",
    ),
    # A derivative is a name, and no quotient.
    (rf"\\d?frac\{{{_D}(\w?)\}}\{{{_D}([xt])\}}", r"\\operatorname{d\1/d\2}"),
    # Environments
    (rf"(?:{_SIZE})?\\\{{\s*{_ARRAY}(?!.*\\right\s*\\\}}\s*$)", r"\\cases "),
    (r"\\begin\{vmatrix\}", r"\\det\\matrix "),
    (r"\\begin\{d?cases\*?\}", r"\\cases "),
    (rf"{_ARRAY}(?<!aligned\}})|\\begin\{{(?:[pbB]|small)matrix\}}", r"\\matrix "),
    (r"\\begin\{(?:aligned|gather(?:ed|\*)?|equation\*?|align\*?|split)\}", r"\\lines "),
    (r"\\end\{[A-Za-z*]+\}", r"\\end "),
    (rf"{_SIZE}\s*\.", " "),
    (r"\\(?:left|[Bb]igg?l)\s*(?:\||\\vert\b)", r"\\lvert "),
    (r"\\(?:right|[Bb]igg?r)\s*(?:\||\\vert\b)", r"\\rvert "),
    (r"\\left\s*\]", "("),
    (r"\\right\s*\[", ")"),
    (r"\\sqrt\s*\[", r"\\root "),
    # An upright word that takes an argument, or is capitalised, is a name and not prose.
    (r"\\(?:text|mathrm|mathsf)(?=\{[A-Za-z]{2,}\}(?:[(_]|\\left\())", r"\\operatorname"),
    (r"\\(?:mathrm|mathsf)(?=\{(?!Yes|No|True|False)[A-Z]+[a-z][A-Za-z]*\})", r"\\operatorname"),
    (rf"(\\(?:sum|prod|int))(?:\\limits)?(\^{_SCRIPT})(_{_SCRIPT})", r"\1\3\2"),
    (r"(\\(?:sum|prod)(?:\\limits)?_\{[^{}]*\}\^|\\int(?:\\limits)?_\S\^)(\w)", r"\1{\2}"),
    # TeX takes one digit as an argument.
    (
        rf"({_FRACTION})\s*(\d)\s*(\d)?",
        lambda m: f"{m[1]}{{{m[2]}}}" + (f"{{{m[3]}}}" * bool(m[3])),
    ),
    (r"\\log_(?!10)(\d)", r"\\log_{\1}"),
    # Units and times of day
    (r"(?<=\d)(?:\s|\\[,; ]|~)*(m\s*/\s*s|km\s*/\s*h)\b", r"\\text{ \1}"),
    (r"^([\d.,]{2,}) ([mgL](?:\^\{?[23]\}?)?)$", r"\1\\text{ \2}"),
    (r"(?:°\s*(?:\\[,; ]\s*)?(?:C|\\(?:text|mathrm)\{ ?C\})|℃)(?!\w)", r"°\\text{ celsius}"),
    (r"(?:°\s*(?:\\[,; ]\s*)?(?:F|\\(?:text|mathrm)\{ ?F\})|℉)(?!\w)", r"°\\text{ fahrenheit}"),
    (r"(?i)(?<![a-z])([ap])\.\s?m\b\.?", r"\\text{ \1m}"),
    (r"(?i)(?:(?<=:\d\d)|(?<=\d )|(?<=^\d)(?=pm))\s*([ap]m)\b", r"\\text{ \1}"),
    (r"(?<=[\d.]\d)(?:\\[,; ]|~)\s*(?:\\Omega|Ω)$", r"\\text{ ohm}"),
    (r"o['’]clock", "oclock"),
)


def respell(text: str) -> str:
    return _RULES.apply(text)
