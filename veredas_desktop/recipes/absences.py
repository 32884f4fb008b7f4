"""Before a recipe says that something is not there: what was searched, and what could still hold it."""

import datetime
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.recipes.drafts import Draft
from veredas_desktop.recipes.vocabulary import vocabulary
from veredas_desktop.rules.workdays import shown
from veredas_desktop.search.terms import pages_with_term

_NAMES_SHOWN = 5


class Search:
    """A search for documents of some `types`, which others betray by the vocabulary's list of `words`.

    `reads` tells which of the selected documents were read for this purpose.
    """

    def __init__(
        self,
        case: Casefile,
        sought: str,
        types: Collection[str],
        words: str,
        reads: Callable[[Document], bool] = lambda document: True,
    ) -> None:
        self._case, self._sought, self._types, self._words, self._reads = case, sought, types, words, reads

    @cached_property
    def _with_words(self) -> set[str]:
        among = {entry.extraction for entry in self._case.coverage.documents}
        hits = (pages_with_term(self._case.store, word, among) for word in vocabulary()["words"][self._words])
        return {extraction for found in hits for extraction, pages in found.items() if pages}

    @cached_property
    def _read(self) -> list[Document]:
        documents = (self._case.documents[entry.doc] for entry in self._case.coverage.having(Outcome.READ))
        return list(filter(self._reads, documents))

    @cached_property
    def passed_over(self) -> list[tuple[Document, str]]:
        """Each document that could hold what is sought and was not read for it, with the reason's code."""
        # A copy filed under another site was read for that site alone.
        read = {(document.site, document.extraction) for document in self._read}
        entries = (e for e in self._case.coverage.documents if (e.site, e.extraction) not in read)
        return [(self._case.documents[e.doc], why) for e in entries if (why := self._why(e))]

    def _why(self, entry: Covered) -> str | None:
        document = self._case.documents[entry.doc]
        if entry.outcome is Outcome.OUT_OF_SCOPE and entry.site:
            return None
        if not document.status.has_text or document.unread_pages:
            return "absence.unreadable"
        if entry.outcome in (Outcome.NOT_READ, Outcome.PARTLY_READ) and self._reads(document):
            return "absence.unread"
        suspect = document.type in self._types or document.extraction in self._with_words
        return "absence.left_out" if suspect else None

    def doubts(
        self, site: str | None, since: datetime.date | None, until: datetime.date, besides: str | None = None
    ) -> list[Message]:
        return doubts_among(self.passed_over, self._case.plan.files_not_loaded, site, since, until, besides)

    def searched(self, site: str | None, sought: str | None = None) -> Message:
        request = self._case.plan.request
        terms = ", ".join(request.terms or ()) or request.regex
        return message(
            "absence.searched" if terms else "absence.searched_all",
            sought=message(sought or self._sought),
            count=sum(document.site == site for document in self._read),
            total=sum(entry.site == site for entry in self._case.coverage.documents),
            site=site or "—",
            date=shown(as_of(self._case)),
            terms=terms or "",
        )


def doubts_among(
    passed_over: Sequence[tuple[Document, str]],
    files_not_loaded: int,
    site: str | None,
    since: datetime.date | None,
    until: datetime.date,
    besides: str | None = None,
) -> list[Message]:
    """Names the documents of the site or of none that their dates do not rule out, `besides` one id."""
    found = [
        (document, why)
        for document, why in passed_over
        if same_site(site, document.site)
        and document.id != besides
        and (document.date is None or (since or datetime.date.min) <= document.date <= until)
    ]
    named = [message("absence.not_loaded", count=files_not_loaded)] if files_not_loaded else []
    shown_here = found[: _NAMES_SHOWN - len(named)]
    named += (message(why, path=document.path) for document, why in shown_here)
    more = len(found) - len(shown_here)
    return [*named, message("absence.more", count=more)] if more else named


def same_site(one: str | None, other: str | None) -> bool:
    """What has no site may belong to any."""
    return one is None or other is None or one == other


def first_few(messages: Sequence[Message]) -> list[Message]:
    more = len(messages) - _NAMES_SHOWN
    return [*messages[:_NAMES_SHOWN], *([message("absence.more", count=more)] if more > 0 else [])]


def as_of(case: Casefile) -> datetime.date:
    assert case.plan.request.as_of
    return case.plan.request.as_of


def copies_at_other_sites(case: Casefile, findings: Sequence[Finding], state: str) -> Iterator[Finding]:
    """Identical files are read once, but a verdict rests on the other documents of the site."""
    cited = {doc for finding in findings for doc in finding.documents}
    firsts = {entry.extraction: entry for entry in case.coverage.selected if entry.doc in cited}
    told = {(entry.site, extraction) for extraction, entry in firsts.items()}
    for copy in case.coverage.having(Outcome.DUPLICATE):
        if copy.extraction in firsts and (copy.site, copy.extraction) not in told:
            told.add((copy.site, copy.extraction))
            yield document_row(case, case.documents[copy.doc], state, message("absence.copy", path=copy.path))


def document_row(case: Casefile, document: Document, state: str, why: Message) -> Finding:
    draft = Draft(case, document.site)
    draft.field("subject", document.path)
    draft.flags.append("unread_document")
    draft.explanation.append(why)
    return draft.finding(state, [document.path])
