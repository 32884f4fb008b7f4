"""Generates a corpus of the firm's size, and prints each figure beside its baseline from the same run.

xvfb-run python -m tests.benchmarks.full_size [--keep FOLDER] [free|ceiling|fixed|reload|window|tenfold]…

It needs Docker, about 15 GB of disk, and pip, with which it installs rlms in an environment of its own.
"""

import argparse
import compileall
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import cached_property
from pathlib import Path

from tests.benchmarks.full_size import script
from tests.benchmarks.full_size.corpus import PATTERN, TERMS, WITH_A_TERM, write_corpus
from tests.benchmarks.full_size.processes import VEREDAS, median_seconds, run
from tests.support.model_server import ModelServer, completion
from veredas_desktop import Request, Workspace

HERE = Path(__file__).parent
QUESTION, CONCURRENCY = "Quais são os prazos?", 4
_DEADLINE = re.compile(r"^L(\d+): (Instalar o [\w ]+ \d+) em (90 dias)", re.MULTILINE)


def report(work, ours, baseline, theirs, most, unit="s"):
    """`most` is the target, as the highest ratio of ours to the baseline."""
    verdict = "met" if ours <= most * theirs else "MISSED"
    figures = f"{ours:.3f} {unit}; {baseline}: {theirs:.3f} {unit}"
    print(f"{work}: {figures}; ratio {ours / theirs:.3f}, at most {most:g} wanted: {verdict}", flush=True)


def reads(request):
    found = _DEADLINE.findall(request.body["messages"][-1]["content"])
    return completion(
        request, [{"line": int(n), "subject": subject, "value": value} for n, subject, value in found]
    )


