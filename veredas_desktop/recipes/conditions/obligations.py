"""Turns the reader's records into licences and obligations, one for each clause, checked against the page."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.conditions.clauses import Wording, cut_into_clauses, wording_of
from veredas_desktop.recipes.conditions.events import HEARSAY
from veredas_desktop.recipes.conditions.licence_reading import is_read_as_licence, read_licence
from veredas_desktop.recipes.conditions.licences import (
    DATE_KINDS,
    Licence,
    is_licence,
    stable_id,
)
from veredas_desktop.recipes.conditions.numbering import item_order, items_before, items_named, markers_in
from veredas_desktop.recipes.conditions.outline import Entry, Outline, is_condition_row
from veredas_desktop.recipes.conditions.timing import Timing, needs_a_reader, timings_of, unclear
from veredas_desktop.recipes.texts import DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import likeness, says, stems
from veredas_desktop.rules.terms import FromExpiry
from veredas_desktop.text.folding import folded_words

_RESTATED = 0.8
_WIDEST_GAP = 30
_UNVERIFIED = (unclear("condition.unverified"),)


@dataclass(frozen=True)
class Obligation:
    """With a `fault`, which is also a flag, nothing can be computed from it."""

    licence: Licence
    wording: Wording
    timings: tuple[Timing, ...] = _UNVERIFIED
    fault: str | None = None
    flags: tuple[str, ...] = ()
    step: int | None = None
    # The same in every run, and on each of its occurrences.
    id: str = ""
    # Where other documents state it again.
    restated: tuple[SourceLine, ...] = ()
    # When and where the agency records it as met.
    recorded_met: tuple[tuple[datetime.date | None, SourceLine], ...] = ()
    # Why it is no live condition, if it is not: it is an earlier licence's, or one of the notes.
    aside: Literal["earlier", "notes"] | None = None
    # The heading that it stands under.
    heading: tuple[SourceLine, ...] = ()

    @property
    def site(self) -> str | None:
        return self.licence.site

    @property
    def keys(self) -> Keys:
        return {"site": self.site or "", "item": None if self.aside else self.wording.item}

    @property
    def is_to_renew(self) -> bool:
        counts_back = any(isinstance(timing.clause.term, FromExpiry) for timing in self.timings)
        return counts_back and bool(says("renews_this_licence", self.wording.text))


def find_obligations(case: Casefile, records: Sequence[Item]) -> list[Licence | Obligation]:
    texts, by_doc, dates = DocumentTexts(case), defaultdict(list), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
        if record.fields["kind"] in DATE_KINDS:
            dates[record.site].append(record)
    licences: dict[str, Licence] = {}
    namesakes: dict[str, list[Licence]] = defaultdict(list)
    found: list[Obligation] = []
    for entry in case.coverage.selected:
        document, outline = case.documents[entry.doc], Outline(texts.of(entry.doc))
        issued = is_licence(document, outline.document) or (
            case.plan.model.traits.judges
            and is_read_as_licence(document, outline.document, by_doc[entry.doc])
        )
        given = [record for record in by_doc[entry.doc] if _is_obligation(outline, record)]
        listed = listed_in(outline, in_prose=issued or document.type == "opinion")
        if given or listed or issued:
            licence = read_licence(
                case, texts, outline, [*dates[entry.site], *dates[None] * bool(entry.site)], issued=issued
            )
            if issued:
                licence = _with_own_id(licence, namesakes[licence.id])
                licences.setdefault(licence.id, licence)
            own = _Reading(licence, outline, listed, case.plan.model.traits.judges).obligations(given)
            found += [*own, *_gaps(own, outline)]
    return [*licences.values(), *_with_ids(_without_restatements(found))]


def listed_in(outline: Outline, *, in_prose: bool) -> list[Entry]:
    """The clauses that are conditions by their place: in a table of them, or numbered under their heading."""
    return sorted([*outline.rows, *(outline.items if in_prose else ())])


def _with_own_id(licence: Licence, namesakes: list[Licence]) -> Licence:
    """A renewal may keep the number. It is another licence if its dates are others, and else a copy.

    A licence that is no copy is added to `namesakes`.
    """
    for other in namesakes:
        shared = other.dates.keys() & licence.dates.keys()
        if all(other.dates[label].date == licence.dates[label].date for label in shared):
            return replace(licence, id=other.id)
    # Facts follow the id, so it must not depend on which files there are, or on what another one says.
    issue = licence.dates.get("issue")
    is_own = issue and all(line.place.doc == licence.document.id for line in issue.lines)
    key = stable_id("l", licence.id, str(issue.date) if issue and is_own else None)
    if any(other.id == key for other in namesakes):
        key = stable_id("l", key, *(str(day.date) for day in licence.dates.values()))
    namesakes.append(replace(licence, id=key))
    return namesakes[-1]


def _is_obligation(outline: Outline, record: Item) -> bool:
    """A record with no line at all is kept here whatever its kind, so that it gets a row."""
    lines = outline.document.at(record.lines[:1])
    if not lines or is_condition_row(lines[0]):
        return True
    return record.fields["kind"] == "obligation" and not outline.document.titled("receipt_title")


class _Reading:
    """The obligations of one document."""

    def __init__(self, licence: Licence, outline: Outline, listed: Sequence[Entry], judges: bool) -> None:
        self._licence, self._outline, self._listed, self._judges = licence, outline, listed, judges

    def obligations(self, records: Sequence[Item]) -> list[Obligation]:
        licence, outline = self._licence, self._outline
        clauses = cut_into_clauses(outline, self._listed, records)
        ends = [*(entry.start for entry in clauses), len(outline.text)][1:]
        made = (
            self._of_clause(entry, given, end)
            for (entry, given), end in zip(clauses.items(), ends, strict=True)
        )
        found = list(filter(None, made))
        if not licence.issued and all(obligation.aside for obligation in found):
            # With no list of its own, a review of conditions may be all that the folder has of them.
            told = [
                entry
                for entry, given in clauses.items()
                if any(r.fields.get("licence") == "earlier" for r in given)
            ]
            found = [o if told or o.aside == "notes" else replace(o, aside=None) for o in found]
        if (
            licence.issued
            and all(o.aside for o in found)
            and (naming := outline.document.saying("conditions_word"))
        ):
            found.append(
                Obligation(licence, Wording((naming[0],), None, naming[0].text), fault="no_conditions")
            )
        for record in records:
            if not outline.document.at(record.lines):
                wording = Wording((), None, record.fields["subject"], (record.fields["value"],))
                found.append(Obligation(licence, wording, fault="not_found", step=record.step))
        return found

    def _of_clause(self, entry: Entry, records: Sequence[Item], following: int) -> Obligation | None:
        """None for a heading, a table's footnote, and a renewal clause that the validity row stands for."""
        licence, outline = self._licence, self._outline
        wording = wording_of(outline, entry)
        holder = next((e for e in self._listed if e.start <= entry.start < e.end), None)
        lead_in = outline.text[holder.body : entry.start].partition(":")[0] if holder else ""
        if not holder and self._is_no_clause(entry, wording):
            return None
        timings, flags = timings_of(wording, records, " ".join(lead_in.split()))
        if not records and needs_a_reader(wording):
            flags += ("row_skipped",)
        flags += ("line_added",) * any(record.line_added for record in records)
        step = records[0].step if records else None
        made = Obligation(licence, wording, tuple(timings), None, flags, step)
        made = replace(
            made, aside=self._aside(made, entry, records), recorded_met=self._met(entry, records, following)
        )
        if made.aside and (heading := outline.heading_over(entry.start)):
            made = replace(made, heading=outline.between(heading.start, heading.end))
        if holder:
            return made
        if licence.notice and made.is_to_renew and (not wording.item or self._in_notes(entry)):
            return None
        if self._listed and wording.item in {e.item for e in self._listed}:
            # The notes under a list are numbered too, and a receipt's "item 1" is not one of them.
            made = replace(
                made, wording=replace(wording, item=None if self._in_notes(entry) else wording.item)
            )
        if not made.aside and self._is_stray(made):
            return replace(made, aside="notes")
        fault = self._fault(wording, records)
        return replace(made, fault=fault, timings=_UNVERIFIED) if fault else made

    def _is_stray(self, made: Obligation) -> bool:
        """Whether it is a line with no order or deadline that a small model took from outside any list."""
        licence, wording = self._licence, made.wording
        is_timed = wording.deadlines or any(timing.is_countable for timing in made.timings)
        if self._judges or is_timed or says("orders", wording.text):
            return False
        if not licence.issued:
            return licence.document.type in ("opinion", *HEARSAY)
        # In a licence, a numbered item or the least sign of a duty keeps its own row.
        return (not wording.item or _is_an_article(wording)) and not _may_be_a_duty(wording.text)

    def _is_no_clause(self, entry: Entry, wording: Wording) -> bool:
        footnotes = {line.index for note in self._licence.footnotes for line in note.lines if note.starred}
        is_heading = any(
            h.start <= entry.start and entry.end <= h.end + 1
            for h in self._outline.headings
            if h.kind != "notes"
        )
        return is_heading or wording.lines[0].index in footnotes

    def _in_notes(self, entry: Entry) -> bool:
        heading = self._outline.heading_over(entry.start)
        follows_a_list = heading and self._listed and self._listed[0].start < heading.start
        in_a_list = any(e.start <= entry.start < e.end for e in self._listed)
        return bool(heading and heading.kind == "notes" and follows_a_list and not in_a_list)

    def _aside(
        self, made: Obligation, entry: Entry, records: Sequence[Item]
    ) -> Literal["earlier", "notes"] | None:
        told = {record.fields.get("licence") for record in records}
        heading = self._outline.heading_over(entry.start, "conditions", "review")
        if "earlier" in told or (
            "this" not in told and heading and heading.kind == "review" and not self._licence.issued
        ):
            return "earlier"
        # A note that sets a date is a duty all the same.
        return "notes" if self._in_notes(entry) and not any(t.is_countable for t in made.timings) else None

    def _met(
        self, entry: Entry, records: Sequence[Item], following: int
    ) -> tuple[tuple[datetime.date | None, SourceLine], ...]:
        """The words, between this clause and the next, that bear out the reader's saying that it was met."""
        is_the_agencys = self._licence.issued or self._licence.document.type in ("opinion", "notice")
        if not is_the_agencys or not any(record.fields.get("met") == "yes" for record in records):
            return ()
        lines = self._outline.between(entry.start, following)
        if says("recorded_unmet", text_of(lines)):
            return ()
        return tuple(
            (self._licence.document.date, line) for line in lines if says("recorded_met", line.text)
        )[:1]

    def _fault(self, wording: Wording, records: Sequence[Item]) -> str | None:
        licence, words = self._licence, stems(text_of(wording.lines))
        if all(stems(r.fields["subject"]) and not stems(r.fields["subject"]) & words for r in records):
            return "subject_not_in_lines"
        demands = (wording.item and (licence.issued or wording.deadlines)) or says("demands", wording.text)
        return (
            "not_imposed"
            if not demands or (licence.document.type in HEARSAY and not licence.issued)
            else None
        )


