"""Writes a corpus of the firm's size, or a multiple of it, as paged text files of invented Portuguese."""

import random
import re
import tomllib
from itertools import accumulate

from veredas_desktop.shipped import resource

DOCUMENTS, CHARACTERS, SITES = 6400, 208_000_000, 38
TERMS = ("piezômetro", "extravasor", "dreno de fundo")
PATTERN = "piez[oô]metro|extravasor|drenos? de fundo"
# So many hold a term that the plan makes 139 calls.
WITH_A_TERM = 342
_LINES_PER_PAGE, _DISTINCT_LINES = 36, 200_000
_KINDS = ("Licença", "Laudo", "Ata", "Ofício", "Relatório", "Protocolo")


def invented_lines(chance):
    """Real words for the common ones and invented ones for the long tail, at Zipf's frequencies."""
    prose = " ".join(tomllib.loads(resource("evaluation", "prose.toml").read_text("utf-8"))["sentences"])
    prose = re.sub(r"{\w+}", "", prose)
    common = list(
        dict.fromkeys(word for word in re.findall(r"[^\W\d_]+", prose) if "piez" not in word.lower())
    )
    syllables = [first + last for first in "b c d f g l m n p r s t v br tr".split() for last in "aeiouãé"]
    words = common + ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(40_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def line():
        if chance.random() < 0.15:
            point, value = chance.randint(1, 40), chance.randint(1, 9999) / 100
            return f"PM-{point:02} | {chance.choice(common)} | {value:.2f} mg/L".replace(".", ",")
        ending = " — conforme o anexo." if chance.random() < 0.01 else ""
        return " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(10, 16))) + ending

    return [line() for _ in range(_DISTINCT_LINES)]


def write_corpus(folder, scale=1):
    chance = random.Random(0)
    lines = invented_lines(chance)
    per_line = sum(map(len, lines)) / len(lines) + 1
    weights = [chance.lognormvariate(0, 0.8) for _ in range(DOCUMENTS)]
    counts = [weight * CHARACTERS / per_line / sum_ for sum_ in [sum(weights)] for weight in weights]
    marked = set(chance.sample(range(DOCUMENTS), WITH_A_TERM))
    for number in range(round(DOCUMENTS * scale)):
        own = chance.choices(lines, k=max(1, round(counts[number % DOCUMENTS])))
        if number % DOCUMENTS in marked:
            own[chance.randrange(len(own))] = (
                f"Instalar o {TERMS[number % len(TERMS)].capitalize()} {number} em 90 dias."
            )
        pages = ("\n".join(own[at : at + _LINES_PER_PAGE]) for at in range(0, len(own), _LINES_PER_PAGE))
        path = folder / f"Unidade {number % SITES + 1:02}" / f"{_KINDS[number % len(_KINDS)]} {number:05}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\f".join(pages), "utf-8", newline="")
