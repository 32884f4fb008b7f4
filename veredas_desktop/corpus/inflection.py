"""Singular and plural spellings of a folded Portuguese or English word."""

# Each pair is tried in both directions. A spelling that does not exist simply matches nothing.
_ENDINGS = (
    ("ao", "oes"),
    ("ao", "aes"),
    ("al", "ais"),
    ("el", "eis"),
    ("ol", "ois"),
    ("ul", "uis"),
    ("il", "is"),
    ("il", "eis"),
    ("m", "ns"),
    ("r", "res"),
    ("z", "zes"),
    ("s", "ses"),
    ("n", "nes"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("y", "ies"),
    ("sis", "ses"),
    ("", "s"),
)
_SHORTEST = 2


def spellings(word: str) -> list[str]:
    """The word itself comes first."""
    found = [word]
    if word.isalpha() and len(word) >= _SHORTEST:
        for pair in _ENDINGS:
            for ending, replacement in (pair, pair[::-1]):
                if word.endswith(ending) and len(word) > len(ending):
                    found.append(word[: len(word) - len(ending)] + replacement)
    return [spelling for spelling in dict.fromkeys(found) if spelling == word or len(spelling) >= _SHORTEST]
