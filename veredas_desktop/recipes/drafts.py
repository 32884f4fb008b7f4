"""Puts a finding together, keeping each field tied to its citations."""

import datetime
from collections.abc import Iterable, Sequence

from veredas_desktop.domain.facts import SUPPLIED, SuppliedFact, fact_message
from veredas_desktop.domain.findings import Citation, CitationStatus, FieldValue, Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Passage
from veredas_desktop.evidence.values import typed_value
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.recipes.texts import SourceLine


class Draft:
    def __init__(self, case: Casefile, site: str | None, step: int | None = None) -> None:
        self._case, self._site, self._step = case, site, step
        self._places: list[Passage | Citation] = []
        self._fields: list[FieldValue] = []
        self._labels: list[FieldValue] = []
        self.flags: list[str] = []
        self.explanation: list[Message] = []
        self.searched: Message | None = None

    def cite(self, lines: Iterable[SourceLine]) -> tuple[int, ...]:
        """Neighbouring lines of prose make one citation; each row of a table is its own."""
        places: list[Passage] = []
        last: SourceLine | None = None
        for line in lines:
            adjoins = last and last.place[:2] == line.place[:2] and last.index + 1 == line.index
            if last and adjoins and not (last.is_row or line.is_row):
                places[-1] = places[-1]._replace(end=line.place.end)
            else:
                places.append(line.place)
            last = line
        self._places += [place for place in dict.fromkeys(places) if place not in self._places]
        return tuple(map(self._places.index, places))

    def field(self, name: str, text: str, lines: Iterable[SourceLine] = ()) -> None:
        if text or name == "subject":
            kind, value = typed_value(text)
            self._fields.append(
                FieldValue(name=name, kind=kind, text=text, value=value, citations=self.cite(lines))
            )

    def label(self, name: str, text: str) -> None:
        """A field that names or groups the finding. It is no part of the finding's id."""
        self._labels.append(FieldValue(name=name, text=text))

    def date(self, name: str, date: datetime.date | None, lines: Iterable[SourceLine] = ()) -> None:
        self.field(name, date.isoformat() if date else "", lines)

    def rest_on(self, fact: SuppliedFact, field: str) -> None:
        """Says who supplied the fact and why, and adds its citation to the field that it gave."""
        self.flags.append(SUPPLIED)
        self.explanation.append(fact_message(fact))
        if fact.citation:
            self._places.append(fact.citation)
            cited = {"citations": (len(self._places) - 1,)}
            self._fields = [f.model_copy(update=cited) if f.name == field else f for f in self._fields]

    def finding(self, state: str, statement: Sequence[str | None], *identity: object) -> Finding:
        self._case.sources.cancel.check()
        citations = [p if isinstance(p, Citation) else self._case.sources.cite(p) for p in self._places]
        if "not_found" in self.flags:
            citations.append(Citation(status=CitationStatus.NOT_FOUND, quote=self._fields[0].text))
        flags = [*self.flags, *(warning for citation in citations for warning in citation.warnings)]
        evidence = [(citation.extraction, citation.spans) for citation in citations]
        values = [(field.name, field.text) for field in self._fields]
        return Finding(
            id=self._case.finding_id(state, self._site, values, evidence, *identity),
            statement=" · ".join(filter(None, statement)),
            state=state,
            site=self._site,
            fields=(*self._fields, *self._labels),
            citations=tuple(citations),
            flags=tuple(dict.fromkeys(flags)),
            searched=self.searched,
            explanation=tuple(self.explanation),
            step=self._step,
        )


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    return list({finding.id: finding for finding in findings}.values())
