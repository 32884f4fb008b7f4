"""Times a whole process, and weighs it together with all that it starts."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from typing import NamedTuple

import psutil

from veredas_desktop.freecode.sandbox import daemon
from veredas_desktop.freecode.sandbox.daemon import connect

VEREDAS = (sys.executable, "-m", "veredas_desktop")


class Ran(NamedTuple):
    seconds: float
    megabytes: float
    printed: object


def run(*command, every=None, in_docker=False):
    """With `every`, the memory is sampled that often, which itself takes time. The command prints JSON."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        while every and process.poll() is None:
            peak = max(peak, _memory([process.pid, *(_containers(process.pid) if in_docker else ())]))
            time.sleep(every)
        failed, seconds = process.wait(), time.perf_counter() - began
        for file in (out, err):
            file.seek(0)
        if failed:
            sys.exit(f"{command} failed:\n{out.read()[:2000].decode()}\n{err.read().decode()}")
        return Ran(seconds, peak / 10**6, json.load(out))


def median_seconds(work, times=3):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(times))


def _containers(owner):
    with closing(connect()) as client, suppress(OSError):
        for container in client.containers(filters={"label": daemon.LABEL}):
            if container["Labels"][daemon.LABEL].endswith(f" {owner}"):
                yield client.inspect_container(container["Id"])["State"]["Pid"]


def _memory(roots):
    """Proportional set sizes, so that pages shared between processes count once."""
    total = 0
    for pid in filter(None, roots):
        with suppress(psutil.Error):
            for process in ((root := psutil.Process(pid)), *root.children(recursive=True)):
                total += process.memory_full_info().pss
    return total