def _is_an_article(wording: Wording) -> bool:
    opening = next(markers_in(wording.lines[0].text), None)
    return bool(opening and "article" in opening.values and opening.label() == wording.item)


def _may_be_a_duty(text: str) -> bool:
    """Whether it has any word of an order, a deadline or an event."""
    return any(says(sign, text) for sign in ("orders", "demands", "time_words", "event_words", "trigger"))


def _is_a_formal_article(outline: Outline, item: str) -> bool:
    """Whether the act has an article of this number that imposes nothing, as most of them do."""
    return any(a.item == item and not _may_be_a_duty(outline.text[a.body : a.end]) for a in outline.articles)


def _gaps(obligations: Sequence[Obligation], outline: Outline) -> Iterator[Obligation]:
    """A row for each number that the list lacks, citing the item after it. A letter may quote only some."""
    numbered = {o.wording.item: o for o in obligations if o.wording.item and not o.aside}
    missing = set()
    for item, obligation in numbered.items():
        if obligation.licence.issued or is_condition_row(obligation.wording.lines[0]):
            for absent in items_before(item)[:_WIDEST_GAP]:
                if absent in missing or any(f"{other}.".startswith(f"{absent}.") for other in numbered):
                    break
                missing.add(absent)
                if not (_is_an_article(obligation.wording) and _is_a_formal_article(outline, absent)):
                    wording = Wording(obligation.wording.lines, absent, "")
                    yield Obligation(obligation.licence, wording, fault="numbering_gap")


