"""Words and signs whose change is never a slip. All are written without accents."""

import re

from veredas_desktop.text.numbers import NUMBER_WORDS, ORDINAL_WORDS

NEGATIONS = frozenset("nao nem nunca jamais sem nenhum nenhuma exceto no not nor never none without".split())
NEGATING_PREFIXES = frozenset("a an anti contra de des dis i il im in ir nao non un".split())
COMPARISON_SIGNS = frozenset("<>≤≥≠=≈~±")
# What may differ between a quote and the page, apart from letters.
PUNCTUATION = frozenset(".,;:'\"()[]-_*•·…!")

_PROTECTED = re.compile(
    # Quantities in words.
    rf"{'|'.join(NUMBER_WORDS)}|({'|'.join(ORDINAL_WORDS)})s?|(m|b|tr)ilh(ao|oes)|\w+illion|[ivxlc]+"
    # Time.
    r"|janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro|june|july"
    r"|(minuto|hora|dia|semana|ano|hour|day|week|month|year)s?|mes(es)?|ut(il|eis)|corridos"
    r"|(bi|tri|quadri|quinque)?(mensa|mestra|anua|ena|semana)(l|is|lmente)|semestra(l|is|lmente)"
    # Units.
    r"|\w*(grama|gram|litro|litre|liter|metro|metre|meter)s?|(tonelada|hectare)s?"
    r"|[muμnk]?[glm]|pp[mb]|ntu|nmp|ufc"
    # Comparisons.
    r"|(maior|menor|superior|inferior|anterior|posterior)(es)?|(maxim|minim)[oa]s?|mais|menos|acima|abaixo"
    r"|antes|apos|ate|more|less|above|below"
    # Legal terms that are one letter from another: to ratify and to rectify, to grant and to defer.
    r"|(r[ae]tific|d[ei]ferid|d[ei]ferim|infli[gj]|infrin[gj]|c[uo]mprim)\w+|manda[dt]os?"
)
# Nitrato is one letter from nitrito, and sulfato from sulfeto.
_CHEMICAL_ENDING = re.compile(r"(.{3,})(?:[aie]t[oe]|[aei]n[oe]|ide|ol|al|il)s?")


def is_protected(word: str) -> bool:
    return word in NEGATIONS or not word.isalpha() or _PROTECTED.fullmatch(word) is not None


def are_kindred_substances(first: str, second: str) -> bool:
    one, other = _CHEMICAL_ENDING.fullmatch(first), _CHEMICAL_ENDING.fullmatch(second)
    return bool(one and other and one[1] == other[1] and first.rstrip("s") != second.rstrip("s"))
