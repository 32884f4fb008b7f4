"""Loads 200 million characters into a sandbox and searches them, ignoring case.

python -m tests.benchmarks.sandboxes embedded|docker
"""

import sys
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress

import psutil
import pytest

from tests.support.sandboxes import containers_started_by, small_setup
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox.choosing import open_sandbox
from veredas_desktop.freecode.sandbox.daemon import connect

DOCUMENTS, CHARACTERS = 2000, 100_000
# The dash makes CPython use two bytes a character, as it does for most real documents.
LINE = "Condicionante 4 — apresentar relatório de monitoramento do poço em 90 dias após a emissão.\n"
SEARCH = "import re\nsum(1 for text in context.values() if re.search('piez[oô]metro', text, re.IGNORECASE))"


class Corpus(Mapping):
    """Makes each text when it is asked for, as a store would."""

    def __len__(self):
        return DOCUMENTS

    def __iter__(self):
        return map(str, range(DOCUMENTS))

    def __getitem__(self, document):
        ending = "PIEZÔMETRO" if int(document) % 100 == 0 else "relatórios"
        return (LINE * (CHARACTERS // len(LINE) + 1))[: CHARACTERS - len(ending)] + ending


def memory_in_use(containers):
    """Proportional set sizes, so that pages shared between forked processes count once."""
    roots = [psutil.Process()]
    for container in containers:
        with closing(connect()) as client:
            if pid := client.inspect_container(container)["State"]["Pid"]:
                roots.append(psutil.Process(pid))
    total = 0
    for process in roots + [child for root in roots for child in root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def main(kind):
    containers = containers_started_by(pytest.MonkeyPatch())
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(0.2):
            samples.append(memory_in_use(containers))

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    started = time.monotonic()
    with open_sandbox(kind, small_setup(context=Corpus(), step_seconds=60), CancelToken()) as sandbox:
        loaded = time.monotonic()
        result = sandbox.run(SEARCH, CancelToken())
        searched = time.monotonic()
        done.set()
        sampler.join()
        samples.append(memory_in_use(containers))
    print(f"{kind}: loaded in {loaded - started:.1f} s, searched in {searched - loaded:.1f} s")
    print(f"{result.output.strip()} documents found, peak memory {max(samples) / 10**6:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
