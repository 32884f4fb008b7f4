"""Times the first paint of `veredas` beside that of an empty PySide6 window, each in a new process.

xvfb-run -s "-screen 0 1366x768x24" python -m tests.benchmarks.first_paint [ROUNDS]

The first paint shows the sidebar. The first screen follows once the workspace has been opened.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

# Reports the processor's time and the clock's when the named widget is first painted, and ends the process.
WATCH = """
import os, sys, time
began = float(sys.argv.pop())
from PySide6 import QtCore, QtWidgets

class Watch(QtCore.QObject):
    def eventFilter(self, watched, event):
        if event.type() == QtCore.QEvent.Type.Paint and type(watched).__name__ == {widget!r}:
            print(time.process_time(), time.time() - began, flush=True)
            os._exit(0)
        return False

def show(window, show=QtWidgets.QMainWindow.show):
    {watched}.installEventFilter(Watch(window))
    show(window)

QtWidgets.QMainWindow.show = show
"""
EMPTY = "qt = QtWidgets.QApplication([]); window = QtWidgets.QMainWindow(); window.show(); qt.exec()"
OURS = "from veredas_desktop.__main__ import main; main()"
CASES = {
    "An empty window": WATCH.format(widget="QMainWindow", watched="window") + EMPTY,
    "First paint": WATCH.format(widget="MainWindow", watched="window") + OURS,
    "First screen": WATCH.format(widget="Badge", watched="QtCore.QCoreApplication.instance()") + OURS,
}


def main(rounds):
    times = {name: [] for name in CASES}
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {f"XDG_{name}_HOME": home for name in ("CONFIG", "DATA", "STATE")}
        for _ in range(rounds):
            for name, program in CASES.items():
                command = [sys.executable, "-c", program, str(time.time())]
                printed = subprocess.run(
                    command, env=environment, capture_output=True, check=True, timeout=120
                )
                times[name].append([1000 * float(part) for part in printed.stdout.split()])
    medians = {name: list(map(statistics.median, zip(*rows, strict=True))) for name, rows in times.items()}
    bare = medians["An empty window"]
    for name, (busy, waited) in medians.items():
        ratios = f"{waited / bare[1]:.1f}× by the clock, {busy / bare[0]:.1f}× in processor time"
        print(f"{name}: {waited:.0f} ms, {ratios}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 7)
