"""Chooses and opens a sandbox, loads the documents into it, runs steps, and recovers from faults."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Literal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox.image import require_image
from veredas_desktop.freecode.sandbox.inside import wire
from veredas_desktop.freecode.sandbox.inside.repl import blank_answer
from veredas_desktop.freecode.sandbox.inside.wire import to_json
from veredas_desktop.freecode.sandbox.listing import Listing
from veredas_desktop.freecode.sandbox.protocol import (
    Engine,
    Fault,
    Faulted,
    Json,
    Kind,
    Sandbox,
    Setup,
    StepResult,
)
from veredas_desktop.freecode.sandbox.replies import NOTHING, OUTCOME, REPORTED, VARIABLE, parse
from veredas_desktop.freecode.sandbox.watch import Watch

_START_SECONDS = 600
# For reading the variables after a step, which a step's own limit may be too short for.
_CHORE_SECONDS = 10


class Session:
    def __init__(self, engine: Engine, setup: Setup) -> None:
        self.kind = engine.kind
        self._engine = engine
        self._setup = setup
        self._listing = Listing()
        self._usable = False
        # As of the last step that ended well.
        self._variables: dict[str, str] = {}
        self._saved: dict[str, str] = {}
        self._answer: Json = blank_answer()
        self._lost: list[str] = []

    def start(self, cancel: CancelToken) -> None:
        """Starts an interpreter with the context, and with what was saved of the one before."""
        self._load(cancel)
        try:
            with self._chore(cancel) as watch:
                saved = self._saved | {"answer": f"value = {self._answer!r}"}
                parse(NOTHING, self._engine.ask(wire.RESTORE, wire.to_json(saved), watch))
                before = self._variables
                self._take_stock(watch)
        except Faulted as faulted:
            if not self._saved and self._answer == blank_answer():
                raise _failed_to_start(faulted) from faulted
            # What was saved is itself the trouble.
            self._saved, self._answer = {}, blank_answer()
            self.start(cancel)
            return
        self._lost += [name for name in before if name not in self._variables]
        self._usable = True

    def run(self, code: str, cancel: CancelToken) -> StepResult:
        seconds = self._setup.step_seconds + self._engine.grace_seconds
        step = Watch(self._engine, self._setup.functions, seconds, cancel)
        error = fault = None
        try:
            with self._recovering(cancel):
                with step:
                    failure = parse(OUTCOME, self._engine.ask(wire.RUN, self._listing.add(code), step))
                with self._chore(cancel) as watch:
                    problem = self._take_stock(watch)
            complaints = [
                self._listing.traceback(failure) if failure else None,
                f"`answer` was not accepted: {problem}." if problem else None,
            ]
            error = "\n".join(filter(None, complaints)) or None
        except Faulted as faulted:
            fault = faulted.fault
        lost, self._lost = tuple(name for name in self._lost if name not in self._variables), []
        variables = dict(self._variables)
        return StepResult(step.output.text(), error, fault, lost, variables, self._answer, step.seconds)

    def value_of(self, name: str, cancel: CancelToken) -> Json:
        try:
            with self._recovering(cancel), self._chore(cancel) as watch:
                exported = parse(VARIABLE, self._engine.ask(wire.VALUE, wire.to_json(name), watch))
        except Faulted as faulted:
            raise ValueError(f"`{name}` could not be read: {faulted.fault}.") from None
        if exported is None:
            raise KeyError(name)
        if exported.problem:
            raise ValueError(f"`{name}` could not be read: {exported.problem}.")
        return exported.value

    @contextmanager
    def _recovering(self, cancel: CancelToken) -> Iterator[None]:
        cancel.check()
        if not self._usable:
            self.start(cancel)
        self._usable = False
        try:
            yield
        except Faulted:
            if not self._rolled_back(cancel):
                self.start(cancel)
            self._usable = True
            raise
        except BaseException:
            # The run is most likely over, so a restart waits until another step asks for it.
            self._engine.interrupt()
            raise
        self._usable = True

    def _rolled_back(self, cancel: CancelToken) -> bool:
        with suppress(Faulted), self._chore(cancel):
            return self._engine.roll_back()
        return False

    def _load(self, cancel: CancelToken) -> None:
        names = {"functions": list(self._setup.functions), "variables": dict(self._setup.variables)}
        try:
            with Watch(self._engine, {}, _START_SECONDS, cancel) as watch:
                self._engine.start()
                parse(NOTHING, self._engine.ask(wire.CONFIGURE, wire.to_json(names), watch))
                for batch in batches(self._setup.context):
                    parse(NOTHING, self._engine.ask(wire.LOAD, batch, watch))
        except Faulted as faulted:
            raise _failed_to_start(faulted) from faulted

    def _take_stock(self, watch: Watch) -> str | None:
        """Makes the present state the one to return to. Returns what is wrong with `answer`, if anything."""
        report = parse(REPORTED, self._engine.ask(wire.REPORT, b"", watch))
        self._engine.checkpoint(watch)
        self._variables, self._saved = report.variables, report.saved
        if not report.answer.problem:
            self._answer = report.answer.value
        elif isinstance(self._answer, dict):
            # The last answer that could be read stands in, but must not pass for the one that was meant.
            self._answer = self._answer | {"ready": False}
        return report.answer.problem

    def _chore(self, cancel: CancelToken) -> Watch:
        return Watch(self._engine, {}, _CHORE_SECONDS, cancel)


def _failed_to_start(faulted: Faulted) -> VeredasError:
    out_of_memory = faulted.fault is Fault.MEMORY
    return VeredasError("error.sandbox_too_small" if out_of_memory else "error.sandbox_stopped_loading")


BATCH_SIZE = 2**20


def batches(context: Mapping[str, str]) -> Iterator[bytes]:
    """Payloads of LOAD, each made while the sandbox is taking in the one before."""
    payloads = _payloads(context)
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(next, payloads, b"")
        while payload := coming.result():
            coming = ahead.submit(next, payloads, b"")
            yield payload


def _payloads(context: Mapping[str, str]) -> Iterator[bytes]:
    """Each is a JSON line that lists pieces of documents, then those pieces in UTF-8."""
    index: list[tuple[str, int, bool]] = []
    texts = bytearray()
    for document, text in context.items():
        for start in range(0, len(text) or 1, BATCH_SIZE):
            piece = text[start : start + BATCH_SIZE].encode("utf-8", "replace")
            index.append((document, len(piece), start + BATCH_SIZE >= len(text)))
            texts += piece
            if len(texts) >= BATCH_SIZE:
                yield to_json(index) + b"\n" + texts
                index, texts = [], bytearray()
    yield to_json(index) + b"\n" + texts


def choose_kind(setting: Literal["auto", "docker", "embedded"]) -> Kind:
    if setting == "embedded":
        return "embedded"
    try:
        require_image()
    except VeredasError:
        if setting == "docker":
            raise
        return "embedded"
    return "docker"


@contextmanager
def open_sandbox(kind: Kind, setup: Setup, cancel: CancelToken) -> Iterator[Sandbox]:
    with closing(_engine(kind, setup.step_seconds, setup.memory_bytes)) as engine:
        session = Session(engine, setup)
        session.start(cancel)
        yield session


def _engine(kind: Kind, step_seconds: float, memory_bytes: int) -> Engine:
    if kind == "docker":
        from veredas_desktop.freecode.sandbox.container import DockerEngine

        require_image()
        return DockerEngine(step_seconds, memory_bytes)
    from veredas_desktop.freecode.sandbox.embedded import EmbeddedEngine

    return EmbeddedEngine(step_seconds, memory_bytes)
