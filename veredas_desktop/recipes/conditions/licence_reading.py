"""Reads what a document that imposes conditions says of itself: its number, its dates and its term."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from veredas_desktop.corpus.metadata import SIGNING_CERTIFICATE
from veredas_desktop.domain.documents import Document
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.conditions.clauses import words_at
from veredas_desktop.recipes.conditions.licences import (
    DATE_KINDS,
    NAMED_LICENCE,
    Day,
    Footnote,
    Licence,
    Term,
    kind_named,
    licence_number,
    licences_named,
    stable_id,
)
from veredas_desktop.recipes.conditions.outline import Outline, is_condition_row
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import plain, says, serial_in, vocabulary
from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.events import start_event_in
from veredas_desktop.rules.terms import After, EventKind, FromExpiry, StartEvent
from veredas_desktop.text.dates import dates_in

_ORDINANCE = re.compile(r"portaria\b[^\d]{0,20}(\d[\d.]*\d(?:/\d{4})?)")
_OPENING_LINES = 15
_LENGTH = re.compile(r"(?:\w+\s+e\s+)*(?:\d\.)?\w+\s*(?:\([\w\s]+\)\s*)?(?:anos?|mes(?:es)?|dias)\b.*", re.S)


def is_read_as_licence(document: Document, text: DocumentText, records: Sequence[Item]) -> bool:
    """Whatever its title: the reader found conditions and an expiry in it, and it speaks as a licence."""
    expiries = [record.fields["value"] for record in records if record.fields["kind"] == "expires"]
    if not expiries or not any(record.fields["kind"] == "obligation" for record in records):
        return False
    # An opinion proposes a term, and only a licence has a date.
    is_dated = document.type != "opinion" or any(map(dates_in, expiries))
    return is_dated and (document.type in ("other", "regulation") or bool(text.saying("own_number")))


def read_licence(
    case: Casefile, texts: DocumentTexts, outline: Outline, records: Sequence[Item], *, issued: bool
) -> Licence:
    """`records` are the reader's records of dates, from all of the site's documents."""
    text = outline.document
    document = case.documents[text.doc]
    # An opinion's own date is not the licence's: its annex counts from the licence that adopts it.
    source = text if issued or document.type != "opinion" else _adopter(case, texts, document)
    number = (
        _number(case.documents[source.doc], source) if source and (issued or source is not text) else None
    )
    dates: dict[str, Day] = {}
    doubts: dict[str, str] = {}
    for kind, label in DATE_KINDS.items() if source else ():
        assert source
        read = _read_dates(texts, [r for r in records if r.fields["kind"] == kind], label, source.doc, number)
        labelled = _labelled_dates(source, outline, label, is_licence=issued or source is not text)
        if label == "expiry" and "issue" in dates:
            labelled, read = ([d for d in days if d.date > dates["issue"].date] for days in (labelled, read))
        day, doubt = _settled(labelled, read, trusted=case.plan.model.traits.judges)
        if day:
            dates[label] = day
        if doubt:
            doubts[label] = doubt
    key = stable_id("l", document.site, number if issued and number else document.path)
    if not issued:
        return Licence(key, document, False, (), None, number, dates, doubts, _footnotes(text))
    title = _title(text)
    sentences = [outline.text[start:end] for start, end in outline.sentences]
    renewing = (s[found.end() :] for s in sentences if (found := says("replaces_licence", s)))
    activities = (line.text[found.end() :] for line in text.lines if (found := says("activity", line.text)))
    return Licence(
        key,
        document,
        issued=True,
        title=(title,) if title else (),
        kind=kind_named(text.with_next(title) if title else "")
        or kind_named(PurePosixPath(document.path).stem),
        number=number,
        dates=dates,
        doubts=doubts,
        footnotes=_footnotes(text),
        effective_on_publication=bool(says("effective_on_publication", " ".join(outline.text.split()))),
        term=_term(outline, [r for r in records if r.fields["kind"] == "expires" and r.doc == text.doc]),
        notice=max(
            _notices(outline), key=lambda term: term.span.months * 30 or term.span.count, default=None
        ),
        replaces=frozenset().union(*map(licences_named, renewing)) - {number or ""},
        activity=next(activities, ""),
    )


def _title(text: DocumentText) -> SourceLine | None:
    titles = [line for line in text.lines if says("licence_title", line.text.strip())]
    naming = (
        line for line in text.lines if kind_named(text.with_next(line)) and says("licence_word", line.text)
    )
    in_capitals = (line for line in titles if line.text[:7].isupper())
    return next(in_capitals, None) or next(naming, None) or next(iter(titles or text.lines), None)


def _number(document: Document, text: DocumentText) -> str | None:
    titles = (line for line in text.lines if says("licence_title", line.text.strip()))
    own = (line.text[found.start(1) :] for line in text.lines if (found := says("own_number", line.text)))
    for words in (*map(text.with_next, titles), *own, PurePosixPath(document.path).stem):
        if (found := NAMED_LICENCE.search(plain(words))) and found.start() < len("certificado de "):
            return licence_number(found[1])
    ordinances = (_ORDINANCE.match(plain(line.text)) for line in text.lines[:_OPENING_LINES])
    return next((licence_number(found[1]) for found in ordinances if found), None)


def _adopter(case: Casefile, texts: DocumentTexts, opinion: Document) -> DocumentText | None:
    """The site's one licence that cites the opinion by its number."""
    own = _opinions_named(text_of(texts.of(opinion.id).lines[:_OPENING_LINES]))[:1]
    documents = (case.documents[entry.doc] for entry in case.coverage.selected)
    licences = (texts.of(d.id) for d in documents if d.type == "licence" and d.site == opinion.site)
    citing = [text for text in licences if own and own[0] in _opinions_named(text_of(text.lines))]
    return citing[0] if len(citing) == 1 else None


