"""Keeps count of what a free-code run has really sent to a model, and of what it tried to and could not."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.events import DocumentsCovered
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.exposure import Stretches, is_covered, stretches_in
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash

Verdict = tuple[Outcome, Message | None]
_OF_SIZE = ("call.prompt_too_long", "call.too_long", "call.prompt_cut", "call.subcall_cut")


@dataclass(frozen=True)
class Failure:
    stretches: Stretches
    reason: Message
    sent_since: Stretches = field(default_factory=lambda: defaultdict(list))

    @property
    def may_be_split(self) -> bool:
        return self.reason.code in _OF_SIZE


class Tally:
    """Safe to call from several threads. Unless it is `live`, it records nothing before it is closed."""

    def __init__(self, store: Store, context: Context, recorder: Recorder, *, live: bool) -> None:
        self._live = live
        self._store = store
        self._context = context
        self._recorder = recorder
        self._lock = threading.Lock()
        self._sent: Stretches = defaultdict(list)
        self._failed: dict[str, Failure] = {}
        self._so_far: dict[str, Verdict] = {}
        self._recorded: dict[str, Verdict] = {}

    def answered(self, prompt: str, *, by_the_reader: bool) -> None:
        found = stretches_in(prompt, self._context, self._store)
        with self._lock:
            self._failed.pop(text_hash(prompt), None)
            for doc, stretches in found.items():
                self._sent[doc] += stretches
                for failure in self._failed.values() if by_the_reader else ():
                    if failure.may_be_split and doc in failure.stretches:
                        failure.sent_since[doc] += stretches
            self._so_far |= (verdicts := {doc: self._how_much(doc) for doc in found})
            if self._live:
                self._record(verdicts)

    def made_good(self, prompt: str) -> None:
        """Its answer has now reached the code."""
        with self._lock:
            self._failed.pop(text_hash(prompt), None)

    def failed(self, prompt: str, reason: Message) -> None:
        failure = Failure(stretches_in(prompt, self._context, self._store), reason)
        with self._lock:
            self._failed[text_hash(prompt)] = failure

    def failures(self) -> list[Failure]:
        """Text that was sent with another question proves nothing, unless the call had to be split."""
        return [
            failure for failure in self._failed.values() if not failure.stretches or self._missing(failure)
        ]

    def close(self, cited: Iterable[str], *, searched: bool) -> None:
        """`searched` says that code went over the corpus, and that the run finished what it meant to do."""
        verdicts = dict(self._so_far)
        for doc, entry in self._context.entries.items():
            if doc in self._sent:
                continue
            if entry.unread_pages:
                # No search can rule out a page that nobody could read.
                verdicts[doc] = Outcome.UNREADABLE, entry.reason or message("covered.unread_pages")
            elif searched:
                verdicts[doc] = Outcome.FILTERED_OUT, message("covered.only_searched")
            else:
                verdicts[doc] = Outcome.NOT_READ, message("covered.never_sent")
        for doc in set(cited) - set(self._sent):
            verdicts[doc] = Outcome.PARTLY_READ, message("covered.only_cited")
        for failure in self.failures():
            for doc in self._missing(failure):
                verdicts[doc] = Outcome.PARTLY_READ if doc in self._sent else Outcome.NOT_READ, failure.reason
        self._record(verdicts)

    def _missing(self, failure: Failure) -> list[str]:
        return [
            doc
            for doc, wanted in failure.stretches.items()
            if not all(is_covered(self._context.recent(doc), one, failure.sent_since[doc]) for one in wanted)
        ]

    def _how_much(self, doc: str) -> Verdict:
        text = self._context.recent(doc)
        if not is_covered(text, (0, len(text)), self._sent[doc]):
            return Outcome.PARTLY_READ, message("covered.part_sent")
        if self._context.entries[doc].unread_pages:
            return Outcome.PARTLY_READ, message("covered.unread_pages")
        return Outcome.READ, None

    def _record(self, verdicts: dict[str, Verdict]) -> None:
        """Unreadable documents and identical copies stay as the plan has them."""
        groups: dict[str, tuple[Message | None, dict[str, Outcome]]] = {}
        for doc, (outcome, reason) in verdicts.items():
            is_selected = self._context.entries[doc].outcome is Outcome.NOT_READ
            if is_selected and self._recorded.get(doc) != (outcome, reason):
                self._recorded[doc] = outcome, reason
                groups.setdefault(repr(reason), (reason, {}))[1][doc] = outcome
        for reason, outcomes in groups.values():
            self._recorder.record(DocumentsCovered(outcomes=outcomes, reason=reason))