class Bench:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server

    def corpus(self, scale=1):
        if not (folder := self.folder / f"corpus-{scale}").exists():
            write_corpus(unfinished := self.folder / "unfinished", scale)
            unfinished.rename(folder)
        return folder

    def configured(self, folder, sandbox="embedded", script=reads):
        folder.mkdir(exist_ok=True)
        (folder / "veredas.toml").write_text(
            f'[models.reader]\nbase_url = "{self.server.url}"\nname = "scripted"\ninput_price = 0.25\n'
            f'output_price = 2\nconcurrency = {CONCURRENCY}\n[sandbox]\nkind = "{sandbox}"'
        )
        self.server.script = script
        self.server.requests.clear()
        return folder

    def emptied(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.configured(self.folder / name)

    @cached_property
    def workspace(self):
        run(
            *VEREDAS,
            "-w",
            folder := self.configured(self.folder / "workspace"),
            "ingest",
            self.corpus(),
            "--json",
        )
        with Workspace(folder) as workspace:
            documents = workspace.documents()
        sites, characters = len({d.site for d in documents}), sum(d.chars for d in documents)
        print(f"{len(documents):,} documents, {characters:,} characters, {sites} sites", flush=True)
        return folder

    def free(self):
        if not (python := self.folder / "rlms" / "bin" / "python").exists():
            subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", "rlms==0.1.3"], check=True)
        run(*VEREDAS, "sandbox", "build", "--json")
        ours = (*VEREDAS, "-w", self.workspace, "ask", QUESTION, "--mode", "free", "--yes", "--json")
        theirs = (python, "-P", HERE / "peer.py", self.corpus(), self.server.url)

        def measure(command, sandbox):
            def once(every=None):
                self.configured(self.workspace, sandbox, script.nine_turns())
                ran = run(*command, every=every, in_docker=sandbox == "docker")
                assert ran.printed["answer"] == str(WITH_A_TERM)
                assert len(self.server.requests) == len(script.TURNS) + script.SUB_CALLS
                return ran

            return statistics.median(once().seconds for _ in range(3)), once(0.02).megabytes

        peer_seconds, peer_memory = measure(theirs, "embedded")
        for sandbox, most in (("embedded", 0.5), ("docker", 1)):
            seconds, memory = measure(ours, sandbox)
            report(f"Free code, {sandbox}", seconds, "rlms", peer_seconds, most)
            report("  its peak memory", memory, "rlms", peer_memory, 1, "MB")
        replies = "".join(script.TURNS) + script.SUB_REPLY * script.SUB_CALLS
        exchanged = len(("".join(request.text for request in self.server.requests) + replies).encode())
        report("  its trajectory", self._stored() / 10**6, "text exchanged", exchanged / 10**6, 2, "MB")

    def _stored(self):
        """The last run's records and content, even what it shares with an earlier run."""
        with Workspace(self.workspace) as workspace:
            last = workspace.run(workspace.runs()[0].id)
        with closing(sqlite3.connect(self.workspace / "veredas.sqlite")) as db:
            rows = db.execute("SELECT payload, * FROM journal WHERE chain = ?", [last.id]).fetchall()
            blobs = {row[0] for row in rows} | {
                h for step in last.steps for h in (step.prompt, step.reply) if h
            }
            size = "SELECT length(hash) + length(deflated) FROM blobs WHERE hash = ?"
            content = sum(db.execute(size, [blob]).fetchone()[0] for blob in blobs)
        return content + sum(len(str(cell)) for row in rows for cell in row[1:])

    def ceiling(self):
        texts, pattern = (
            [file.read_text("utf-8") for file in self.corpus().glob("*/*")],
            re.compile(PATTERN, re.I),
        )
        scan = median_seconds(lambda: [text for text in texts if pattern.search(text)])
        with Workspace(self.configured(self.workspace)) as workspace:
            for name, wanted, most in (
                ("terms", {"terms": TERMS}, 0.02),
                ("a regex", {"regex": PATTERN}, 0.1),
            ):
                request = Request(question=QUESTION, fresh=True, **wanted)
                assert workspace.plan(request).documents == WITH_A_TERM
                seconds = median_seconds(lambda request=request: workspace.plan(request), 5)
                report(f"From {name} to a ceiling", seconds, "a scan with re", scan, most)

    def fixed(self):
        def slowly(request):
            due, reply = time.monotonic() + 1, reads(request)
            time.sleep(max(0, due - time.monotonic()))
            return reply

        with Workspace(self.configured(self.workspace, script=slowly)) as workspace:
            plan = workspace.plan(Request(question=QUESTION, terms=TERMS, fresh=True))
            seconds = median_seconds(lambda: workspace.ask(plan), 1)
            assert len(workspace.run(workspace.runs()[0].id).findings) == WITH_A_TERM
        report(
            f"A fixed run of {plan.calls} calls",
            seconds,
            "calls ÷ concurrency",
            plan.calls / CONCURRENCY,
            1.1,
        )

    def reload(self):
        def walk():
            for folder, _, names in os.walk(corpus):
                for name in names:
                    os.stat(f"{folder}/{name}")  # noqa: PTH116

        corpus = self.corpus()
        with Workspace(self.workspace) as workspace:
            seconds = median_seconds(lambda: workspace.ingest(corpus), 7)
        report("Loading it again, unchanged", seconds, "a walk with stat", median_seconds(walk, 7), 5)

    def window(self):
        def opening(moment, *arguments):
            def once():
                began = time.time()
                return run(*command, *arguments).printed[moment] - began

            return statistics.median(once() for _ in range(5))

        command = (sys.executable, "-m", "tests.benchmarks.full_size.window")
        used = run(*command, fresh := self.emptied("window"), self.corpus(), *TERMS).printed
        for work in ("loading", "running"):
            report(f"The longest stall while {work}", used[work], "allowed", 0.1, 1)
        empty = opening("shown")
        report(
            "Opening the window until its documents are listed",
            opening("listed", fresh),
            "an empty one",
            empty,
            2,
        )

    def tenfold(self):
        def measure(scale):
            corpus, veredas = self.corpus(scale), (*VEREDAS, "-w", self.emptied("scaled"))
            asked = (QUESTION, *(f"--term={term}" for term in TERMS), "--json")
            self.server.script = lambda request: self.server.requests.clear() or reads(request)
            return {
                "Loading": run(*veredas, "ingest", corpus, "--json", every=0.5),
                "Planning": run(*veredas, "plan", *asked, every=0.03),
                "A fixed run": run(*veredas, "ask", *asked, "--yes", every=0.1),
            }

        once, tenfold = measure(1), measure(10)
        assert len(tenfold["A fixed run"].printed["findings"]) == 10 * WITH_A_TERM
        for work, ran in tenfold.items():
            report(f"{work} at ten times", ran.seconds, "at the firm's size", once[work].seconds, 12)
            report("  its peak memory", ran.megabytes, "at the firm's size", once[work].megabytes, 2, "MB")


PARTS = ("free", "ceiling", "fixed", "reload", "window", "tenfold")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the corpus is kept for the next time")
    parser.add_argument("parts", nargs="*", help=" ".join(PARTS))
    options = parser.parse_args()
    # As an installation would be, and as the baselines are.
    compileall.compile_dir(HERE.parents[2] / "veredas_desktop", quiet=1)
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as scripted:
        os.environ["XDG_CONFIG_HOME"] = scratch
        (kept := (options.keep or Path(scratch)).absolute()).mkdir(parents=True, exist_ok=True)
        bench = Bench(kept, scripted)
        for part in options.parts or PARTS:
            getattr(bench, part)()
