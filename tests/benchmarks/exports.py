"""How long the exports of 1,000 findings take, their size, and the longest that they hold up a window.

python -m tests.benchmarks.exports
"""

import resource
import tempfile
import threading
import time
from pathlib import Path

from tests.support.firm import Firm, conditions, pdf_of
from tests.support.model_server import ModelServer
from tests.support.papers import export, page_texts


def longest_stall(work):
    """Another thread, like the window's, cannot run while MuPDF is inside one call."""
    worker, longest = threading.Thread(target=work), 0.0
    worker.start()
    while worker.is_alive():
        began = time.monotonic()
        time.sleep(0.01)
        longest = max(longest, time.monotonic() - began)
    return longest


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        firm = Firm(Path(folder), server)
        firm.use_model(max_output_tokens=20_000)
        pages = [conditions(5, start=5 * number) for number in range(200)]
        firm.load({f"Site {n % 4}/licence {n}.pdf": pdf_of(*pages[4 * n : 4 * n + 4]) for n in range(50)})
        run = firm.ask()
        for name, site in (("paper.pdf", None), ("extract.pdf", "Site 1"), ("book.xlsx", None)):
            began, file = time.monotonic(), Path(folder, name)
            stall = longest_stall(lambda name=name, site=site: export(firm, run, name, site=site))
            seconds = time.monotonic() - began
            length = f", {len(page_texts(file))} pages" if file.suffix == ".pdf" else ""
            size = file.stat().st_size / 1e6
            print(f"{name}: {seconds:.1f} s, {size:.1f} MB{length}, longest stall {stall:.2f} s")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{len(run.findings)} findings on {len(pages)} PDF pages; peak memory {peak:.0f} MB")
        firm.workspace.close()


if __name__ == "__main__":
    main()
