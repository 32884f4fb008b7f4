"""Plans all of an evaluation's runs, so that its total ceiling is known, and records their conditions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import ROUND_DOWN, Decimal
from importlib.metadata import version
from pathlib import PurePosixPath

from veredas_desktop.corpus.loader import files_not_loaded
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.evaluations import (
    Conditions,
    Evaluation,
    EvaluationPlan,
    Mode,
    ModelInUse,
    Protocol,
    Question,
    Task,
    changes,
    listed,
)
from veredas_desktop.domain.facts import REMARKS, standing
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunStatus, obstacle_to_resuming
from veredas_desktop.evaluation import modes, records
from veredas_desktop.evaluation.scoring import holds
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import Fault
from veredas_desktop.pipeline.cookbook import stored_limits
from veredas_desktop.runs.facts import every_fact
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.recorder import new_id
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.text.folding import folded_words

_SMALLEST_SUM = Decimal("0.0001")
_NO_CALL_WILL_PASS = {f"call.{fault}" for fault in Fault if fault.ends_the_run}


def can_be_scored(run: Run) -> bool:
    """False if a person, the set-up or the server ended the run, since that says nothing of the model."""
    if run.status in (RunStatus.RUNNING, RunStatus.INTERRUPTED, RunStatus.STOPPED):
        return False
    code = run.reason.code if run.reason else ""
    return code not in _NO_CALL_WILL_PASS and not code.startswith("error.")


def met_an_outage(run: Run) -> bool:
    cause = run.reason.params.get("cause", run.reason) if run.reason else None
    return isinstance(cause, Message) and cause.code in ("call.server_error", "call.timeout")


@dataclass(frozen=True)
class Planner:
    store: Store
    reader: ReaderModel
    cancel: CancelToken

    def plan(
        self,
        questions: Sequence[Question],
        modes: tuple[Mode, ...],
        max_cost: Decimal | None,
        max_seconds: float | None,
        *,
        restart: bool,
    ) -> EvaluationPlan:
        """Continues the latest evaluation of these questions, if it was cut short and nothing has changed."""
        self._check(questions)
        protocol = Protocol(
            started=datetime.now(UTC),
            questions=tuple(map(records.listing, questions)),
            modes=modes,
            conditions=conditions_now(self.store, self.reader, with_root="free" in modes),
            as_of=date.today(),
            max_cost=max_cost,
            max_seconds=max_seconds,
        )
        notices: tuple[Message, ...] = ()
        if not restart and (unfinished := self._unfinished(protocol)):
            if not (changed := changes(unfinished.protocol.conditions, protocol.conditions)):
                return self.plan_to_resume(unfinished)
            notices = (message("evaluation.not_resumed", id=unfinished.id, changed=listed(changed)),)
        numbered = list(enumerate(questions))
        tasks = [self._task(protocol, at, q, "fixed") for at, q in numbered if "fixed" in modes]
        plan = EvaluationPlan(new_id("e"), protocol, tuple(questions), tuple(tasks), notices=notices)
        if max_cost is not None:
            protocol = protocol.model_copy(update={"free_usd": _share_of_what_is_left(plan, max_cost)})
        tasks += [self._task(protocol, at, q, "free") for at, q in numbered if "free" in modes]
        # Both modes take a question before the next, so an evaluation that is cut short still has pairs.
        return replace(plan, protocol=protocol, tasks=tuple(sorted(tasks, key=lambda task: task[:2])))

    def plan_to_resume(self, evaluation: Evaluation) -> EvaluationPlan:
        protocol = evaluation.protocol
        if evaluation.status is not RunStatus.INTERRUPTED:
            state = "running" if evaluation.status is RunStatus.RUNNING else "finished"
            raise VeredasError(f"error.measurement_{state}", id=evaluation.id)
        check_unchanged(self.store, self.reader, protocol)
        questions = tuple(question for question in evaluation.questions if question)
        if len(questions) < len(evaluation.questions):
            raise VeredasError("error.frozen_changed", changed=message("frozen.questions"))
        earlier = {(attempt.question, attempt.mode): attempt for attempt in evaluation.attempts}
        tasks = tuple(
            self._task(protocol, at, question, mode, load_run(self.store, attempt.run) if attempt else None)
            for at, question in enumerate(questions)
            for mode in protocol.modes
            if not ((attempt := earlier.get((at, mode))) and attempt.score)
        )
        notice = message("evaluation.resumes", id=evaluation.id, left=len(tasks))
        return EvaluationPlan(evaluation.id, protocol, questions, tasks, evaluation.attempts, (notice,))

    def _check(self, questions: Sequence[Question]) -> None:
        paths = {document.path for document in self.store.documents.all()}
        if not paths:
            raise VeredasError("error.no_corpus")
        if files_not_loaded(self.store):
            raise VeredasError("error.load_before_evaluating")
        for question in questions:
            if unknown := [path for path in question.expected_docs if path not in paths]:
                raise VeredasError("error.key_names_unknown", id=question.id, path=unknown[0])
        check_key_is_out_of_reach(self.store, questions)

    def _unfinished(self, protocol: Protocol) -> Evaluation | None:
        asked = {"questions", "modes", "max_cost", "max_seconds"}
        for evaluation_id, other in records.protocols(self.store).items():
            if all(getattr(other, name) == getattr(protocol, name) for name in asked):
                evaluation = records.load(self.store, evaluation_id)
                return evaluation if evaluation.runs_left and all(evaluation.questions) else None
        return None

    def _task(
        self, protocol: Protocol, position: int, question: Question, mode: Mode, begun: Run | None = None
    ) -> Task:
        if begun and can_be_scored(begun) and not met_an_outage(begun):
            return Task(position, mode, None, begun.id)
        request = _request(question, mode, protocol)
        resumes = begun.id if begun and not obstacle_to_resuming(begun) else None
        try:
            plan = modes.make_plan(self.store, self.reader, request, self.cancel, resumes)
        except Cancelled:
            raise
        except VeredasError as error:
            raise VeredasError("error.in_question", id=question.id, cause=error.message) from error
        return Task(position, mode, plan, after_an_outage=bool(begun and met_an_outage(begun)))


def check_unchanged(store: Store, reader: ReaderModel, protocol: Protocol) -> None:
    now = conditions_now(store, reader, with_root="free" in protocol.modes)
    if changed := changes(protocol.conditions, now):
        raise VeredasError("error.frozen_changed", changed=listed(changed))


def _request(question: Question, mode: Mode, protocol: Protocol) -> Request:
    """Builds a question's request without its key, and without notes, which could hold the key."""
    return Request.model_validate(
        {
            "question": question.question,
            "recipe": question.recipe,
            "near": question.near,
            "fields": question.fields,
            "max_cost": protocol.free_usd if mode == "free" else None,
            "sites": (question.site,) if isinstance(question.site, str) else question.site,
            "terms": question.terms,
            "regex": question.regex,
            "as_of": question.as_of or protocol.as_of,
            "max_seconds": protocol.max_seconds,
            "fresh": True,
            "notes": False,
        }
    ).in_mode(mode)


