"""The generic Reduce: a finding for each record. Code copies the text, and checks every value against it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from veredas_desktop.domain.findings import SAYS_NO, SAYS_YES, Citation, CitationStatus, FieldValue, Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import FixedPlan, Passage
from veredas_desktop.evidence.values import has_foreign_number, typed_value, value_flag
from veredas_desktop.pipeline.best_passages import places_in_rank
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.prompts import table_of
from veredas_desktop.pipeline.records import NO_LINE
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.questions.phrase import vocabulary, whole_words
from veredas_desktop.text.folding import fold, folded_words

_VERDICTS = {"yes": SAYS_YES, "sim": SAYS_YES, "no": SAYS_NO, "nao": SAYS_NO}
_LONGEST_REASON = 400


class Reducer:
    def __init__(self, run_id: str, sources: Sources, plan: FixedPlan) -> None:
        self._plan, self._places = plan, places_in_rank(plan.ranked)
        self._run_id = run_id
        self._sources = sources
        self._seen: Counter[str] = Counter()

    def add(self, items: Sequence[Item]) -> Iterator[Finding]:
        """Takes one reply's items, and yields the new findings: a chunk that is read again repeats some."""
        in_reply: Counter[str] = Counter()
        for item in {repr((item.fields, item.lines, item.unseen)): item for item in items}.values():
            citations = self._citations(item)
            places = [(c.extraction, c.spans) if c.located else item.fields["subject"] for c in citations]
            # A finding's id hashes this text, so it must stay the same in every version.
            key = repr((places, fold(item.fields["value"])))
            # One line may give one value twice, for two subjects.
            in_reply[key] += 1
            if in_reply[key] > self._seen[key]:
                self._seen[key] += 1
                digest = hashlib.sha256(f"{self._run_id} {key} {in_reply[key]}".encode()).hexdigest()
                if self._plan.request.kind in (None, "count", "list"):
                    yield self._finding(f"f{digest[:16]}", item, citations)
                else:
                    yield self._answering(f"f{digest[:16]}", item, citations)

    def _answering(self, finding_id: str, item: Item, citations: list[Citation]) -> Finding:
        """A finding that bears on a lookup or a verdict. Its verdict and reason are the reader's own."""
        copied = {name: text for name, text in item.fields.items() if name not in ("says", "why")}
        finding = self._finding(finding_id, replace(item, fields=copied), citations)
        kind, flags = self._plan.request.kind, finding.flags
        said = next(iter(folded_words(item.fields.get("says") or item.fields["value"])), "")
        state = finding.state
        if kind != "lookup" and (item.fields.get("says") or len(folded_words(item.fields["value"])) == 1):
            state = _VERDICTS.get(said, state)
        if kind == "documents" and state != SAYS_NO:
            state = SAYS_YES
        # A model that cannot judge says no wherever it finds no yes.
        denial = whole_words(vocabulary()["patterns"]["denials"])
        is_denied = any(denial.search(fold(citation.quote)) for citation in citations if citation.located)
        if state == SAYS_NO and not self._plan.model.traits.judges and not is_denied:
            flags += ("no_not_stated",)
        places = [
            place
            for line in item.lines[:1]
            for place, passage in self._places.get(line[:2], ())
            if passage.start <= line.start <= passage.end
        ]
        why = item.fields.get("why", "")[:_LONGEST_REASON]
        return finding.model_copy(
            update={
                "state": state,
                "flags": flags,
                "rank": min(places, default=None),
                "explanation": (message("result.reader_says", text=why),) if why else (),
            }
        )

    def _citations(self, item: Item) -> list[Citation]:
        passages: list[Passage] = []
        for line in sorted(set(item.lines)):
            if passages and self._runs_on(passages[-1], line):
                passages[-1] = passages[-1]._replace(end=line.end)
            else:
                passages.append(line)
        words = set(folded_words(" ".join(item.fields.values())))
        # The citation that shares most words with the record is the one to open first.
        citations = sorted(
            map(self._sources.cite, passages), key=lambda c: -len(words.intersection(folded_words(c.quote)))
        )
        if item.unseen:
            numbers = ", ".join(f"L{number}" for number in item.unseen)
            quote = item.fields["subject"] or numbers if item.unseen == (NO_LINE,) else numbers
            citations.append(Citation(status=CitationStatus.NOT_FOUND, quote=quote))
        return citations

    def _runs_on(self, passage: Passage, line: Passage) -> bool:
        """Neighbouring lines of prose make one citation; each row of a table is its own."""
        page = self._sources.page(line.doc, line.page)
        adjoins = passage[:2] == line[:2] and not page.text[passage.end : line.start].strip()
        return adjoins and not table_of(page, passage.start) and not table_of(page, line.start)

    def _finding(self, finding_id: str, item: Item, citations: list[Citation]) -> Finding:
        located = [citation for citation in citations if citation.located]
        in_order = sorted(located, key=lambda c: (c.path, c.page, c.spans[0].start))
        cited = "\n".join(citation.quote for citation in in_order)
        every = tuple(range(len(located)))
        subject = item.fields["subject"]
        headers = " ".join(self._sources.headers[citation.doc or ""] for citation in located)
        subject_flags = ("number_not_in_lines",) if has_foreign_number(subject, f"{cited} {headers}") else ()
        fields = [FieldValue(name="subject", text=subject, citations=every, flags=subject_flags)]
        for name, text in item.fields.items():
            if text and name != "subject":
                kind, typed = typed_value(text)
                holding = tuple(at for at in every if value_flag(text, citations[at].quote) is None)
                flag = value_flag(text, cited)
                fields.append(
                    FieldValue(
                        name=name,
                        kind=kind,
                        text=text,
                        value=typed,
                        citations=holding or every,
                        flags=(flag,) if flag else (),
                    )
                )
        flags = ["not_found"] if item.unseen else []
        flags += [flag for field in fields for flag in field.flags] if located else []
        flags += [warning for citation in located for warning in citation.warnings]
        flags += ["line_added"] * item.line_added
        values = " · ".join(field.text for field in fields[1:])
        return Finding(
            id=finding_id,
            statement=": ".join(filter(None, (subject, values))) or " ".join(cited.split())[:200],
            state="flagged" if flags else "found",
            site=item.site,
            fields=tuple(fields),
            citations=tuple(citations),
            flags=tuple(dict.fromkeys(flags)),
            step=item.step,
        )
