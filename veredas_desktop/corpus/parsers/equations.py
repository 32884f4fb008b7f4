"""Writes an equation on one line, so that 20√25 is never read as 2025."""

import re
from collections.abc import Callable

from veredas_desktop.corpus.parsers.markup import raised
from veredas_desktop.corpus.parsers.office.package import Element, attribute, is_on, local_name

WORD_STRUCTURES = (
    "f", "rad", "d", "sSup", "sSub", "sSubSup", "sPre", "nary", "func", "limLow", "limUpp", "m", "eqArr",
    "bar", "acc",
)  # fmt: skip


def word_equation(structure: Element, text_of: Callable[[Element], str]) -> str:
    """`text_of` gives the text of a part, which may hold further structures."""
    kind = local_name(structure)

    def part(name: str) -> str:
        found = structure.find("{*}" + name)
        return "" if found is None or is_on(structure.find(f"*/{{*}}{name}Hide")) else text_of(found)

    def setting(name: str, default: str) -> str:
        found = structure.find(f"{{*}}{kind}Pr/{{*}}{name}")
        return default if found is None else attribute(found, "val")

    def items(parent: Element) -> list[str]:
        return [text_of(item) for item in parent.iterchildren("{*}e")]

    match kind:
        case "f":
            return f"({part('num')})/({part('den')})"
        case "rad":
            return _root(part("e"), part("deg"))
        case "d":
            return (
                setting("begChr", "(")
                + setting("sepChr", "|").join(items(structure))
                + setting("endChr", ")")
            )
        case "nary":
            return f"{setting('chr', '∫')}{_index(part('sub'))}{_power(part('sup'))} {part('e')}"
        case "sPre":
            return f" {_index(part('sub'))}{_power(part('sup'))} {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + (_index if kind == "limLow" else _power)(part("lim")) + " "
        case "m" | "eqArr":
            return "; ".join(", ".join(items(row)) for row in structure.findall("{*}mr") or [structure])
        case "bar" | "acc":
            return _grouped(part("e")) + (setting("chr", "\u0302") if kind == "acc" else "\u0305")
    function = part("fName")
    return (function and f"{function} ") + part("e") + _index(part("sub")) + _power(part("sup"))


def math_ml(tag: str, parts: list[str]) -> str:
    """A MathML element, from the texts of its children."""
    first, second, third = (*parts, "", "", "")[:3]
    match tag:
        case "annotation" | "annotation-xml" | "mphantom":
            return ""
        case "mfrac":
            return f"({first})/({second})"
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "msup" | "mover":
            return first + _power(second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return first + _index(second) + _power(third)
        case "mfenced":
            return f"({', '.join(parts)})"
    return {"mtable": "; ", "mtr": " "}.get(tag, "").join(parts)


def _root(radicand: str, degree: str) -> str:
    # The space keeps a degree from passing for the power of the number before it.
    return f" {raised(degree)}√({radicand})" if degree else f"√({radicand})"


def _power(exponent: str) -> str:
    return raised(exponent) if re.fullmatch(r"[-−+]?\d*", exponent) else f"^({exponent})"


def _index(subscript: str) -> str:
    return f"_({subscript})" if subscript else ""


def _grouped(text: str) -> str:
    return text if len(text) == 1 else f"({text})"
