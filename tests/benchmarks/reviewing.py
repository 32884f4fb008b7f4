"""Times the review desk on a run of 10,000 findings over 6,400 documents, in the real window.

xvfb-run -s "-screen 0 1366x768x24" python -m tests.benchmarks.reviewing [FOLDER OF PDFS]

Citations are timed on the PDFs of the folder, by default the sample's. Each time ends once the window has
been painted.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest import mock

import pymupdf
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from tests.support.firm import Firm
from tests.support.in_process import PoolWithoutProcesses
from tests.support.model_server import ModelServer, completion
from tests.support.reviews import BY, record
from veredas_desktop import Workspace
from veredas_desktop.domain.findings import FieldValue, Finding
from veredas_desktop.i18n.language import Language
from veredas_desktop.shipped import resource
from veredas_desktop.ui.window import MainWindow

DOCUMENTS, FINDINGS, PAGES = 6400, 10_000, 40


def has_text(path):
    with pymupdf.open(path) as pdf:
        return len(pdf[0].get_text()) > 200


def build(firm, folder):
    """The first findings are on as many different pages of the PDFs."""
    pdfs = {
        f"A/{n:03}.pdf": path.read_bytes()
        for n, path in enumerate(filter(has_text, sorted(folder.rglob("*.pdf"))))
    }
    notes = {f"B{n % 20}/{n}.txt": f"Prazo {n} de 5 dias." for n in range(DOCUMENTS - len(pdfs))}
    with mock.patch("veredas_desktop.workspace.corpus.ParserPool", PoolWithoutProcesses):
        firm.load(pdfs | notes)
    firm.server.script = lambda request: completion(request, [])
    workspace, run = firm.workspace, firm.ask(terms=("prazo",))
    lines = [
        (path, page.number, max(page.text.splitlines(), key=len))
        for path in pdfs
        for page in workspace.pages(path)
        if page.text
    ]
    chosen = random.Random(0).sample(lines, min(PAGES, len(lines)))
    on_pages = [workspace.locate(path, line, page=number) for path, number, line in chosen]
    on_pages = [citation for citation in on_pages if citation.boxes]
    in_notes = [workspace.locate(path, "5 dias") for path in list(notes)[:2000]]
    citations = on_pages + [in_notes[n % len(in_notes)] for n in range(FINDINGS - len(on_pages))]
    values = (FieldValue(name="subject", text="Enviar o laudo"), FieldValue(name="value", text="5 dias"))
    findings = [
        Finding(id=f"f{n}", statement="Enviar o laudo", state="found", fields=values, citations=(citation,))
        for n, citation in enumerate(citations)
    ]
    record(workspace, run, findings)
    return len(on_pages)


def timed(action, done=lambda: True):
    began = time.perf_counter()
    action()
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - began)


def rest(window, milliseconds=120):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    timed(lambda: None, lambda: window.desk.idle)


def bare_render(path, number, width):
    with pymupdf.open(path) as pdf:
        page = pdf[number - 1]
        page.get_pixmap(matrix=pymupdf.Matrix(width / page.rect.width, width / page.rect.width))


def report(name, times):
    print(f"{name}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms, of {len(times)}")


def time_citations(window, firm, count):
    view = window.view("review")
    findings, viewer = view.findings, view.evidence.viewer
    shown = []
    viewer.page_shown.connect(lambda: shown.append(viewer.place))

    def go(position):
        shown.clear()
        return timed(lambda: findings.move_by(position - findings.currentIndex().row()), lambda: shown)

    following, jumps, bare = [], [], []
    for position in range(1, count):
        rest(window)
        following.append(go(position))
    for position in range(1, count):
        go(count)
        rest(window)
        viewer._drawings.forget()
        jumps.append(go(position))
        rest(window)
        place, width = viewer.place, viewer.picture.pixels_wide
        bare.append(timed(lambda p=place, w=width: bare_render(firm.folder / p.path, p.page, w)))
    report(f"Bare PyMuPDF, opening the file and drawing {width} pixels wide", bare)
    for name, times in (("Next citation", following), ("A jump to a page not drawn ahead", jumps)):
        report(name, times)
        ratios = [ours / theirs for ours, theirs in zip(times, bare, strict=True)]
        print(f"  times the bare render: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")


def time_list(window):
    view = window.view("review")
    bar = view.findings.verticalScrollBar()
    steps = range(0, bar.maximum(), bar.pageStep())
    report("Scrolling a screen, from top to bottom", [timed(lambda at=at: bar.setValue(at)) for at in steps])

    ticks, stalls, clock = [], [], QTimer(window, interval=2)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()

    def decide():
        before = view.run
        rest(window)
        ticks[:] = [time.perf_counter()]
        took = timed(view.decisions.confirm_button.click, lambda: view.run is not before)
        stalls.append(1000 * max(b - a for a, b in pairwise([*ticks, time.perf_counter()])))
        return took

    report("A decision, from the key to the new totals", [decide() for _ in range(30)])
    report("  the longest that the window stood still in each", stalls)
    filters = view.filters
    filters.show_listing(type(filters.listing)(kind="undecided"))
    rest(window)
    report("The same, listing only the undecided", [decide() for _ in range(30)])


def main(folder):
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = scratch
        firm = Firm(Path(scratch), server)
        count = build(firm, folder)
        firm.load({"B0/nova.txt": "Outro prazo."})
        firm.workspace.close()
        _application = QApplication([])
        window = MainWindow(Language())
        window.attach(Workspace(firm.workspace.folder))
        window.desk.set_reviewer(BY)
        window.resize(1366, 768)
        window.show()
        review = window.view("review")
        report("Opening the run", [timed(window.resume, lambda: review.run)])
        report("  and then, until it says that it is stale", [timed(lambda: None, lambda: review.run.stale)])
        time_citations(window, firm, count)
        time_list(window)
        window.close_now()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else resource("sample"))
