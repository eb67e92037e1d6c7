"""Units of measurement, as a scale and the powers of a few base units."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from matchbox.graders.maths.read.vocabulary import stem


@dataclass(frozen=True)
class Unit:
    scale: Fraction = Fraction(1)
    dimensions: frozenset[tuple[str, int]] = frozenset()

    def times(self, other: "Unit", power: int = 1) -> "Unit":
        powers = Counter(dict(self.dimensions))
        powers.update({base: n * power for base, n in other.dimensions})
        dimensions = frozenset((base, n) for base, n in powers.items() if n)
        return Unit(self.scale * other.scale**power, dimensions)


def base_unit(name: str) -> Unit:
    return Unit(dimensions=frozenset({(name, 1)}))


# Spellings, in the singular; then the size in units above, unless it is a base. All are exact.
_DEFINITIONS = """
    m meter metre
    km kilometer kilometre = 1000 m
    dm decimeter decimetre = 1/10 m
    cm centimeter centimetre = 1/100 m
    mm millimeter millimetre = 1/1000 m
    in inch = 0.0254 m
    ft foot feet = 12 in
    yd yard = 3 ft
    mi mile = 5280 ft
    ha hectare = 10000 m m
    acre = 43560 ft ft
    l liter litre = 1 dm dm dm
    ml cc milliliter millilitre = 1 cm cm cm
    gal gallon
    qt quart = 1/4 gal
    pint = 1/8 gal
    cup = 1/16 gal
    s sec second
    ms millisecond = 1/1000 s
    min minute = 60 s
    h hr hour = 60 min
    day = 24 h
    week = 7 day
    month
    yr year = 12 month
    decade = 10 yr
    century = 100 yr
    g gm gram gramme
    kg kilo kilogram = 1000 g
    mg milligram = 1/1000 g
    tonne = 1000 kg
    lb pound = 453.59237 g
    oz ounce = 1/16 lb
    mph = 1 mi /h
    kph kmh kmph = 1 km /h
    n newton = 1 kg m /s /s
    j joule = 1 n m
    kj kilojoule = 1000 j
    w watt = 1 j /s
    kw kilowatt = 1000 w
    pa pascal = 1 n /m /m
    kpa = 1000 pa
    hz hertz = 1 /s
    v volt
    ohm
    k kelvin
    mol mole
    $ dollar usd
    ¢ cent = 1/100 $
    € euro eur
    £ gbp
    ¥ yuan yen
    rad radian
    kb kilobyte
    mb megabyte
    gb gigabyte
    unit
"""


def _define(lines: list[str]) -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for line in lines:
        spellings, _, size = (part.split() for part in line.partition("="))
        unit = Unit(Fraction(size[0])) if size else base_unit(spellings[0])
        for factor in size[1:]:
            unit = unit.times(units[factor.lstrip("/")], -1 if factor[0] == "/" else 1)
        units |= dict.fromkeys(spellings, unit)
    return units


_UNITS = _define(_DEFINITIONS.strip().splitlines())
RADIAN = _UNITS["rad"]


def unit_named(word: str) -> Unit | None:
    return _UNITS.get(word) or _UNITS.get(stem(word))
