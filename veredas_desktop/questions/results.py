"""The direct answer to a question, derived from the findings that stand, so that it follows the review."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.findings import SAYS_NO, SAYS_YES, UNJUDGED, Finding
from veredas_desktop.domain.listing import gravity, judged_states
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.runs import DocumentVerdict, Result, Run, RunStatus, Verdict
from veredas_desktop.evidence.values import has_foreign_number
from veredas_desktop.i18n.language import Language
from veredas_desktop.questions.phrase import Phrase, translations, vocabulary
from veredas_desktop.questions.relevance import date_of, is_about, is_labelled, marked, mentions, value_of
from veredas_desktop.questions.scope import thing_asked
from veredas_desktop.text.folding import folded_words, one_line
from veredas_desktop.text.numbers import NUMBER_WORDS
from veredas_desktop.text.stems import stems

_NAMED = 5
_LABEL = re.compile(r"\b(\w+):")
_LONGEST_TEXT = 160
_day = Language().day


def result_of(run: Run, standing: Sequence[Finding]) -> Result:
    """For a fixed run whose request has a kind."""
    assert run.request.kind is not None
    answering = _Rows(run, standing) if recipe_named(run.request.recipe).judges else _Passages(run, standing)
    match run.request.kind:
        case "lookup":
            return answering.lookup()
        case "yes_no":
            return answering.yes_or_no()
        case "documents":
            return answering.documents()
    return answering.tally()


def by_state(states: Counter[str]) -> Message:
    """Such as "3 overdue · 2 met", the gravest first."""
    parts = [message(f"count_of.{state}", count=states[state]) for state in judged_states() if states[state]]
    if others := sum(states[state] for state in UNJUDGED):
        parts.append(message("answer.with_no_state", count=others))
    return _joined(parts, "answer.and")


def leading_rows(run: Run, standing: Sequence[Finding]) -> Message | None:
    """What an answer must say before all else, such as that a licence has expired."""
    states = recipe_named(run.request.recipe).asking.leading_states
    rows = [f for f in standing if f.state in states and "document" not in f.misses] if states else []
    if not rows or set(run.request.states or ()) & set(states):
        return None
    named = _some(_Rows(run, ()).describe(row) for row in rows[: _NAMED + 1])
    return message("result.leading", rows=named)


class _Answering:
    """What the two kinds of recipe share. `matching` is sure to belong, and `unsure` may."""

    def __init__(self, run: Run, standing: Sequence[Finding]) -> None:
        self.run, self.request = run, run.request
        self.recipe = recipe_named(run.request.recipe)
        self.subject = self.recipe.asking.subject(run.request.subject)
        self.standing = [
            marked(f, run.request, {}) if f.original and self.recipe.judges else f
            for f in standing
            if f.state != ERASED_STATE
        ]
        inside = [finding for finding in self.standing if not finding.misses]
        self.matching = sorted((f for f in inside if not f.unsure), key=self.order)
        self.unsure = [finding for finding in inside if finding.unsure]

    def order(self, finding: Finding) -> tuple[object, ...]:
        return not _is_confirmed(finding), finding.rank or 0

    def describe(self, finding: Finding) -> Message:
        return _cited(finding.statement, finding)

    @cached_property
    def gap(self) -> Message | None:
        """Why finding nothing would not show that there is nothing. None if the whole scope was read."""
        run, request, counts = self.run, self.request, self.run.coverage.counts
        if run.status is not RunStatus.COMPLETE:
            return message("gap.running" if run.status is RunStatus.RUNNING else "gap.incomplete")
        if run.ranked and not run.ranked.is_whole:
            return message("gap.ranked", count=len(run.ranked.passages), total=run.ranked.total)
        if unreadable := run.unreadable_that_matter:
            return message("gap.unreadable", count=len(unreadable))
        # A recipe's own filter is part of its method. Any other is a guess at the documents' words.
        is_filtered = request.regex or request.terms not in ((), self.recipe.terms)
        if unread := counts[Outcome.PARTLY_READ] + counts[Outcome.FILTERED_OUT] * bool(is_filtered):
            return message("gap.unread", count=unread)
        if run.erasures:
            return message("gap.erased")
        if others := sum(entry.is_unasked for entry in run.coverage.documents) * bool(request.types):
            return message("gap.types", count=others)
        return message("gap.unsure", count=len(self.unsure)) if self.unsure else None

    def result(self, value: int | str | None, behind: Iterable[Finding], *parts: Message | None) -> Result:
        assert self.request.kind is not None
        return Result(self.request.kind, value, tuple(filter(None, parts)), tuple(f.id for f in behind))

    def cannot_tell(self, why: Message, behind: Sequence[Finding] = ()) -> Result:
        value = "cannot_tell" if self.request.kind == "yes_no" else None
        return self.result(value, behind, message("result.cannot_tell", why=why), self.listed(behind))

    def listed(self, findings: Sequence[Finding]) -> Message | None:
        return (
            message("result.rows", rows=_some(map(self.describe, findings[:_NAMED]), len(findings)))
            if findings
            else None
        )

    def tally(self) -> Result:
        """A count or a list. A figure from an incomplete reading is only a floor."""
        rows, unit = self.matching, self.request.counted or "rows"
        groups = self._groups(rows)
        count = len({self.identity(row, unit) for row in rows})
        noun = (
            self.subject.name
            if unit == "rows" and self.recipe.judges
            else "lines"
            if unit == "rows"
            else unit
        )
        counted = message(f"counted.{noun or 'rows'}", count=count)
        if rows:
            headline = self.headline(counted, count)
        else:
            is_sure = not self.gap and (self.recipe.judges or self.run.model.traits.judges)
            headline = message("result.none" if is_sure else "result.none_found", when=self.when())
        sizes = (message("result.group", name=name, count=size) for name, size in groups[:_NAMED])
        result = self.result(
            count if self.request.kind == "count" else None,
            rows,
            headline,
            self.gap and message("result.may_be_more", why=self.gap),
            message("result.groups", groups=_some(sizes, len(groups))) if len(groups) > 1 else None,
            self.listed(rows),
            *self.remarks(),
        )
        return result._replace(groups=groups)

    def documents(self) -> Result:
        by_document: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.matching:
            for doc in finding.documents:
                by_document[doc].append(finding)
        can_judge, verdicts = self.run.model.traits.judges, []
        in_doubt = {doc for finding in self.unsure for doc in finding.documents}
        for entry in self.run.coverage.documents:
            if entry.outcome not in (Outcome.OUT_OF_SCOPE, Outcome.DUPLICATE):
                is_read = entry.outcome is Outcome.READ and can_judge and entry.doc not in in_doubt
                verdict, behind = _verdict(by_document.get(entry.doc, ()), "no" if is_read else "cannot_tell")
                verdicts.append(DocumentVerdict(entry.doc, entry.path, verdict, tuple(f.id for f in behind)))
        places = {finding.id: at for at, finding in enumerate(self.matching)}
        verdicts.sort(
            key=lambda each: (
                each.verdict != "yes",
                min(map(places.__getitem__, each.findings), default=len(places)),
            )
        )
        counts, yes = Counter(each.verdict for each in verdicts), [v for v in verdicts if v.verdict == "yes"]
        behind = [self.matching[places[key]] for each in yes for key in each.findings]
        are_guesses = not can_judge and not all(map(_is_confirmed, behind))
        names = (
            _some((message("result.name", name=_name(each.path)) for each in yes[:_NAMED]), len(yes))
            if yes
            else None
        )
        code = "result.candidates" if are_guesses else "result.documents"
        return self.result(
            None,
            behind,
            message(code, count=len(yes), total=len(verdicts), names=names)
            if names
            else message(
                "result.none_found" if counts["cannot_tell"] or self.gap else "result.none", when=""
            ),
            message("result.verdicts", no=counts["no"], unknown=counts["cannot_tell"]),
            message("result.cannot_judge") if are_guesses else None,
        )._replace(documents=tuple(verdicts))

    def identity(self, row: Finding, unit: str) -> object:
        if unit == "sites":
            return row.site
        if unit == "documents":
            return row.citations[0].doc if row.citations else None
        names = (self.subject.label,) if unit == "items" else self.subject.counted_by
        values = tuple(value_of(row, name) for name in names) if names else ()
        return (row.site, values) if any(values) else row.id

    def headline(self, counted: Message, count: int) -> Message:
        return message("result.counted", counted=counted, when=self.when())

    def remarks(self) -> Iterator[Message]:
        if self.unsure and (self.gap is None or self.gap.code != "gap.unsure"):
            yield message("result.unsure", count=len(self.unsure))

    def when(self) -> Message | str:
        since, until = self.request.since, self.request.until
        if not (since or until):
            return ""
        code = "between" if since and until else "since" if since else "until"
        return message(
            f"result.{code}", since=_day(since) if since else "", until=_day(until) if until else ""
        )

    def _groups(self, rows: Sequence[Finding]) -> tuple[tuple[str, int], ...]:
        """By site or, within one site, by document."""
        unit = self.request.counted or "rows"
        by_site = len({row.site for row in rows}) > 1
        members: dict[str, set[object]] = defaultdict(set)
        for row in rows:
            name = row.site if by_site else _name(row.citations[0].path) if row.citations else None
            members[name or "—"].add(self.identity(row, "rows" if unit == "sites" else unit))
        return tuple(
            sorted(((name, len(keys)) for name, keys in members.items()), key=lambda g: (-g[1], g[0]))
        )


class _Passages(_Answering):
    """Answers from what the reader took out of the text."""

    def order(self, finding: Finding) -> tuple[object, ...]:
        named = self._names_the_thing(finding, as_a_label=True), self._names_the_thing(finding)
        return not _is_confirmed(finding), -sum(named), finding.rank or 0

    def _names_the_thing(self, finding: Finding, *, as_a_label: bool = False) -> bool:
        """Whether its lines have the word asked for, as "validade" is in "qual a validade?"."""
        thing = thing_asked(self.request.question)
        text = " ".join(citation.quote for citation in finding.citations)
        there = set(stems(" ".join(_LABEL.findall(text)) if as_a_label else text))
        names = map(stems, translations(thing)) if thing else ()
        return any(name and there.issuperset(name) for name in names)

    def _candidates(self) -> list[Finding]:
        """The findings whose value may be a lookup's answer."""
        borne_out = list(filter(_is_borne_out, self.matching))
        if not Phrase(self.request.question).has(vocabulary()["patterns"]["asks_a_figure"]):
            return borne_out
        # Asked for a figure, a small model may copy any words that stand near the question's.
        return [f for f in borne_out if self._is_trusted(f) or _has_a_figure(_value(f))]

    def lookup(self) -> Result:
        each_of = self.run.ranked.each_of if self.run.ranked else ()
        if len(each_of) > 1 and (result := self._one_for_each(each_of)):
            return result
        answers: dict[str, list[Finding]] = defaultdict(list)
        for finding in self._candidates():
            answers[" ".join(folded_words(_value(finding)))].append(finding)
        if not answers:
            return self._unanswered()
        behind = [finding for alike in answers.values() for finding in alike]
        best, *others = (alike[0] for alike in answers.values())
        # A small model's further values are mostly strays, unless each stands under the label asked for.
        can_judge = self.run.model.traits.judges
        rivals = [
            f
            for f in others
            if not _is_confirmed(best) and (can_judge or self._names_the_thing(f, as_a_label=True))
        ]
        others = [finding for finding in others if finding not in rivals]
        if rivals:
            headline = message("result.several", count=len(rivals) + 1, values=_values([best, *rivals]))
        else:
            headline = _cited(_value(best), best, "result.value")
        code = "result.others" if can_judge else "result.strays"
        rest = message(code, values=_values(others), count=len(others)) if others else None
        return self._resting_on(best, _value(best), behind, headline, rest)

    def _one_for_each(self, documents: Sequence[str]) -> Result | None:
        """Each document's best value, and the names of those that gave none. None if all gave none."""
        candidates, best = self._candidates(), dict[str, Finding]()
        for finding in candidates:
            for doc in finding.documents.intersection(documents):
                best.setdefault(doc, finding)
        if not (values := list(best.values())):
            return None
        silent = [
            message("result.name", name=_name(entry.path))
            for entry in self.run.coverage.documents
            if entry.doc in documents and entry.doc not in best
        ]
        others = [finding for finding in candidates if finding not in values]
        return self._resting_on(
            next((finding for finding in values if not self._is_trusted(finding)), values[0]),
            _value(values[0]),
            [*values, *others],
            message("result.for_each", count=len(values), total=len(documents), values=_values(values)),
            message("result.none_from", names=_some(silent)) if silent else None,
            message("result.strays", count=len(others)) if others else None,
        )

    def yes_or_no(self) -> Result:
        verdict, behind = _verdict(self.matching, "cannot_tell")
        if verdict == "yes" and self.request.every and self.gap and not _is_confirmed(behind[0]):
            return self.cannot_tell(message("result.only_some", why=self.gap), behind)
        if verdict != "cannot_tell":
            reason = _cited(_value(behind[0]), behind[0])
            headline = message(f"result.{verdict}", why=reason)
            return self._resting_on(behind[0], verdict, behind, headline)
        if behind:
            return self.cannot_tell(message("result.disagree"), behind)
        if self.standing or self.gap or not self.run.model.traits.judges:
            return self._unanswered()
        read = self.run.coverage.counts[Outcome.READ]
        return self.result("no", (), message("result.no", why=message("result.nothing_says_so", count=read)))

    def remarks(self) -> Iterator[Message]:
        yield from super().remarks()
        figures = (field.kind == "number" for row in self.matching for field in row.fields[1:2])
        if self.request.kind == "count" and any(figures):
            yield message("result.not_a_sum")

    def _unanswered(self) -> Result:
        if near := [*self.matching, *self.unsure] or self.standing:
            return self.cannot_tell(message("result.not_settled", count=len(near)), near)
        return self.cannot_tell(
            message("result.not_found", why=self.gap) if self.gap else message("result.nowhere")
        )

    def _resting_on(
        self, best: Finding, value: str, behind: Sequence[Finding], headline: Message, *rest: Message | None
    ) -> Result:
        """The result that `best` gives. A small model's guess says so in its headline, which all read."""
        if not self._is_trusted(best):
            headline = message("result.to_check", answer=headline)
            rest = (*rest, message("result.check_the_page"))
        return self.result(value, behind, headline, *best.explanation[:1], *rest)

    def _is_trusted(self, finding: Finding) -> bool:
        return self.run.model.traits.judges or _is_confirmed(finding)


