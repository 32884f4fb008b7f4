"""Times the `exceedances` recipe on one long sheet, at two sizes, and how soon it stops when told to.

python -m tests.benchmarks.results [RESULTS]
"""

import datetime
import resource
import sys
import tempfile
import threading
import time
from pathlib import Path

from veredas_desktop import Request, Workspace
from veredas_desktop.domain.progress import CancelToken

PARAMETERS = {"Zinco": "0,18", "Ferro dissolvido": "0,3", "Manganês": "0,1", "Nitrato": "10", "Bário": "0,7"}
POINTS = 20


def sheet(count):
    yield "Coleta;Ponto;Parâmetro;Sinal;Resultado;Unidade;Limite\n"
    limits = list(PARAMETERS.items())
    for n in range(count):
        day = datetime.date(2010, 1, 1) + datetime.timedelta(n // (POINTS * len(limits)))
        (name, limit), point = limits[n % len(limits)], n // len(limits) % POINTS
        yield f"{day:%d/%m/%Y};P-{point};{name};{'<' * (n % 7 == 0)};0,{n * 7919 % 2500:04};mg/L;{limit}\n"


def measure(count):
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "workspace") as workspace:
        (file := Path(scratch) / "documents" / "Mina" / "resultados.csv").parent.mkdir(parents=True)
        file.write_text("".join(sheet(count)), "utf-8")
        workspace.ingest(file.parents[1])
        start = time.process_time()
        plan = workspace.plan(Request(question="Resultados", recipe="exceedances"))
        planned = time.process_time()
        found = len(workspace.ask(plan).findings)
        seconds = time.process_time() - planned
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        stored = sum(each.stat().st_size for each in workspace.folder.glob("veredas.sqlite*")) / 1e6
        print(
            f"{found:,} of {count:,} results in {plan.calls} calls: plan {planned - start:.1f} s and run"
            f" {seconds:.1f} s of processor time, peak {peak:.0f} MB, store {stored:.0f} MB",
            flush=True,
        )
        threading.Timer(1, (cancel := CancelToken()).cancel).start()
        start = time.monotonic()
        status = workspace.ask(plan, cancel=cancel).status
        print(f"  cancelled after 1 s: {status} after {time.monotonic() - start:.1f} s", flush=True)
        return seconds


if __name__ == "__main__":
    most = int(sys.argv[1]) if sys.argv[1:] else 100_000
    tenth = measure(most // 10)
    print(f"Ten times the results took {measure(most) / tenth:.1f} times as long.")
