"""Times the register of 38 sites against a plain read of its rows, and an update at two sizes of corpus.

python -m tests.benchmarks.register [FOLDER]

The reader is scripted. A folder keeps the workspaces, so that a second run need not build them.
"""

import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from tests.support.firm import Firm
from tests.support.model_server import ModelServer
from tests.support.readings import AS_OF, reader
from tests.support.register import HEAD
from veredas_desktop import Workspace

SITES, LICENCES, CONDITIONS, CAMPAIGNS, POINTS = 38, 4, 33, 22, 48
LIMITS = {"Zinco": "0,18", "Ferro dissolvido": "0,3", "Manganês": "0,1", "Nitrato": "10", "Bário": "0,7"}
DEADLINES = ("30 dias", "180 dias", "400 dias", "Permanente", "60 dias após o início da operação")


def licence(number):
    rows = (
        f"{n} | Apresentar o estudo do setor {number}-{n}. | {DEADLINES[n % len(DEADLINES)]}"
        for n in range(1, CONDITIONS + 1)
    )
    head = f"LICENÇA DE OPERAÇÃO Nº {number}/2026\nEmissão: 02/03/2026\nValidade: 02/03/2030"
    note = "* Os prazos são contados da emissão da licença."
    return "\n".join((head, "Item | Descrição | Prazo", *rows, note))


def receipt(number, item):
    head = f"RECIBO DE PROTOCOLO\nData do protocolo: 20/03/2026\nLicença de Operação nº {number}/2026"
    return f"{head}\nCondicionante {item} | Estudo do setor {number}-{item}"


def campaign(site, number):
    day = date(2021, 1, 4) + timedelta(60 * number)
    rows = (
        f"{day:%d/%m/%Y};P-{point};{name};0,{(site + number + point) * 7919 % 1100:04};mg/L;{limit}\n"
        for point in range(POINTS)
        for name, limit in LIMITS.items()
    )
    return HEAD + "".join(rows)


def corpus(sites):
    for site in range(sites):
        for number in range(site * LICENCES + 1, (site + 1) * LICENCES + 1):
            yield f"Mina {site}/licenca {number}.txt", licence(number)
            yield from ((f"Mina {site}/recibo {number}-{n}.txt", receipt(number, n)) for n in (1, 5, 6, 10))
        yield from ((f"Mina {site}/Laudos/{n}.csv", campaign(site, n)) for n in range(CAMPAIGNS))


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def update(firm):
    register = firm.workspace.register
    return register.update(register.plan_update(as_of=AS_OF))


def built(root, server, sites):
    root.mkdir(parents=True, exist_ok=True)
    firm = Firm(root, server, text_in_process=True)
    firm.load(dict(corpus(sites)))
    print(f"{sites} sites: the first update took {seconds(lambda: update(firm)):.0f} s", flush=True)
    return firm


def ten_more_files(firm):
    done = len(list(firm.folder.glob("Mina 0/novo *")))
    files = {
        f"Mina {n % 3}/novo {done}-{n}.txt": receipt(n % 3 * LICENCES + 1, 11 + n + done) for n in range(6)
    }
    firm.load(files | {f"Mina {n}/Laudos/novo {done}.csv": campaign(n, CAMPAIGNS + done) for n in range(4)})
    return seconds(lambda: update(firm))


def plain_read(path, view):
    """The rows that the view holds, and then all the register's, from tables that need no working out."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("ATTACH ? AS store", (str(path),))
        db.execute(
            f"CREATE TABLE obligations ({', '.join(f'c{n}' for n in range(len(view.obligations[0])))})"
        )
        rows = json.loads(json.dumps(view.obligations, default=str))
        marks = ",".join("?" * len(rows[0]))
        db.executemany(f"INSERT INTO obligations VALUES ({marks})", ([*map(str, row)] for row in rows))
        obligations = seconds(lambda: db.execute("SELECT * FROM obligations").fetchall())
        return obligations, obligations + seconds(
            lambda: db.execute("SELECT * FROM register_results").fetchall()
        )


def main(root):
    with ModelServer() as server:
        server.script = reader()
        small, large = built(root / "small", server, 4), built(root / "large", server, SITES)
        with Workspace(large.workspace.folder) as workspace:
            register = workspace.register
            opening = seconds(lambda: register.view(as_of=AS_OF))
            moving = min(seconds(lambda n=n: register.view(as_of=AS_OF + timedelta(n))) for n in (9, 40, 200))
            view, count = register.view(as_of=AS_OF), sum(series.results for series in register.series())
        print(
            f"{len(view.obligations):,} obligations, {count:,} results, {len(view.violations):,} violations"
        )
        some, every = plain_read(large.workspace.folder / "veredas.sqlite", view)
        print(f"Opening {opening:.2f} s, another date {moving:.2f} s")
        print(f"A plain read of all rows {every:.2f} s, of the obligations alone {some:.3f} s")
        few, many = (min(ten_more_files(firm) for _ in range(2)) for firm in (small, large))
        print(f"Ten new files: {few:.2f} s at 4 sites, {many:.2f} s at {SITES}: {many / few:.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
