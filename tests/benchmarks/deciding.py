"""Processor time to open a run of 10,000 findings and to decide one, in the core and without the window.

python -m tests.benchmarks.deciding
"""

import gc
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.exports import in_rows
from tests.support.firm import Firm
from tests.support.model_server import ModelServer
from veredas_desktop import Workspace


def milliseconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        firm = Firm(Path(folder), server)
        run_id = in_rows(firm, 10_000).id
        firm.workspace.close()
        # As the window does, once it has started and once it has opened a run.
        gc.freeze()
        with Workspace(firm.workspace.folder) as workspace:
            print(f"Opening: {milliseconds(workspace.run, run_id):.0f} ms")
            gc.freeze()
            waiting = iter(workspace.run(run_id).findings)

            def decide(verdict):
                workspace.decide(run_id, next(waiting).id, verdict, by="Name", reason="Reason")
                workspace.run(run_id)

            for verdict in ("confirm", "reject"):
                times = [milliseconds(decide, verdict) for _ in range(30)]
                print(f"To {verdict}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    main()
