"""Reduce: turns records into findings. The text is copied by code, and every value is checked against it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from veredas_desktop.domain.findings import Citation, CitationStatus, FieldValue, Finding, Span
from veredas_desktop.domain.plans import Passage
from veredas_desktop.domain.text import fold, folded_words
from veredas_desktop.evidence.citations import cite
from veredas_desktop.evidence.values import has_foreign_number, typed_value, value_flag
from veredas_desktop.pipeline.line_slips import line_meant
from veredas_desktop.pipeline.prompts import ShownChunk, table_of
from veredas_desktop.pipeline.records import Record
from veredas_desktop.pipeline.sources import Sources


class Reducer:
    def __init__(self, run_id: str, sources: Sources) -> None:
        self._run_id = run_id
        self._sources = sources
        self._seen: Counter[str] = Counter()
        self.records = self.findings = 0

    def add(self, records: Sequence[Record], shown: ShownChunk, step: int) -> Iterator[Finding]:
        """Yields the findings that are new. A chunk that is read again repeats some, in other words."""
        self.records += len(records)
        in_reply: Counter[str] = Counter()
        for record in dict.fromkeys(records):
            meant = line_meant(record, shown.lines, self._sources.text)
            citations = self._citations(record, shown, meant)
            places = [(c.extraction, c.spans) if c.located else record.subject for c in citations]
            key = repr((places, fold(record.value)))
            # One line may give one value twice, for two subjects.
            in_reply[key] += 1
            if in_reply[key] > self._seen[key]:
                self._seen[key] += 1
                self.findings += 1
                digest = hashlib.sha256(f"{self._run_id} {key} {in_reply[key]}".encode()).hexdigest()
                finding = self._finding(f"f{digest[:16]}", record, citations, shown, step)
                yield _flagged(finding, "line_added") if meant else finding

    def _citations(self, record: Record, shown: ShownChunk, meant: int | None) -> list[Citation]:
        numbers = sorted({record.line, *record.also, meant or record.line})
        unseen = [number for number in numbers if not 1 <= number <= len(shown.lines)]
        passages: list[Passage] = []
        for number in (number for number in numbers if number not in unseen):
            line = shown.lines[number - 1]
            if passages and number - 1 in numbers and self._runs_on(passages[-1], line):
                passages[-1] = passages[-1]._replace(end=line.end)
            else:
                passages.append(line)
        citations = sorted(
            map(self._cite, passages), key=lambda citation: _support(record, citation), reverse=True
        )
        if unseen:
            quote = ", ".join(f"L{number}" for number in unseen)
            citations.append(Citation(status=CitationStatus.NOT_FOUND, quote=quote))
        return citations

    def _runs_on(self, passage: Passage, line: Passage) -> bool:
        """Neighbouring lines of prose make one citation; each row of a table is its own."""
        page = self._sources.page(line.doc, line.page)
        same_page = (passage.doc, passage.page) == (line.doc, line.page)
        return same_page and not table_of(page, passage.start) and not table_of(page, line.start)

    def _cite(self, passage: Passage) -> Citation:
        doc, number, start, end = passage
        pages = {number: self._sources.page_with_geometry(doc, number)}
        return cite(doc, self._sources.entries[doc], pages, [Span(page=number, start=start, end=end)])

    def _finding(
        self, finding_id: str, record: Record, citations: list[Citation], shown: ShownChunk, step: int
    ) -> Finding:
        located = [citation for citation in citations if citation.located]
        in_order = sorted(
            located, key=lambda citation: (citation.path, citation.page, citation.spans[0].start)
        )
        cited = "\n".join(citation.quote for citation in in_order)
        every = tuple(range(len(located)))
        headers = " ".join(self._sources.headers[citation.doc or ""] for citation in located)
        invented = has_foreign_number(record.subject, f"{cited} {headers}")
        subject_flags = ("number_not_in_lines",) if invented else ()
        fields = [FieldValue(name="subject", text=record.subject, citations=every, flags=subject_flags)]
        if record.value:
            kind, typed = typed_value(record.value)
            flag = value_flag(record.value, cited)
            holding = tuple(at for at in every if value_flag(record.value, citations[at].quote) is None)
            fields.append(
                FieldValue(
                    name="value",
                    kind=kind,
                    text=record.value,
                    value=typed,
                    citations=holding or every,
                    flags=(flag,) if flag else (),
                )
            )
        flags = ["not_found"] if len(located) < len(citations) else []
        flags += [flag for field in fields for flag in field.flags] if located else []
        flags += [warning for citation in located for warning in citation.warnings]
        return Finding(
            id=finding_id,
            statement=": ".join(filter(None, (record.subject, record.value)))
            or " ".join(cited.split())[:200],
            state="flagged" if flags else "found",
            site=self._sources.entries[shown.lines[0].doc].site,
            fields=tuple(fields),
            citations=tuple(citations),
            flags=tuple(dict.fromkeys(flags)),
            step=step,
        )


def _flagged(finding: Finding, flag: str) -> Finding:
    return finding.model_copy(update={"state": "flagged", "flags": (*finding.flags, flag)})


def _support(record: Record, citation: Citation) -> int:
    """The citation that shares most words with the record is the one to open first."""
    return len(set(folded_words(f"{record.subject} {record.value}")) & set(folded_words(citation.quote)))
