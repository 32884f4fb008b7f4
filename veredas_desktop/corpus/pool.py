"""Runs parsers in child processes, so that one that crashes or hangs costs a single document."""

import gc
import multiprocessing
import os
import secrets
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.logs import silence_libraries
from veredas_desktop.domain.messages import message
from veredas_desktop.store.index import IndexedWords, words_to_index

Parser = Callable[[bytes, ParseOptions], Extraction]
SILENCE_SECONDS = 600
_REPORT_SECONDS = 0.25


class Job(NamedTuple):
    """`file` is the bytes themselves where the parser is on another computer."""

    sha256: str
    file: Path | bytes
    password: str | None = None

    def content(self) -> bytes:
        return self.file if isinstance(self.file, bytes) else self.file.read_bytes()


class Result(NamedTuple):
    sha256: str
    extraction: Extraction
    words: list[IndexedWords]


class Pool(Protocol):
    """Where a load's files are read."""

    @property
    def size(self) -> int: ...

    @property
    def backlog(self) -> int: ...

    @property
    def partly_done(self) -> float: ...

    def submit(self, job: Job) -> None: ...

    def collect(self, timeout: float) -> Iterator[Result]: ...


def given_up(job: Job, reason: str) -> Result:
    """The file is tried again at the next load."""
    failure = Extraction("unknown", DocumentStatus.DAMAGED, reason=message(reason), provisional=True)
    return Result(job.sha256, failure, [])


@dataclass
class _Worker:
    process: multiprocessing.process.BaseProcess
    pipe: Connection
    # Holds the pictures and copies that OCR and LibreOffice need, so that none outlives a killed worker.
    scratch: str
    started: bool = False
    job: Job | None = None
    heard: float = 0
    fraction: float = 0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ParserPool:
    """Starts workers only as jobs need them. Leaving the block kills whatever is still running."""

    def __init__(
        self, parser: Parser = parse_file, silence_seconds: float = SILENCE_SECONDS, size: int | None = None
    ) -> None:
        # Windows can wait on at most 63 handles.
        self.size = size or min(usable_cores(), 60)
        self._parser = parser
        self._silence_seconds = silence_seconds
        self._context = multiprocessing.get_context("spawn")
        self._queue: deque[Job] = deque()
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in list(self._workers):
            self._kill(worker)

    @cached_property
    def _ocr_threads(self) -> Any:
        return self._context.RawValue("i", 1)

    @property
    def backlog(self) -> int:
        return len(self._queue) + len(self._busy())

    @property
    def partly_done(self) -> float:
        """The files in hand, counted by the share of their pages that is read."""
        return sum(worker.fraction for worker in self._busy())

    def submit(self, job: Job) -> None:
        self._queue.append(job)
        self._dispatch()

    def collect(self, timeout: float) -> Iterator[Result]:
        """Waits up to `timeout` for any worker, and yields what has finished."""
        busy = self._busy()
        ready = wait([worker.pipe for worker in busy], timeout) if busy else []
        for worker in busy:
            result = self._hear(worker) if worker.pipe in ready else self._check_silence(worker)
            if result is not None:
                worker.job = None
                self._dispatch()
                yield result

    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.job]

    def _dispatch(self) -> None:
        while self._queue and len(self._busy()) < self.size:
            worker = next((worker for worker in self._workers if not worker.job), None) or self._start()
            worker.job, worker.heard, worker.fraction = self._queue.popleft(), time.monotonic(), 0
            # A worker that died while idle is noticed when its pipe is next read.
            with suppress(OSError):
                worker.pipe.send(worker.job)
        # The cores that no file is using go to the pages of the scans that remain.
        self._ocr_threads.value = self.size // max(1, len(self._busy()))

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        scratch = str(Path(tempfile.gettempdir(), f"veredas-parser-{secrets.token_hex(8)}"))
        arguments = (theirs, self._parser, self._ocr_threads, scratch)
        process = self._context.Process(target=_work, args=arguments, daemon=True)
        process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours, scratch))
        return self._workers[-1]

    def _hear(self, worker: _Worker) -> Result | None:
        try:
            news = worker.pipe.recv()
        except (EOFError, OSError) as error:
            if not worker.started:
                raise VeredasError("error.readers_cannot_start") from error
            return self._give_up(worker, "reason.reader_crashed")
        worker.started, worker.heard = True, time.monotonic()
        if isinstance(news, Result):
            return news
        worker.fraction = news
        return None

    def _check_silence(self, worker: _Worker) -> Result | None:
        silent = worker.started and time.monotonic() - worker.heard > self._silence_seconds
        return self._give_up(worker, "reason.reader_hung") if silent else None

    def _give_up(self, worker: _Worker, reason: str) -> Result:
        assert worker.job is not None
        self._kill(worker)
        return given_up(worker.job, reason)

    def _kill(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        if worker.job:
            _kill_children(worker.process.pid)
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
        shutil.rmtree(worker.scratch, ignore_errors=True)


def _kill_children(pid: int | None) -> None:
    """Tesseract and LibreOffice would otherwise run on."""
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _work(pipe: Connection, parser: Parser, ocr_threads: Any, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence_libraries()
    warnings.simplefilter("ignore")
    Path(scratch).mkdir(mode=0o700)
    tempfile.tempdir = scratch
    # Libraries print warnings, and standard output belongs to the command's JSON.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    # Parsers make millions of small objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(100_000)
    sending, next_report = threading.Lock(), 0.0

    known_pictures: dict[bytes, Any] = {}

    def on_page(done: int, total: int) -> None:
        nonlocal next_report
        with sending:
            # Each report wakes the parent, and a page of text takes only milliseconds.
            if time.monotonic() >= next_report:
                pipe.send(done / max(total, 1))
                next_report = time.monotonic() + _REPORT_SECONDS

    try:
        on_page(0, 1)
        while True:
            job: Job = pipe.recv()
            options = ParseOptions(job.password, on_page, lambda: int(ocr_threads.value), known_pictures)
            extraction = parser(job.content(), options)
            pipe.send(Result(job.sha256, extraction, words_to_index(extraction.pages)))
    except (EOFError, ConnectionError):
        pass
    finally:
        # A parent that dies in the middle of a message raises another error, and the folder must still go.
        shutil.rmtree(scratch, ignore_errors=True)


def _end_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _kill_children(os.getpid())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
