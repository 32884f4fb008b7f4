"""Processor time for a plan and its alternatives on long unpaged text files, and how far an estimate is off.

python -m tests.benchmarks.planning [WORKSPACE]    keeps the workspace for the next time
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.full_size.corpus import DOCUMENTS, SITES, WITH_A_TERM, invented_lines
from veredas_desktop import Request, Workspace

READER = '[models.reader]\nbase_url = "http://127.0.0.1/v1"\nname = "never called"\ninput_price = 0.25\n'


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def measure(folder):
    with Workspace(folder) as workspace:
        if not workspace.documents():
            lines = invented_lines(chance := random.Random(0))
            for number in range(DOCUMENTS):
                (site := folder / "documents" / f"Unidade {number % SITES}").mkdir(
                    parents=True, exist_ok=True
                )
                text = "\n".join(["Piezômetro" * (number < WITH_A_TERM), *chance.choices(lines, k=500)])
                (site / f"{number}.txt").write_text(text[:32_500], "utf-8")
            workspace.ingest(folder / "documents")
        workspace.settings_file.path.write_text(READER, "utf-8")
        request = Request(question="Quais são os prazos?", terms=("piezômetro",))
        workspace.plan(request.model_copy(update={"terms": ("inexistente",)}))
        plan, planning = timed(lambda: workspace.plan(request))
        others, comparing = timed(lambda: workspace.asking.alternatives(plan))
        print(
            f"The plan, of {plan.documents} documents: {planning:.2f} s. Its alternatives: {comparing:.2f} s."
        )
        whole, seconds = timed(lambda: workspace.plan(request.model_copy(update={"terms": ()})))
        for name, outline in (
            ("Estimated", others["everything"]),
            (f"Split in {seconds:.1f} s", whole.outline),
        ):
            print(f"{name}: {outline.calls} calls, US$ {outline.ceiling.limit.usd:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(*sys.argv[1:] or [scratch]))