class _Rows(_Answering):
    """Answers from the rows that a recipe's code judged."""

    def order(self, finding: Finding) -> tuple[object, ...]:
        return gravity(finding.state), value_of(finding, self.subject.dated_by.get("*", "")) or "~"

    def describe(self, finding: Finding) -> Message:
        day = date_of(finding, self.subject, self.request.states) or date_of(
            finding, self.recipe.asking.subject(None)
        )
        state = message(f"state_name.{finding.state}") if finding.state not in UNJUDGED else "—"
        # The statement may end in that same date, written for sorting.
        statement = finding.statement.removesuffix(f" · {day}")
        text = " · ".join(filter(None, (finding.site, _shortened(statement))))
        return message(
            "result.dated_row" if day else "result.row", text=text, state=state, date=_day(day) if day else ""
        )

    def headline(self, counted: Message, count: int) -> Message:
        """A count of obligations gives their occurrences too."""
        states = by_state(Counter(row.state for row in self.matching))
        as_of = _day(self.request.as_of) if self.request.as_of else ""
        if self.request.counted not in (None, "rows"):
            code = "result.holding"
        else:
            code = "result.states" if count == len(self.matching) else "result.occurrences"
        rows = message(code, counted=counted, states=states, count=len(self.matching), when=self.when())
        return message("result.as_of", rows=rows, date=as_of)

    def lookup(self) -> Result:
        if not self.matching:
            return self.cannot_tell(
                self._nothing_about() or self.gap or message("result.nowhere"), self.unsure
            )
        first = self.matching[0]
        day = date_of(first, self.subject)
        return self.result(
            _day(day) if day else _shortened(first.statement),
            self.matching,
            self.listed(self.matching),
            *self.remarks(),
        )

    def yes_or_no(self) -> Result:
        states, rows = self.subject.widened(self.request.states or ()), self.matching
        if self.request.every and states:
            rows = [row for row in rows if row.state in states or self._tone(row) != "aside"]
            unsettled = [row for row in rows if row.state in (*self.recipe.asking.open_states, *UNJUDGED)]
            open_ids = {row.id for row in unsettled}
            if against := [row for row in rows if row.state not in states and row.id not in open_ids]:
                return self._proved("no", against)
            why = (
                message("gap.unsure", count=len(unsettled))
                if unsettled
                else self.gap or self._nothing_about()
            )
            return self.cannot_tell(why, unsettled) if why else self._proved("yes", rows)
        if rows:
            return self._proved("yes", rows)
        if why := self._nothing_about() or self.gap:
            return self.cannot_tell(why, self.unsure)
        if self.request.not_applied:
            return self.cannot_tell(message("result.rests_on_unapplied"))
        checked = sum(set(row.misses) == {"state"} for row in self.standing) or len(self.standing)
        return self.result(
            "no", (), message("result.no", why=message("result.no_row", count=checked)), *self.remarks()
        )

    def tally(self) -> Result:
        why = None if self.matching else self._nothing_about()
        return self.cannot_tell(why) if why else super().tally()

    def remarks(self) -> Iterator[Message]:
        yield from super().remarks()
        if self.matching and (unseen := self._nothing_about()):
            yield unseen
        # Rows are matched to a subject by their words, and a row may use others.
        if near := sum(row.misses == ("parameter",) for row in self.standing):
            yield message("result.other_words", count=near, words=", ".join(self.request.parameters or ()))

    def _proved(self, verdict: Verdict, rows: Sequence[Finding]) -> Result:
        """Words that were not applied could rule these rows out, unless a row has them."""
        if not any(all(mentions(row, words) for words in self.request.not_applied) for row in rows):
            return self.cannot_tell(message("result.rests_on_unapplied"), rows)
        why = message("result.states", states=by_state(Counter(row.state for row in rows)), when=self.when())
        return self.result(
            verdict, rows, message(f"result.{verdict}", why=why), self.listed(rows), *self.remarks()
        )

    def _nothing_about(self) -> Message | None:
        """With no row on the thing asked about, in any state, "none" would be about something never seen."""
        if self.run.status is not RunStatus.COMPLETE:
            return None
        request, subject = self.request, self.subject
        seen = [row for row in self.standing if {"state", "period"}.issuperset(row.misses)]
        unseen = [
            item for item in request.items or () if not any(is_labelled(row, item, subject) for row in seen)
        ]
        unseen += [
            words
            for words in request.parameters or ()
            if not any(is_about(row, words, self.recipe) for row in seen)
        ]
        if unseen or not seen:
            return (
                message("result.no_row_about", words=", ".join(unseen))
                if unseen
                else message("result.no_rows")
            )
        if self.recipe.asking.names_parameters and all("period" in row.misses for row in seen):
            return message("result.no_sample")
        return None

    def _tone(self, row: Finding) -> str:
        return self.recipe.states[row.state].tone if row.state in self.recipe.states else "neutral"