def _opinions_named(text: str) -> list[str]:
    return list(filter(None, map(serial_in, re.findall(r"parecer\D{0,30}(\d[\d./-]+)", plain(text)))))


def _settled(labelled: Sequence[Day], read: Sequence[Day], *, trusted: bool) -> tuple[Day | None, str | None]:
    """One date and its flag. Against a label, the word of a model that is not `trusted` gives way."""
    by_label, by_reader = ({day.date: day for day in reversed(days)} for days in (labelled, read))
    agreed = by_label.keys() & by_reader.keys()
    if len(agreed) == 1:
        return by_label[agreed.pop()], None
    if len(by_reader) == 1 and (trusted or not by_label):
        return read[0], "dates_differ" if by_label else "date_unlabelled"
    if len(by_label) == 1:
        return labelled[0], "dates_differ" if by_reader and trusted else None
    return None, None


def _labelled_dates(text: DocumentText, outline: Outline, label: str, *, is_licence: bool) -> list[Day]:
    """The dates under the first label that has any, less those of conditions and signing certificates."""
    clauses = [*outline.rows, *outline.items] if text is outline.document else []
    in_clauses = {line.index for entry in clauses for line in outline.between(entry.start, entry.end)}
    labels = {
        "issue": ["issue", *["act", "plain", "place", "signed"] * is_licence],
        "expiry": ["period_end", "expiry"],
    }
    for name in labels.get(label, [label]):
        own = (
            d
            for d in text.dates(name)
            if d.line.index not in in_clauses and not _of_a_signature(text, d.line)
        )
        if days := [Day(dated.date, (dated.line,)) for dated in own]:
            return days[:1] if name == "act" else days
    return []


def _of_a_signature(text: DocumentText, line: SourceLine) -> bool:
    return bool(SIGNING_CERTIFICATE.search(plain(text_of(text.sentence(line)))))


def _read_dates(
    texts: DocumentTexts, given: Sequence[Item], label: str, doc: str, number: str | None
) -> list[Day]:
    """The reader's dates that stand in their lines. Another document must name the licence and event."""
    found = []
    for record in given:
        text, value = texts.of(record.doc), record.fields["value"]
        for line in text.at(record.lines[:1]):
            sentence = text_of(text.sentence(line))
            about_it = number in licences_named(sentence) and re.search(
                vocabulary()["labels"][label], plain(sentence)
            )
            if (record.doc == doc or about_it) and not _of_a_signature(text, line):
                near = text_of(text.lines[max(line.index - 1, 0) : line.index + 2])
                stated = {date.date for date in dates_in(f"{sentence} {near}")}
                dates = [
                    d.date
                    for d in dates_in(_spelled_out(value))
                    if d.date in stated or words_at(value, plain(near))
                ]
                # Of a period, the expiry is its end.
                found += [Day(date, (line,)) for date in (dates[-1:] if label == "expiry" else dates[:1])]
    return found


def _spelled_out(date: str) -> str:
    """ "17 / 04 / 28" as 17/04/2028: the reader has said that it is a date."""
    return re.sub(
        r"\b(\d\d?[/.-]\d\d?[/.-])(\d\d)$",
        r"\g<1>20\2",
        re.sub(r" ?([/-]) ?|(?<=\b2)\.(?=0\d\d\b)", r"\1", date),
    )


def _term(outline: Outline, records: Sequence[Item]) -> Term | None:
    """How long the licence is valid, in the reader's words or after a label. Two terms give None."""
    read = [found for r in records if (found := words_at(r.fields["value"], outline.folded))]
    labelled = re.finditer(vocabulary()["patterns"]["validity_term"], outline.folded)
    clauses = [*outline.rows, *outline.items]
    outside = [m.span(1) for m in labelled if not any(e.start <= m.start() < e.end for e in clauses)]
    in_words = [m.span() for m in read if not dates_in(m[0])]
    for spans in (
        [span for span in outside if any(span[0] < b and a < span[1] for a, b in in_words)],
        in_words,
        outside,
    ):
        terms = []
        for start, end in spans:
            length = _LENGTH.search(outline.folded, start, end)
            if length and isinstance(term := parse_clause(length[0]).term, After):
                rest = re.match(r"[\s,]*((?:a contar|a partir|contad)[^,;.]*)", outline.folded[end:])
                terms.append(
                    Term(term.span, outline.between(start, end), start_event_in(rest[1]) if rest else None)
                )
        if terms:
            return terms[0] if len({term.span for term in terms}) == 1 else None
    return None


def _notices(outline: Outline) -> Iterator[Term]:
    for start, end in outline.sentences:
        if says("renewal", sentence := outline.text[start:end]):
            phrase = says("notice_period", sentence)
            term = parse_clause(f"renovação, {phrase[0]}").term if phrase else None
            if (
                isinstance(term, FromExpiry)
                and term.span
                and term.backwards
                and kind_named(sentence) != "Outorga"
            ):
                yield Term(term.span, outline.between(start, end))


def _footnotes(text: DocumentText) -> tuple[Footnote, ...]:
    """One that is not understood still rules out assuming the issue. A starred one outranks running text."""
    notes = []
    for line in text.lines:
        if says("deadlines_word", line.text) and not is_condition_row(line):
            lines = tuple(text.sentence(line))
            if says("counted_from", words := text_of(lines)):
                notes.append(Footnote(start_event_in(words) or StartEvent(EventKind.OTHER, words), lines))
    return tuple(dict.fromkeys([note for note in notes if note.starred] or notes))
