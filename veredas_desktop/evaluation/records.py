"""Keeps evaluations in the store, and reads them back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from pydantic import ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Attempt, Evaluation, Listed, Protocol, Question
from veredas_desktop.domain.events import CallOpened, CallSettled
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.evaluation.questions import kind_of
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.store.side_tables import lock_of


def listing(question: Question) -> Listed:
    return Listed(blob=text_hash(_as_json(question)), kind=kind_of(question))


def keep_question(store: Store, question: Question, of_its_sites: Iterable[str]) -> None:
    """Stores a question, linked for erasure to its key's documents, or to its sites' if it has none."""
    expected = filter(None, map(store.documents.find, question.expected_docs))
    store.blobs.put(_as_json(question), [document.id for document in expected] or of_its_sites)


@contextmanager
def holding(store: Store, measurement: str) -> Iterator[None]:
    """Locks a measurement while it runs. An unfinished one that nobody has locked was interrupted."""
    with store.locks.hold(lock_of(measurement), VeredasError("error.measurement_running", id=measurement)):
        yield


def keep(store: Store, evaluation_id: str, attempt: Attempt) -> None:
    store.evaluations.add_result(evaluation_id, attempt.model_dump_json())


def last_attempts(store: Store, evaluation_id: str) -> tuple[Attempt, ...]:
    latest = {(attempt.question, attempt.mode): attempt for attempt in _attempts(store, evaluation_id)}
    return tuple(latest[key] for key in sorted(latest))


def protocols(store: Store) -> dict[str, Protocol]:
    """By id, newest first."""
    kept = store.evaluations.protocols("evaluation")
    return {key: Protocol.model_validate_json(protocol) for key, protocol in kept.items()}


def load(store: Store, evaluation_id: str) -> Evaluation:
    if (kept := store.evaluations.protocols("evaluation").get(evaluation_id)) is None:
        raise VeredasError("error.no_such_evaluation", id=evaluation_id)
    protocol = Protocol.model_validate_json(kept)
    is_alive = store.locks.is_held(lock_of(evaluation_id))
    attempts = last_attempts(store, evaluation_id)
    scores = [attempt.score for attempt in attempts if attempt.score]
    if len(scores) < len(protocol.questions) * len(protocol.modes):
        status = RunStatus.RUNNING if is_alive else RunStatus.INTERRUPTED
    else:
        whole = all(score.status is RunStatus.COMPLETE for score in scores)
        status = RunStatus.COMPLETE if whole else RunStatus.PARTIAL
    latest = {attempt.run: attempt.score for attempt in _attempts(store, evaluation_id)}
    usd = sum((Spend(usd=s.usd) if s else spent_in(store, run) for run, s in latest.items()), Spend()).usd
    questions = tuple(_question(store, listed) for listed in protocol.questions)
    return Evaluation(evaluation_id, protocol, status, questions, attempts, usd)


def spent_in(store: Store, chain: str) -> Spend:
    """A call that was never settled stands at its worst case."""
    calls: dict[int, Spend] = {}
    for entry in store.journal.entries(chain):
        if entry.kind in (CallOpened.KIND, CallSettled.KIND):
            # What was erased with its documents can no longer be counted.
            with suppress(VeredasError):
                event = store.journal.event(entry)
                if isinstance(event, CallOpened | CallSettled):
                    calls[event.number] = event.worst_case if isinstance(event, CallOpened) else event.spend
    return sum(calls.values(), Spend())


def _attempts(store: Store, evaluation_id: str) -> Iterator[Attempt]:
    return map(Attempt.model_validate_json, store.evaluations.results(evaluation_id))


def _as_json(question: Question) -> str:
    # Without defaults, so that a field added later leaves the hashes of older questions as they are.
    return canonical_json(question.model_dump(mode="json", exclude_defaults=True))


def _question(store: Store, listed: Listed) -> Question | None:
    try:
        return Question.model_validate_json(store.blobs.get(listed.blob))
    except (VeredasError, ValidationError):
        return None
