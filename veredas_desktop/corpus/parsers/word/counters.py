"""The labels of numbered lists, which files leave for the program to work out."""

_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
    (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
BULLET = "•"


def numeral(number: int, style: str) -> str:
    """`style` is how the first item looks: "1", "01", "1º", "a", "A", "i", "I", or empty for none."""
    if style in ("i", "I") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
        return text if style == "I" else text.lower()
    if style in ("a", "A") and 0 < number < 1000:
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    return {"": "", "01": f"{number:02}", "1º": f"{number}º"}.get(style, str(number))
