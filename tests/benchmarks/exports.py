"""The working paper and the workbook of many findings: processor time, size, memory, and time to stop.

python -m tests.benchmarks.exports [pages|rows] [FINDINGS]

The findings are on PDF pages, five to a page, or are the rows of one sheet. An export can be stopped each
time that it reports progress, so the longest gap between reports is the longest wait for Stop.
"""

import resource
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pymupdf

from tests.support.custody import load
from tests.support.firm import Firm, conditions, pdf_of
from tests.support.model_server import ModelServer
from tests.support.papers import export


def on_pages(firm, count):
    pages = [conditions(5, start=5 * number) for number in range(count // 5)]
    load(firm, {f"Site/licence {n}.pdf": pdf_of(*pages[4 * n : 4 * n + 4]) for n in range(count // 20)})
    return firm.ask()


def in_rows(firm, count):
    rows = (
        f"{date(2010, 1, 1) + timedelta(n // 20):%d/%m/%Y};P-{n % 20};Zinco;0,{n % 19 + 1:02};mg/L;0,18\n"
        for n in range(count)
    )
    load(firm, {"Site/Laudos/r.csv": "Coleta;Ponto;Parâmetro;Resultado;Unidade;Limite\n" + "".join(rows)})
    return firm.ask("Resultados", terms=None, recipe="exceedances")


def measure(firm, run, name):
    marks = [time.process_time()]
    file = export(firm, run, name, on_progress=lambda _: marks.append(time.process_time()))
    marks.append(time.process_time())
    length = f", {len(pymupdf.open(file))} pages" if file.suffix == ".pdf" else ""
    gap = max(later - earlier for earlier, later in pairwise(marks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{name} of {len(run.findings)} findings: {marks[-1] - marks[0]:.1f} s, "
        f"{file.stat().st_size / 1e6:.1f} MB{length}, longest gap {gap:.1f} s, peak memory {peak:.0f} MB"
    )


def main(kind="pages", count=5000):
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        firm = Firm(Path(folder), server)
        firm.use_model(max_output_tokens=20_000)
        run = {"pages": on_pages, "rows": in_rows}[kind](firm, int(count))
        for name in ("paper.pdf", "book.xlsx"):
            measure(firm, run, name)
        firm.workspace.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
