"""Units of measurement. Two convert only if they measure the same thing in the same way."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from veredas_desktop.rules.doubt import Doubt


def _family(dimension: str, **sizes: str) -> dict[str, tuple[str, Decimal]]:
    return {name: (dimension, Decimal(size)) for name, size in sizes.items()}


# A general unit library would equate mg/kg with ppm and %, and knows neither NMP nor Nm³.
_PARTS = {
    **_family("mass", pg="1e-12", ng="1e-9", ug="1e-6", mcg="1e-6", mg="1e-3", g="1", kg="1e3", t="1e6"),
    **_family("volume", ul="1e-6", ml="1e-3", cm3="1e-3", mm3="1e-6", dl="0.1", l="1", dm3="1", m3="1e3"),
    **_family("volume", litro="1", litros="1", mililitros="1e-3"),
    **_family("normal volume", nm3="1"),
    **_family("time", s="1", min="60", h="3600", hora="3600", d="86400", dia="86400"),
    **_family("length", mm="1e-3", cm="1e-2", m="1"),
    **_family("conductance", us="1e-6", umho="1e-6", ms="1e-3", ds="0.1"),
    **_family("amount", umol="1e-6", mmol="1e-3", mol="1"),
    **_family("activity", mbq="1e-3", bq="1"),
    **_family("potential", mv="1e-3", v="1"),
    **_family("parts", ppm="1", ppb="1e-3"),
    **_family("turbidity", unt="1", ntu="1", ut="1"),
    **_family("colour", uh="1", uc="1"),
    **_family("nmp", nmp="1", mpn="1"),
    **_family("ufc", ufc="1", cfu="1"),
    **_family("cells", cel="1", celulas="1"),
    **_family("celsius", celsius="1"),
    **_family("decibels", db="1"),
    **_family("weighted decibels", dba="1"),
    "%": ("percent", Decimal(1)),
}
_SPELLINGS = (
    (r"^(?:[°o˚] ?c|graus(?: celsius)?)$", "celsius"),
    (r"^db ?\(a\)$", "dba"),
    (r"^mg ?pt(?:-?co)?/l$|^mg/l pt(?:-?co)?$", "uh"),
    (r"^(?:u\.? ?|unidades? (?:de )?)?ph$|^adimensional$|^-+$", ""),
    (r"m\^3", "m3"),
    (r"[ .]((?:\d+ ?)?[a-z]+3?) ?\^?-1\b", r"/\1"),
    (r"[ .](n?m) ?\^?-3\b", r"/\g<1>3"),
    (r" ?/ ?| por | em ", "/"),
)

# Nitrate weighs 4.4 times its nitrogen, and limits are usually set for the element.
_COMPOUNDS = "no3 no2 nh3 nh4 po4 p2o5".split()
_ELEMENTS = "n p s c al sb as ba be b cd pb cl co cu cr fe f li mn hg ni ag se u v zn sn mo na k ca".split()
_SUBSTANCES = [*_COMPOUNDS, *"o2 caco3 so4 cn las tbt c6h5oh h2s cl2".split(), *_ELEMENTS]
_SUBSTANCE = rf"(?:n-(?:no3|no2|nh3|nh4)|p-po4|{'|'.join(_SUBSTANCES)})"


@dataclass(frozen=True)
class Unit:
    """One of it is `size / per` of its dimension's base. `substance` is the "N" of "mg/L N"."""

    text: str = ""
    dimension: tuple[str, ...] = ()
    size: Decimal = Decimal(1)
    per: Decimal = Decimal(1)
    substance: str = ""

    @property
    def is_known(self) -> bool:
        """True also for no unit at all."""
        return not any(part.startswith("unknown") for part in self.dimension)

    @property
    def counts_organisms(self) -> bool:
        return self.dimension[:1] in (("nmp",), ("ufc",), ("cells",))

    @property
    def may_be_negative(self) -> bool:
        return self.dimension in ((), ("celsius",), ("potential",), ("percent",), ("length",))


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit | None:
    """None if `text`, from `numbers.plain`, is no unit. An unknown unit compares only with itself."""
    text = name = text.strip(" .")
    for pattern, replacement in _SPELLINGS:
        name = re.sub(pattern, replacement, name)
    if not name:
        return Unit()
    name, substance = _without_substance(name)
    parts = re.fullmatch(r"([a-z%]+3?)(?:/(?:([1-9]\d{0,3}) ?)?([a-z]+3?))?", name)
    if parts and parts[1] in _PARTS and parts[3] in (None, *_PARTS):
        measured, size = _PARTS[parts[1]]
        if parts[3] is None:
            return Unit(text, (measured,), size, substance=substance)
        within, per = _PARTS[parts[3]]
        return Unit(text, (measured, within), size, per * int(parts[2] or 1), substance)
    return (
        Unit(text, (f"unknown {name}",), substance=substance)
        if re.fullmatch(r"[a-z°‰][\w/.^]*", name)
        else None
    )


def is_known_unit(text: str) -> bool:
    unit = parse_unit(text)
    return bool(unit and unit.dimension and unit.is_known)


def _without_substance(name: str) -> tuple[str, str]:
    for form in (
        rf"(?P<head>.+/\w+) \(?(?:(?:de|como|as) )?(?P<substance>{_SUBSTANCE})\)?(?P<tail>)",
        rf"(?P<head>[mun]g) ?(?:de )?(?P<substance>{_SUBSTANCE})(?P<tail>/.+)",
    ):
        if match := re.fullmatch(form, name):
            return match["head"] + match["tail"], match["substance"].partition("-")[0]
    return name, ""


def convert(value: Decimal, source: Unit, target: Unit) -> Decimal:
    if bool(source.dimension) != bool(target.dimension):
        raise Doubt("compare.one_unit")
    if source.dimension != target.dimension:
        raise Doubt("compare.other_units")
    substances = {source.substance, target.substance}
    if len(substances) > 1 and ("" not in substances or substances & set(_COMPOUNDS)):
        raise Doubt("compare.other_substances")
    # One division, and the last step, keeps a value that is exactly at the limit exactly there.
    return value * source.size * target.per / (source.per * target.size)
