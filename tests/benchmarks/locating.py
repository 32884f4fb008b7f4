"""Processor time and memory to locate quotes on one very long line.

python -m tests.benchmarks.locating [MEGABYTES]
"""

import random
import resource
import sys
import time
from types import SimpleNamespace

from tests.benchmarks.full_size.corpus import invented_lines
from veredas_desktop.domain.pages import Page
from veredas_desktop.evidence.locator import Locator

QUOTES = {
    "exact": "Instalar o piezômetro PZ-7 em 90 dias",
    "with a typo": "Instalaar o piezometro PZ-7 em 90 dias",
    "absent": "Apresentar o relatório de monitoramento em 30 dias",
    "common": "conforme o anexo",
}

if __name__ == "__main__":
    chance = random.Random(0)
    lines = invented_lines(chance)
    count = int(*sys.argv[1:] or [50]) * 10**6 * len(lines) // sum(map(len, lines))
    text = " ".join([*chance.choices(lines, k=count), QUOTES["exact"]])
    for name, quote in QUOTES.items():
        began = time.process_time()
        found = Locator("d", SimpleNamespace(path="p", extraction="e"), [Page(1, text)]).locate(quote)
        print(
            f"{name}: {found.status}, {found.occurrences} times, {time.process_time() - began:.1f} s,"
            f" peak so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"
        )
