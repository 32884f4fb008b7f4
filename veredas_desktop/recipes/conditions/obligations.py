"""Turns the reader's records into obligations, one for each clause, checked against the page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.conditions.clauses import (
    Wording,
    evident_conditions,
    is_condition_row,
    items_named,
    wording_at,
)
from veredas_desktop.recipes.conditions.events import HEARSAY
from veredas_desktop.recipes.conditions.licences import Licence, is_licence, read_licence
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import likeness, says, stems
from veredas_desktop.text.folding import folded_words

_RESTATED = 0.8
_WIDEST_GAP = 30


@dataclass(frozen=True)
class Obligation:
    """With a `fault`, which is also a flag, nothing can be computed from it."""

    licence: Licence
    wording: Wording
    # The deadline as the reader copied it.
    value: str = ""
    fault: str | None = None
    flags: tuple[str, ...] = ()
    step: int | None = None
    restated: tuple[SourceLine, ...] = ()

    @property
    def site(self) -> str | None:
        return self.licence.document.site

    @property
    def keys(self) -> Keys:
        return {"site": self.site or "", "item": self.wording.item}


def find_obligations(case: Casefile, records: Sequence[Item]) -> list[Obligation]:
    papers, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
    found: list[Obligation] = []
    for entry in case.coverage.selected:
        paper = papers.of(entry.doc)
        issued = is_licence(case.documents[entry.doc], paper)
        given = [record for record in by_doc[entry.doc] if _is_obligation(paper, record)]
        evident = list(evident_conditions(paper, in_prose=issued))
        if given or evident or issued:
            own = _of_document(read_licence(case, papers, entry.doc, records), paper, given, evident)
            found += [*own, *_gaps(own)]
    return _without_restatements(found)


def _is_obligation(paper: DocumentText, record: Item) -> bool:
    """A record with no line at all is kept here whatever its kind, so that it gets a row."""
    lines = paper.at(record.lines[:1])
    if not lines or is_condition_row(lines[0]):
        return True
    return (
        record.fields["kind"] == "obligation" and not lines[0].is_head and not paper.titled("receipt_title")
    )


def _of_document(
    licence: Licence, paper: DocumentText, records: Sequence[Item], evident: Sequence[SourceLine]
) -> list[Obligation]:
    by_line: dict[SourceLine, Obligation] = {}
    unplaced = []
    footnotes = {line for note in licence.footnotes for line in note.lines if note.starred}
    for record in records:
        if not (cited := paper.at(record.lines)):
            wording = Wording((), None, record.fields["subject"], record.fields["value"])
            unplaced.append(Obligation(licence, wording, fault="not_found", step=record.step))
        elif cited[0] not in footnotes:
            wording = wording_at(paper, cited)
            if any(map(is_condition_row, evident)) and not cited[0].is_row:
                # The notes under a table are numbered too, and a receipt's "item 1" is not one of them.
                wording = replace(wording, item=None)
            made = _checked(licence, wording, record)
            kept = by_line.setdefault(made.wording.lines[0], made)
            by_line[made.wording.lines[0]] = min(kept, made, key=lambda o: (bool(o.fault), len(o.flags)))
    for line in evident:
        by_line.setdefault(line, Obligation(licence, wording_at(paper, [line]), flags=("row_skipped",)))
    if not by_line and (naming := paper.saying("conditions_word")):
        wording = Wording((naming[0],), None, naming[0].text, "")
        unplaced += [Obligation(licence, wording, fault="no_conditions")] * licence.issued
    return [by_line[line] for line in sorted(by_line, key=lambda line: line.index)] + unplaced


def _checked(licence: Licence, wording: Wording, record: Item) -> Obligation:
    subject, value, text = record.fields["subject"], record.fields["value"], text_of(wording.lines)
    flag = value_flag(value, text) if value else None
    if stems(subject) and not stems(subject) & stems(text):
        flag = "subject_not_in_lines"
    flags = ("line_added",) * record.line_added
    if wording.deadline is not None and wording.item:
        # Code has the number and the whole deadline, so the reader's slip decides nothing.
        return Obligation(
            licence, wording, value, None, flags + ("reading_corrected",) * bool(flag), record.step
        )
    demands = (wording.item and licence.issued) or says("demands", wording.text)
    if not flag and (not demands or (licence.document.type in HEARSAY and not licence.issued)):
        flag = "not_imposed"
    return Obligation(licence, wording, value, flag, flags, record.step)


def _gaps(obligations: Sequence[Obligation]) -> Iterator[Obligation]:
    """A row for each number that the list lacks, citing the item after it. A letter may quote only some."""
    numbered = {o.wording.item: o for o in obligations if o.wording.item}
    missing = set()
    for item, obligation in numbered.items():
        if obligation.licence.issued or is_condition_row(obligation.wording.lines[0]):
            section, dot, last = item.rpartition(".")
            for number in range(int(last) - 1, max(int(last) - _WIDEST_GAP, 0), -1):
                absent = f"{section}{dot}{number}"
                if absent in missing or any(f"{other}.".startswith(f"{absent}.") for other in numbered):
                    break
                missing.add(absent)
                wording = Wording(obligation.wording.lines, absent, "", "")
                yield Obligation(obligation.licence, wording, fault="numbering_gap")


def _without_restatements(found: Sequence[Obligation]) -> list[Obligation]:
    kept: dict[str | None, list[Obligation]] = defaultdict(list)
    for obligation in sorted(found, key=lambda o: (not o.licence.issued, bool(o.fault))):
        others = kept[obligation.site]
        if same := [at for at, other in enumerate(others) if _restates(obligation, other)]:
            at = max(same, key=lambda at: likeness(obligation.wording.text, others[at].wording.text))
            lines = () if obligation.fault == "numbering_gap" else obligation.wording.lines[:1]
            others[at] = replace(others[at], restated=others[at].restated + lines)
        else:
            others.append(obligation)
    return sorted((o for site in kept.values() for o in site), key=_order)


def _restates(later: Obligation, first: Obligation) -> bool:
    one, other = later.wording, first.wording
    if later.licence is first.licence or not first.licence.issued or not one.lines or first.fault:
        return False
    alike = likeness(one.text, other.text) >= _RESTATED and len(stems(one.text) & stems(other.text)) > 1
    if later.licence.issued:
        # Another copy of one licence. A renewal repeats the words under a new number, and counts again.
        same_terms = folded_words(one.deadline or one.text) == folded_words(other.deadline or other.text)
        same_number = later.licence.number and later.licence.number == first.licence.number
        return bool(same_number) and one.item == other.item and alike and same_terms
    if later.fault == "numbering_gap":
        return one.item == other.item
    written, granted = later.licence.document.date, first.licence.document.date
    if is_condition_row(one.lines[0]) and written and granted and written > granted:
        # A later table may set the same task anew.
        return alike and folded_words(one.deadline or "") == folded_words(other.deadline or "")
    return alike or other.item in items_named(text_of(one.lines))


def _order(obligation: Obligation) -> tuple[str, list[int]]:
    item = obligation.wording.item or "1000"
    return obligation.licence.document.path, [int(part) for part in item.split(".")]
