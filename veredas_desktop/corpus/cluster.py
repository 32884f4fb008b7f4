"""Reads files on a Dask cluster. Each task runs the local pool's own code there, on bytes sent with it."""

import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from veredas_desktop.corpus.parsers import VERSIONS, parse_file
from veredas_desktop.corpus.pool import Job, Parser, ParserPool, Result, given_up
from veredas_desktop.domain.errors import VeredasError

CONNECT_SECONDS = 10
# How long a load waits with no worker at all, as while the only one restarts.
PATIENCE_SECONDS = 120
_ROLL_CALL_SECONDS = 1
_TLS_KEYS = ("ca-file", "client.cert")

# Raises unless the documents may go to that address.
Gate = Callable[[str], None]

_on_the_worker = threading.local()


class _Sent(NamedTuple):
    job: Job
    hosts: frozenset[str]


@contextmanager
def cluster_pool(address: str, gate: Gate, parser: Parser = parse_file) -> Iterator["ClusterPool"]:
    scheme, _, place = address.strip().rpartition("://")
    host, _, port = place.rstrip("/").rpartition(":")
    if scheme not in ("", "tcp", "tls") or not host or not port.isdecimal() or set(host) & set("/@\\?#"):
        raise VeredasError("cluster.bad_address", address=address)
    address = f"{scheme or 'tcp'}://{host}:{port}"
    gate(address)
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise VeredasError("cluster.not_installed") from error
    if scheme == "tls" and not all(dask.config.get(f"distributed.comm.tls.{key}", None) for key in _TLS_KEYS):
        raise VeredasError("cluster.no_certificates", address=address)
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise VeredasError("cluster.unreachable", address=address, detail=str(error)) from error
        try:
            yield ClusterPool(client, address, gate, parser)
        finally:
            with suppress(OSError):
                client.close(CONNECT_SECONDS)


class ClusterPool:
    """Dask gives a lost worker's files to the others. A file goes only to hosts that passed the gate."""

    partly_done = 0.0

    def __init__(self, client: Any, address: str, gate: Gate, parser: Parser) -> None:
        self._client, self._address, self._gate, self._parser = client, address, gate, parser
        self._queue: deque[Job] = deque()
        self._sent: dict[Any, _Sent] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._release = release()
        self._hosts: frozenset[str] = frozenset()
        self._called = self._staffed = time.monotonic()
        self.size = 1
        self._call_the_roll()
        if not self._hosts:
            raise VeredasError("cluster.no_workers", address=address)

    @property
    def backlog(self) -> int:
        return len(self._queue) + len(self._sent)

    def submit(self, job: Job) -> None:
        self._queue.append(job)
        self._dispatch()

    def collect(self, timeout: float) -> Iterator[Result]:
        if time.monotonic() - self._called > _ROLL_CALL_SECONDS:
            self._call_the_roll()
        self._dispatch()
        with suppress(Empty):
            while True:
                future, timeout = self._finished.get(timeout=timeout), 0
                if sent := self._sent.pop(future, None):
                    yield self._result(future, sent.job)

    def _dispatch(self) -> None:
        # No thread waits for the network, yet an archive's members are not all in memory at once.
        while self._queue and self._hosts and len(self._sent) < 2 * self.size:
            job = self._queue.popleft()
            arguments = (job.sha256, job.content(), self._release, self._parser)
            with self._talking():
                future = self._client.submit(read_here, *arguments, pure=False, workers=list(self._hosts))
            self._sent[future] = _Sent(job, self._hosts)
            future.add_done_callback(self._finished.put)

    def _call_the_roll(self) -> None:
        with self._talking():
            threads: dict[str, int] = self._client.nthreads(callback_timeout=6 * CONNECT_SECONDS)
        hosts = frozenset(worker.rpartition("://")[2].rpartition(":")[0] for worker in threads)
        for host in hosts - self._hosts:
            self._gate(f"tcp://{host}")
        self._hosts = frozenset(host.strip("[]") for host in hosts)
        self._called = time.monotonic()
        if threads:
            self.size, self._staffed = sum(threads.values()), self._called
        elif self._called - self._staffed > PATIENCE_SECONDS:
            raise VeredasError("cluster.no_workers", address=self._address)
        for future, sent in list(self._sent.items()):
            if not sent.hosts & self._hosts:
                self._queue.appendleft(self._sent.pop(future).job)
                future.release()

    def _result(self, future: Any, job: Job) -> Result:
        from distributed import KilledWorker

        with self._talking():
            try:
                outcome = future.result()
            except KilledWorker:
                return given_up(job, "reason.reader_crashed")
            finally:
                future.release()
        if not isinstance(outcome, Result):
            raise VeredasError("cluster.other_version", theirs=str(outcome), ours=self._release)
        return outcome

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        # Dask hands on whatever was raised on another computer.
        except Exception as error:
            detail = type(error).__name__
            raise VeredasError("cluster.failed", address=self._address, detail=detail) from error


def release() -> str:
    from importlib.metadata import version

    return f"{version('veredas-desktop')}/{sum(VERSIONS.values())}"


def read_here(sha256: str, data: bytes, wanted_release: str, parser: Parser) -> Result | str:
    """Runs on a worker. One with another release of the parsers gives only the name of that release."""
    if wanted_release != release():
        return release()
    if not hasattr(_on_the_worker, "pool"):
        # Dask's workers are daemons, which may start no process. A parser ends with its parent anyway.
        multiprocessing.current_process().daemon = False
        _on_the_worker.pool = ParserPool(parser, size=1)
    pool: ParserPool = _on_the_worker.pool
    pool.submit(Job(sha256, data))
    while not (results := list(pool.collect(timeout=1))):
        pass
    return results[0]
