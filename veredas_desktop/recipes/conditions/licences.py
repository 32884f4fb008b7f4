"""What a document that imposes conditions says of itself: its number, its dates and where counts start."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from veredas_desktop.domain.documents import Document
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.conditions.clauses import is_condition_row
from veredas_desktop.recipes.texts import Dated, DocumentText, DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import plain, says, serial_in, vocabulary
from veredas_desktop.rules.events import start_event_in
from veredas_desktop.rules.terms import EventKind, StartEvent
from veredas_desktop.text.dates import dates_in

# The reader's word for each of a licence's dates, and the vocabulary's.
DATE_KINDS = {"issued": "issue", "published": "publication", "received": "receipt", "expires": "expiry"}

_NAMED = re.compile(
    r"(?:\b(?:licenca|outorga|autorizacao)\b"
    r"(?:(?!\b(?:lei|decreto|resolucao|processo|parecer|protocolo|oficio|condicionante))[^\d,;]){0,50}"
    r"|\b(?:l[oipu]|loc|las|lac|revlo)\b[^\d,;]{0,6})(\d[\d.]* ?[/-] ?\d{4})"
)


@dataclass(frozen=True)
class Footnote:
    event: StartEvent
    lines: tuple[SourceLine, ...]

    @property
    def starred(self) -> bool:
        return self.lines[0].text.lstrip("( ").startswith("*")


@dataclass(frozen=True)
class Licence:
    """Or an opinion or a letter with conditions of its own, which is not `issued`."""

    document: Document
    issued: bool
    number: str | None
    dates: Mapping[str, Dated]
    # The dates that no label marks, and that only the reader found.
    unlabelled: frozenset[str]
    footnotes: tuple[Footnote, ...]

    @property
    def name(self) -> str:
        return PurePosixPath(self.document.path).stem

    def footnote_for(self, line: SourceLine) -> Footnote | None:
        """The first one below the line, as each table may have its own; or else the last."""
        below = (note for note in self.footnotes if note.lines[0].index > line.index)
        return next(below, self.footnotes[-1] if self.footnotes else None)


def licences_named(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(serial_in, _NAMED.findall(plain(text)))))


def is_licence(document: Document, paper: DocumentText) -> bool:
    if paper.titled("receipt_title"):
        return False
    title = paper.titled("licence_title")
    return document.type == "licence" or bool(title and title.text.isupper() and document.type != "opinion")


def read_licence(case: Casefile, papers: DocumentTexts, doc: str, records: Sequence[Item]) -> Licence:
    document, paper = case.documents[doc], papers.of(doc)
    issued = is_licence(document, paper)
    # An opinion's own date is not the licence's: its annex counts from the licence that adopts it.
    dated_by = paper if issued or document.type != "opinion" else _adopter(case, papers, document)
    number, dates, unlabelled = None, {}, set()
    if dated_by:
        if issued or dated_by is not paper:
            number = _number(case.documents[dated_by.doc], dated_by)
        for kind, label in DATE_KINDS.items():
            found = dated_by.date(label)
            if not dated_by.dates(label):
                if label == "issue" and issued:
                    found = dated_by.date("place")
                given = [record for record in records if record.fields["kind"] == kind]
                if not found and (found := _read_date(papers, given, label, dated_by.doc, number)):
                    unlabelled.add(label)
            if found:
                dates[label] = found
    return Licence(document, issued, number, dates, frozenset(unlabelled), _footnotes(paper))


def _number(document: Document, paper: DocumentText) -> str | None:
    titles = (line for line in paper.lines if says("licence_title", line.text.strip()))
    for text in (*map(paper.with_next, titles), PurePosixPath(document.path).stem):
        if (found := _NAMED.search(plain(text))) and found.start() < len("certificado de "):
            return serial_in(found[1])
    return None


def _adopter(case: Casefile, papers: DocumentTexts, opinion: Document) -> DocumentText | None:
    """The site's one licence that cites the opinion by its number."""
    own = _opinions_named(text_of(papers.of(opinion.id).lines[:15]))[:1]
    documents = (case.documents[entry.doc] for entry in case.coverage.selected)
    licences = (papers.of(d.id) for d in documents if d.type == "licence" and d.site == opinion.site)
    citing = [paper for paper in licences if own and own[0] in _opinions_named(text_of(paper.lines))]
    return citing[0] if len(citing) == 1 else None


def _opinions_named(text: str) -> list[str]:
    return list(filter(None, map(serial_in, re.findall(r"parecer\D{0,30}(\d[\d./-]+)", plain(text)))))


def _read_date(
    papers: DocumentTexts, given: Sequence[Item], label: str, doc: str, number: str | None
) -> Dated | None:
    """The reader's date stands if its sentence has it, names the event, and is about this licence."""
    found = []
    for record in given:
        paper = papers.of(record.doc)
        for line in paper.at(record.lines[:1]):
            text = text_of(paper.sentence(line))
            about_it = says("licence_word", text) if record.doc == doc else number in licences_named(text)
            if about_it and re.search(vocabulary()["labels"][label], plain(text)):
                stated = {date.date for date in dates_in(text)}
                found += [Dated(d.date, line) for d in dates_in(record.fields["value"]) if d.date in stated]
    return found[0] if len({dated.date for dated in found}) == 1 else None


def _footnotes(paper: DocumentText) -> tuple[Footnote, ...]:
    """One that is not understood still rules out assuming the issue. A starred one outranks running text."""
    notes = []
    for line in paper.lines:
        if says("deadlines_word", line.text) and not is_condition_row(line):
            lines = tuple(paper.sentence(line))
            if says("counted_from", text := text_of(lines)):
                notes.append(Footnote(start_event_in(text) or StartEvent(EventKind.OTHER, text), lines))
    return tuple(dict.fromkeys([note for note in notes if note.starred] or notes))
