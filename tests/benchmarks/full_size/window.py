"""Opens the window as `veredas` does, and prints how long that took and how long it then went unresponsive.

Without arguments it opens an empty PySide6 window, which is the baseline.
"""

import json
import os
import sys
import time

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow


def until(condition):
    """Keeps the event loop going, and returns the longest that it was held up."""
    loop, longest, last = QEventLoop(), 0.0, time.perf_counter()

    def tick():
        nonlocal longest, last
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if condition():
            loop.quit()

    timer = QTimer(interval=2)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return longest


def shown():
    windows = [w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow)]
    return next((w for w in windows if w.windowHandle() and w.windowHandle().isExposed()), None)


def use(folder=None, *terms):
    until(shown)
    window, figures = shown(), {"shown": time.time()}
    if hasattr(window, "desk") and not folder:
        corpus = window.go("corpus")
        until(lambda: corpus.table.rows)
        figures["listed"] = time.time()
    elif folder:
        from pathlib import Path

        from veredas_desktop import Request
        from veredas_desktop.ui.corpus.loading import load

        review, question, corpus = map(window.go, ("review", "ask", "corpus"))
        QTimer.singleShot(0, lambda: load(window.desk, window, Path(folder)))
        figures["loading"] = until(lambda: corpus.table.rows and window.desk.idle)
        window.go("ask")
        question.propose(Request(question="Quais são os prazos?", terms=terms))
        until(lambda: question.plan)
        QTimer.singleShot(0, question.ask)
        figures["running"] = until(lambda: review.run and review.run.status != "running")
        assert review.run.status == "complete"
        window.close_now()
    print(json.dumps(figures), flush=True)
    os._exit(0)


if __name__ == "__main__":
    if sys.argv[1:]:
        from veredas_desktop.__main__ import main

        arguments, sys.argv[1:] = sys.argv[2:], ["-w", sys.argv[1]]
        QApplication.exec = lambda _: use(*arguments)
        main()
    else:
        application = QApplication([])
        empty = QMainWindow()
        empty.resize(1366, 768)
        empty.show()
        use()