def _share_of_what_is_left(fixed: EvaluationPlan, max_cost: Decimal) -> Decimal | None:
    """Splits the money that the fixed runs leave equally among the free-code runs."""
    free_runs = len(fixed.questions) if "free" in fixed.protocol.modes else 0
    root, reader = fixed.protocol.conditions.root, fixed.protocol.conditions.reader
    is_priced = any(m.limits.input_price or m.limits.output_price for m in (root, reader) if m)
    least = fixed.ceiling.usd + _SMALLEST_SUM * free_runs * is_priced
    if least > max_cost:
        raise VeredasError("error.evaluation_over_max_cost", ceiling=f"{least:f}", most=f"{max_cost:f}")
    left = min(max_cost, Decimal(10**9)) - fixed.ceiling.usd
    return (left / free_runs).quantize(_SMALLEST_SUM, ROUND_DOWN) if free_runs else None


def conditions_now(store: Store, reader: ReaderModel, *, with_root: bool) -> Conditions:
    documents = store.documents.all()
    corpus = sorted((d.path, d.extraction, d.site or "", d.type, str(d.date)) for d in documents)
    settings = reader.settings.model_dump(mode="json", include={"calendar"})
    free_code = reader.settings.model_dump(mode="json", include={"sandbox", "free_code"})
    limits = [row.model_dump(mode="json") for row in stored_limits(store)]
    facts = [fact.id for fact in standing(every_fact(store)) if fact.kind not in REMARKS]
    return Conditions(
        version=version("veredas-desktop"),
        corpus=text_hash(canonical_json(corpus)),
        documents=len(documents),
        prompts=hashes_of("prompts/*", "recipes/*/*", "vocabulary/*"),
        reader=in_use(reader),
        root=in_use(reader.root) if with_root else None,
        settings=text_hash(canonical_json([settings, limits, *facts])),
        free_code_settings=text_hash(canonical_json(free_code)) if with_root else None,
    )


def in_use(model: ReaderModel) -> ModelInUse:
    return ModelInUse(base_url=model.base_url, limits=model.limits)


def hashes_of(*patterns: str) -> dict[str, str]:
    files = sorted(file for pattern in patterns for file in resource().glob(pattern))
    return {f"{file.parent.name}/{file.name}": text_hash(file.read_text("utf-8")) for file in files}


_PHRASE_WORDS = 10
# A real form may hold one question with its answer. A document that holds several is a copy of the key.
_ANSWERS_OF_A_KEY = 2


def check_key_is_out_of_reach(store: Store, questions: Sequence[Question]) -> None:
    """Refuses a corpus that holds the answers, since documents are their only way to a model."""
    for extraction in _holding_the_key(store, questions):
        for document in store.documents.holding(extraction):
            raise VeredasError("error.key_in_corpus", path=document.path)


def _holding_the_key(store: Store, questions: Sequence[Question]) -> Iterator[str]:
    texts: dict[str, str] = {}

    def text_of(extraction: str) -> str:
        if extraction not in texts:
            texts[extraction] = "\n".join(page.text for page in store.extractions.pages(extraction))
        return texts[extraction]

    # A question file, this one or an older one, whose words may be escaped past recognition.
    for extraction in pages_with_term(store, "expected_docs"):
        if "expected_docs" in text_of(extraction):
            yield extraction
    # The key in another form, such as a sheet or an exported report.
    answered: Counter[str] = Counter()
    for question in questions:
        words = folded_words(question.question)
        for extraction in pages_with_term(store, " ".join(words[:_PHRASE_WORDS])) if words else ():
            is_evidence = any(d.path in question.expected_docs for d in store.documents.holding(extraction))
            if is_evidence or not holds(text := text_of(extraction), question.question):
                continue
            answered[extraction] += bool(question.expected_answer and holds(text, question.expected_answer))
            names = (PurePosixPath(path).name for path in question.expected_docs)
            if answered[extraction] >= _ANSWERS_OF_A_KEY or any(holds(text, name) for name in names):
                yield extraction
