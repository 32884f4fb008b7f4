"""Counts how much of each selected document has been read, as replies come in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.events import DocumentsCovered
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Chunk, FixedPlan


def documents_of(chunk: Chunk) -> list[str]:
    return list(dict.fromkeys(passage.doc for passage in chunk.passages))


class CoverageCounter:
    """A document is read only when every chunk that holds a line of it got a whole reply."""

    def __init__(self, plan: FixedPlan) -> None:
        self._selected = [entry.doc for entry in plan.coverage.selected]
        self._gaps = plan.gaps
        self._outstanding = Counter(doc for chunk in plan.chunks for doc in documents_of(chunk))
        self._touched = {reuse.passage.doc for reuse in plan.reuses}
        self._touched.update(
            doc for pages in plan.pages.values() for doc in pages if not self._outstanding[doc]
        )
        self._failures: dict[str, Message] = {}

    @property
    def all_read(self) -> bool:
        return not any(self._outstanding.values())

    @property
    def any_read(self) -> bool:
        return bool(self._touched)

    def at_the_start(self) -> Iterator[DocumentsCovered]:
        """What is blank, was read before or is read by code has no lines left to send."""
        return self._events(
            doc for doc in self._selected if doc in self._touched or not self._outstanding[doc]
        )

    def read(self, chunk: Chunk) -> Iterator[DocumentsCovered]:
        self._outstanding.subtract(documents_of(chunk))
        return self.touched(documents_of(chunk))

    def touched(self, documents: Iterable[str]) -> Iterator[DocumentsCovered]:
        documents = list(documents)
        self._touched.update(documents)
        return self._events(documents)

    def divided(self, chunk: Chunk, parts: Iterable[Chunk]) -> None:
        self._outstanding.subtract(documents_of(chunk))
        self._outstanding.update(doc for part in parts for doc in documents_of(part))

    def failed(self, chunk: Chunk, reason: Message) -> None:
        for doc in documents_of(chunk):
            self._failures.setdefault(doc, reason)

    def unfinished(self, reason: Message | None) -> Iterator[DocumentsCovered]:
        return self._events((doc for doc, count in self._outstanding.items() if count), reason)

    def _events(
        self, documents: Iterable[str], fallback: Message | None = None
    ) -> Iterator[DocumentsCovered]:
        by_reason: dict[str | None, dict[str, Outcome]] = defaultdict(dict)
        for doc in documents:
            if self._outstanding[doc]:
                outcome = Outcome.PARTLY_READ if doc in self._touched else Outcome.NOT_READ
                reason: Message | None = self._failures.get(doc) or fallback or message("covered.unfinished")
            else:
                reason = self._gaps.get(doc)
                outcome = Outcome.PARTLY_READ if reason else Outcome.READ
            by_reason[reason.model_dump_json() if reason else None][doc] = outcome
        for text, outcomes in by_reason.items():
            yield DocumentsCovered(
                outcomes=outcomes, reason=Message.model_validate_json(text) if text else None
            )