def _verdict(findings: Iterable[Finding], otherwise: Verdict) -> tuple[Verdict, list[Finding]]:
    """What the passages say. Those that a person confirmed outweigh the rest, and a tie settles nothing."""
    findings = list(findings)
    said = [f for f in findings if f.state in (SAYS_YES, SAYS_NO) and _is_borne_out(f)]
    said = list(filter(_is_confirmed, said)) or said
    states = {finding.state for finding in said}
    if len(states) == 1:
        return "yes" if SAYS_YES in states else "no", said
    return "cannot_tell" if findings else otherwise, said


def _is_borne_out(finding: Finding) -> bool:
    """A person vouches for it, or it is on its page with its own numbers."""
    if _is_confirmed(finding):
        return True
    quotes = " ".join(citation.quote for citation in finding.citations if citation.located)
    is_misread = "value_not_in_lines" in finding.flags and has_foreign_number(_value(finding), quotes)
    return bool(quotes) and not is_misread and not {"no_not_stated", "struck_text"} & set(finding.flags)


def _has_a_figure(value: str) -> bool:
    """A number, in digits or in words, or a period such as "mensal"."""
    # "Um" and "uma" are more often articles.
    is_spelt = any(NUMBER_WORDS.get(word, 1) != 1 for word in folded_words(value))
    return is_spelt or bool(Phrase(value).has(vocabulary()["patterns"]["figure"]))


