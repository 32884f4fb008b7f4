"""Numbers written in words, in Portuguese and English. All the words are folded."""

from collections.abc import Iterable
from functools import cache

_VALUES = (*range(20), *range(20, 100, 10), *range(100, 1001, 100))
_PORTUGUESE = """zero um dois tres quatro cinco seis sete oito nove dez onze doze treze quatorze quinze
dezesseis dezessete dezoito dezenove vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cento
duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos mil""".split()
_ENGLISH = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split()
_ORDINALS = "primeir segund terceir quart quint sext setim oitav non decim".split()

PORTUGUESE_NUMBERS = dict(zip(_PORTUGUESE, _VALUES, strict=True))
PORTUGUESE_NUMBERS |= {f"{word[:-2]}as": n for word, n in PORTUGUESE_NUMBERS.items() if word.endswith("ntos")}
PORTUGUESE_NUMBERS |= {"uma": 1, "hum": 1, "duas": 2, "catorze": 14, "cincoenta": 50, "cem": 100}
# Each word that is a number by itself.
NUMBER_WORDS = PORTUGUESE_NUMBERS | dict(zip(_ENGLISH, _VALUES, strict=False))
# The same, as a count of things. "Cento" and "mil" are left out: "por cento" and "3 mil" are not 100 or 1000.
COUNT_WORDS = {word: n for word, n in NUMBER_WORDS.items() if n < 100}
COUNT_WORDS |= {"nenhum": 0, "nenhuma": 0, "none": 0}
ORDINAL_WORDS = {stem + ending: n for n, stem in enumerate(_ORDINALS, 1) for ending in "oa"}


def spelled_number(words: Iterable[str]) -> int | None:
    """The value of Portuguese words such as "cento e vinte", from 1 to 1999. None if they are ill-formed."""
    return _well_formed().get(tuple(PORTUGUESE_NUMBERS.get(word) for word in words if word != "e"))


@cache
def _well_formed() -> dict[tuple[int | None, ...], int]:
    # Looking a phrase up here refuses "trinta e sessenta", which a sum would accept.
    return {_parts(number): number for number in range(1, 2000)}


def _parts(number: int) -> tuple[int, ...]:
    first = max(value for value in _VALUES if value <= number)
    return (first, *_parts(number - first)) if number else ()
