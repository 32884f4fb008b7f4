"""Keys under which two documents' names for one point, or one parameter, are equal."""

import re
from functools import lru_cache

from veredas_desktop.recipes.vocabulary import vocabulary
from veredas_desktop.text.folding import folded_words

_CODE = re.compile(r"\b([a-z]{1,4}) ?0*(\d+)([a-z]?)\b")
_FILLERS = {"ponto", "poco", "de", "do", "da", "no", "n", "monitoramento", "coleta", "amostragem"}


@lru_cache(maxsize=4096)
def point_key(name: str) -> str | None:
    """The same for "poço PM-02" and "PM2", but not for "PM-02 raso"."""
    words = " ".join(word for word in folded_words(name) if word not in _FILLERS)
    return re.sub(r"\b0+(?=\d)", "", _CODE.sub(r"\1\2\3", words)) or None


@lru_cache(maxsize=4096)
def parameter_key(name: str) -> str | None:
    """The same for "Zinco" and "Zn total", but not for "Zinco dissolvido"."""
    words = _known(name)
    for bracket in re.findall(r"\((.*?)\)", name):
        # "Chumbo (Pb)" says one thing twice.
        if _known(bracket) == (outside := _known(name.replace(f"({bracket})", " "))):
            words = outside
    return words or None


def _known(name: str) -> str:
    words = " ".join(word for word in folded_words(name) if word not in ("total", "totais"))
    return str(vocabulary()["parameters"].get(words, words))