def heeds_confirmations(run: Run) -> bool:
    """Whether confirming a finding, and changing nothing in it, may change the answer."""
    kind = run.request.kind
    return kind is not None and (kind == "documents" or not recipe_named(run.request.recipe).judges)


def _is_confirmed(finding: Finding) -> bool:
    return finding.decision is not None


def _value(finding: Finding) -> str:
    """A corrected statement replaces the value, unless the value was corrected too."""
    value = next((field.text for field in finding.fields if field.name == "value"), "")
    was = finding.original
    if was and was.statement != finding.statement and was.fields == finding.fields:
        value = ""
    return _shortened(value or finding.statement)


def _values(findings: Sequence[Finding]) -> Message:
    return _some((_cited(_value(finding), finding) for finding in findings[:_NAMED]), len(findings))


def _cited(text: str, finding: Finding, code: str = "result.cited") -> Message:
    citation = next((citation for citation in finding.citations if citation.located), None)
    if citation is None:
        return message("result.name", name=_shortened(text))
    place = citation.cell or message("citation.page", page=citation.page or 0)
    return message(code, text=_shortened(text).rstrip("."), name=_name(citation.path), place=place)


def _name(path: str | None) -> str:
    return (path or "").rpartition("/")[2]


def _shortened(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rpartition(" ")[0] + "…"


def _some(parts: Iterable[Message], total: int = 0) -> Message:
    """The first few of `total`, and how many more there are."""
    named = list(parts)
    more = max(total, len(named)) - _NAMED
    return _joined([*named[:_NAMED], *[message("result.more", count=more)] * (more > 0)], "result.then")


def _joined(parts: Sequence[Message], code: str) -> Message:
    return reduce(lambda first, rest: message(code, first=first, rest=rest), parts)
