"""Snowball stems and stop words for Portuguese and English.

A word is stemmed the same way whatever its language, since a folder mixes the two and a
question is too short to tell which it is in. Stems are for comparing, never for showing.
"""

import re
import threading
from functools import lru_cache

import Stemmer

from veredas_desktop.text.folding import fold, folded_words

# Stored stems, as in a search index, must be made again when this changes.
STEMS_VERSION = 1

_PORTUGUESE_STOP_WORDS = """a ao aos apos aquela aquelas aquele aqueles aquilo as ate cada com como cuja cujas
cujo cujos da das de dela delas dele deles desde dessa dessas desse desses desta destas deste destes do dos e
ela elas ele eles em entre era eram essa essas esse esses esta estao estas estava estavam este estes eu foi
fora foram fosse havia houve isso isto ja lhe lhes mais mas me mesma mesmo meu minha muito na nao nas nem
nessa nesse nesta neste no nos nossa nosso num numa o onde os ou para pela pelas pelo pelos por porque qual
quais quando quanta quantas quanto quantos que quem sao se seja sejam sem sendo ser sera serao seu seus sido
so sob sobre sua suas tambem tem ter teve tinha toda todas todo todos um uma umas uns voce"""
_ENGLISH_STOP_WORDS = """a about after all also am an and any are as at be been before being between both but
by can could did do does each for from had has have he her his how i if in into is it its many me much my no
nor not of on or our shall she should so some such than that the their them then there these they this those
to us was we were what when where which while who whom whose why will with would you your"""
STOP_WORDS = frozenset(f"{_PORTUGUESE_STOP_WORDS} {_ENGLISH_STOP_WORDS}".split())

# Snowball knows some Portuguese suffixes only by their accents, which folding has dropped, and
# it leaves irregular plurals apart from their singulars ("emissão", "emissões").
_ENDINGS = tuple(
    (re.compile(f"{ending}$"), restored)
    for ending, restored in (
        (r"(?<=..)ac(ao|oes)", "ação"),
        (r"(?<=...)(ao|aos|oes|aes)", "ão"),
        (r"(?<=..)encias?", "ência"),
        (r"(?<=..)ancias?", "ância"),
        (r"(?<=..)ave(l|is)", "ável"),
        (r"(?<=...)ive(l|is)", "ível"),
        (r"(?<=..[aeo])is", "l"),
        (r"(?:(?<=[ai]ge)|(?<=orde)|(?<=ite)|(?<=^be)|(?<=comu)|(?<=^fi))ns", "m"),
        (r"(?<=.....)mente", ""),
    )
)
_FUTURE = re.compile(r"(?<=...[aei]r)ão$")


class _Stemmers(threading.local):
    """A pair for each thread, because a Stemmer must not be shared."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.portuguese = Stemmer.Stemmer("portuguese", 0)


_STEMMERS = _Stemmers()


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The stem of a folded word. One of three letters or fewer, or with a digit, is left as it is."""
    if len(word) <= 3 or not word.isalpha():
        return word
    for ending, restored in _ENDINGS:
        word, changed = ending.subn(restored, word)
        if changed:
            break
    word = _FUTURE.sub("", word)
    return fold(_STEMMERS.portuguese.stemWord(_STEMMERS.english.stemWord(word)))


def stems(text: str) -> list[str]:
    """The stems of any text's words, in order and with repeats, less the stop words."""
    return [stem(word) for word in folded_words(text) if word not in STOP_WORDS]


# Each pair is tried in both directions. A spelling that does not exist simply matches nothing.
_NUMBER_ENDINGS = (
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
_SHORTEST_WORD = 2


def spellings(word: str) -> list[str]:
    """A folded word and its possible singulars and plurals, the word itself first."""
    found = [word]
    if word.isalpha() and len(word) >= _SHORTEST_WORD:
        for pair in _NUMBER_ENDINGS:
            for ending, replacement in (pair, pair[::-1]):
                if word.endswith(ending) and len(word) > len(ending):
                    found.append(word[: len(word) - len(ending)] + replacement)
    return [
        spelling for spelling in dict.fromkeys(found) if spelling == word or len(spelling) >= _SHORTEST_WORD
    ]