def _without_restatements(found: Sequence[Obligation]) -> list[Obligation]:
    kept: dict[str | None, list[Obligation]] = defaultdict(list)
    for obligation in sorted(found, key=lambda o: (bool(o.aside), not o.licence.issued, bool(o.fault))):
        others = kept[obligation.site]
        if same := [at for at, other in enumerate(others) if _restates(obligation, other)]:
            at = max(same, key=lambda at: likeness(obligation.wording.text, others[at].wording.text))
            lines = () if obligation.fault == "numbering_gap" else obligation.wording.lines[:1]
            met = others[at].recorded_met + obligation.recorded_met
            others[at] = replace(others[at], restated=others[at].restated + lines, recorded_met=met)
        else:
            others.append(obligation)
    return sorted((o for site in kept.values() for o in site), key=_order)


def _restates(later: Obligation, first: Obligation) -> bool:
    one, other = later.wording, first.wording
    if later.licence.document == first.licence.document or not first.licence.issued or not one.lines:
        return False
    if first.fault or first.aside or later.aside == "notes":
        return False
    alike = likeness(one.text, other.text) >= _RESTATED and len(stems(one.text) & stems(other.text)) > 1
    written, granted = later.licence.document.date, first.licence.document.date
    is_later = bool(written and granted and written > granted)
    if later.aside:
        return alike and is_later and one.item in (other.item, None)
    if later.licence.issued:
        # Another copy of one licence. A renewal repeats the words under a new number, and counts again.
        same_terms = folded_words(" ".join(one.deadlines) or one.text) == folded_words(
            " ".join(other.deadlines) or other.text
        )
        return (
            later.licence.id == first.licence.id
            and one.item == other.item
            and (alike or one.text == other.text)
            and same_terms
        )
    if later.fault == "numbering_gap":
        return one.item == other.item
    if is_condition_row(one.lines[0]) and is_later:
        # A later table may set the same task anew.
        return alike and folded_words(" ".join(one.deadlines)) == folded_words(" ".join(other.deadlines))
    return alike or other.item in items_named(text_of(one.lines))


def _order(obligation: Obligation) -> tuple[str, list[int]]:
    return obligation.licence.document.path, item_order(obligation.wording.item or "1000")


def _with_ids(obligations: Sequence[Obligation]) -> Iterator[Obligation]:
    """By licence and number or, where there is no number, by the opening words."""
    seen: Counter[tuple[str, str]] = Counter()
    for obligation in obligations:
        name = obligation.wording.item or " ".join(folded_words(obligation.wording.text)[:12])
        key = obligation.licence.id, f"{obligation.aside or ''}{name}"
        seen[key] += 1
        yield replace(obligation, id=stable_id("o", *key, seen[key]))
