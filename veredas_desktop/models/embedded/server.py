"""Serves a GGUF file on loopback from a child process, which cannot outlive the app."""

import multiprocessing
import os
import secrets
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken


@dataclass(frozen=True)
class ServerAddress:
    base_url: str
    api_key: str
    is_alive: Callable[[], bool] = lambda: True


@contextmanager
def embedded_server(model_file: Path, context_tokens: int, cancel: CancelToken) -> Iterator[ServerAddress]:
    # Other users of the computer can reach loopback too.
    api_key = secrets.token_urlsafe()
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with tempfile.TemporaryDirectory(prefix="veredas-") as scratch, ours:
        log = Path(scratch) / "start.log"
        arguments = (theirs, str(model_file), context_tokens, api_key, log)
        process = context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        theirs.close()
        try:
            yield ServerAddress(_await_address(ours, log, cancel) + "/v1", api_key, process.is_alive)
        finally:
            process.kill()
            process.join()


def _await_address(pipe: Connection, log: Path, cancel: CancelToken) -> str:
    try:
        while not pipe.poll(0.1):
            cancel.check()
        return str(pipe.recv())
    except (EOFError, OSError) as error:
        lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
        detail = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "")
        raise VeredasError("error.embedded_start", detail=detail[:300]) from error


def _serve(pipe: Connection, model_file: str, context_tokens: int, api_key: str, log: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)

    # By default a thread that waits for another spins for milliseconds. With other programs running, that
    # made replies forty times slower. OpenMP reads this when it is loaded.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = model_file
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [api_key]
    params.ui = False
    params.offline = True
    params.verbosity = 1
    params.warmup = False
    params.n_ctx = context_tokens
    params.n_parallel = 1
    # Shifting would drop the start of a long prompt in silence; without it, the server refuses.
    params.ctx_shift = False
    params.cache_ram_mib = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = thread_count()
    # Fitting the model to a GPU's memory reads the file's vocabulary once more.
    params.fit_params = any(device["name"] != "CPU" for device in xllamacpp.get_device_info())
    # Replies mostly copy the prompt, so the next three tokens are guessed from it, and checked in one step.
    params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = 2
    params.speculative.ngram_simple.size_m = 3
    server = xllamacpp.Server(params)
    # The pipe closes when the app ends, however it ends, and that may be while the model is still loading.
    with suppress(EOFError, OSError):
        pipe.send(server.listening_address)
        pipe.recv()
    shutil.rmtree(log.parent, ignore_errors=True)
    os._exit(0)


def thread_count() -> int:
    """One per physical core, except on a small machine, where a core's second thread still helps."""
    import psutil

    logical = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return logical if logical <= 4 else min(logical, psutil.cpu_count(logical=False) or logical)
