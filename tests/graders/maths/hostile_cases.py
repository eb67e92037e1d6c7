"""Replies that hang or crash a careless grader. None holds the gold answer."""

from graders.maths.grading_cases import Case

_REPLY_LENGTH = 5_000_000
_SPECIAL_VALUES = [rf"\Gamma(1/{n})\zeta(1/{n})10^{{25}}" for n in range(3, 30)]


def _boxed(kind, answer, gold="n+7"):
    return Case(kind, gold, rf"\boxed{{{answer}}}", correct=False)


def _filled(kind, filler):
    return Case(kind, "7", filler * (_REPLY_LENGTH // len(filler)) + r"\boxed{8}", correct=False)


HOSTILE = [
    _boxed("power tower", "9^{9^{9^{9^{9}}}}", gold="7"),
    _boxed("factorial of a trillion", "(10^{12})!", gold="7"),
    _boxed("10,000 nested braces", "{" * 10_000 + "8" + "}" * 10_000),
    _boxed("900 nested brackets", "(" * 900 + "8" + ")" * 900),
    _boxed("100,000 digits", "9" * 100_000),
    _boxed("900 factorial signs", "3" + "! " * 900),
    _boxed("nested sums", r"\sum_{a=1}^{999}\sum_{b=1}^{999}\sum_{c=1}^{999}abc", gold="7"),
    _boxed("harmonic sum of powers", r"\sum_{k=1}^{4000}k^{-900}", gold="7"),
    _boxed("150 logarithms of huge numbers", "+".join([r"\ln3^{900}"] * 150), gold="7"),
    _boxed("many gamma and zeta values", "+".join(_SPECIAL_VALUES), gold="7"),
    _boxed("set of 150 radicals", ",".join(rf"\sqrt{{{n}}}" for n in range(150)), r"\{7,9\}"),
    _filled("5 MB of prose", "Let $x = 1$, so that the sum is 7. "),
    _filled("5 MB of opening braces", "{"),
    _filled("5 MB of boxes", r"\boxed{1}"),
    _filled("5 MB of empty boxes", r"\boxed{ }"),
    _filled("5 MB of unclosed boxes", r"\boxed{"),
]
