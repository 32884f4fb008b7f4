"""What the glyphs of symbol fonts mean. Their codes often come through as Latin letters."""

import re

_PRIVATE = 0xF000
_SYMBOL = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@£³´¸¹»·¥®¬Öå¢²",
        "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≅≤≥×÷≠≈•∞→←√∑′″",
        strict=True,
    )
)
# A private-use code below 0xC0 with no meaning of its own here is the Latin-1 sign: "<", "°", "±", a digit.
_SYMBOL_TABLE = {
    **{_PRIVATE + code: chr(code) for code in (*range(0x21, 0x7F), 0xB0, 0xB1)},
    **{_PRIVATE + ord(code): meaning for code, meaning in _SYMBOL.items()},
    **{ord(code): meaning for code, meaning in _SYMBOL.items()},
}
_WINGDINGS = dict(zip("ûüýþ¨oxl§Ø", "✗✓☒☑☐☐☒•▪➢", strict=True))
_WINGDINGS_TABLE = {base + ord(code): sign for code, sign in _WINGDINGS.items() for base in (0, _PRIVATE)}
# Fonts lose their names when embedded, and these codes still mean the same in nearly every such file.
_UNNAMED_TABLE = {_PRIVATE + ord(code): _SYMBOL[code] for code in "m£³·"} | {
    0xF020: "",
    0xF0B0: "°",
    0xF0B1: "±",
}

_SYMBOL_FONT = re.compile(r"(\w{6}\+)?(Symbol(MT|PS|Std)?|StandardSym\w*)([-,]\w+)?", re.IGNORECASE)


def translation(font: str) -> dict[int, str] | None:
    """The table for `str.translate`, if this is a symbol font."""
    if _SYMBOL_FONT.fullmatch(font):
        return _SYMBOL_TABLE
    return _WINGDINGS_TABLE if re.search(r"wingdings(?![ -]?[23])", font, re.IGNORECASE) else None


def without_private_codes(text: str) -> str:
    return text.translate(_UNNAMED_TABLE)
