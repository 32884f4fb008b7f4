"""A clause's deadlines: the reader's words once they are found in it, and what follows where it has none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.conditions.clauses import Wording, words_at
from veredas_desktop.recipes.vocabulary import plain, says, vocabulary
from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.events import HAPPENING, OF
from veredas_desktop.rules.terms import (
    After,
    Clause,
    Continuous,
    EventKind,
    Every,
    FromExpiry,
    OnCalendar,
    OnEvent,
    StartEvent,
    TimeUnit,
    Unclear,
)

_SENTENCE_END = re.compile(r"(?<![\s.]\w)\. (?=[A-ZÀ-Ú])|[;:] ")
_BETWEEN_DEADLINES = re.compile(r"[;.,]? e,? |[;.,] ")
_WORDS_QUOTED = 6


@dataclass(frozen=True)
class Timing:
    """One deadline, in the page's words and parsed. One that `follows` counts from the previous one."""

    words: str
    clause: Clause
    follows: bool = False

    @property
    def is_countable(self) -> bool:
        return not isinstance(self.clause.term, Continuous | OnEvent | Unclear)

    @property
    def is_unclear(self) -> bool:
        return isinstance(self.clause.term, Unclear)


class Timings(NamedTuple):
    found: Sequence[Timing]
    flags: tuple[str, ...] = ()


def unclear(code: str, words: str = "") -> Timing:
    return Timing(words, Clause(Unclear(message(code))))


def needs_a_reader(wording: Wording) -> bool:
    """False where the deadline stands apart and is plain, or the clause has no word of timing at all."""
    if wording.deadlines:
        return any(timing.is_unclear for words in wording.deadlines for timing in parsed(words))
    return bool(says("time_words", wording.text) or says("event_words", wording.text))


def timings_of(wording: Wording, records: Sequence[Item], lead_in: str = "") -> Timings:
    """`lead_in` is the text of the item that this one is a part of, which may hold the deadline."""
    text = " ".join(filter(None, (wording.text, *wording.deadlines, lead_in)))
    if "~~" in text:
        return Timings([unclear("condition.struck")])
    kind = next(filter(None, (record.fields.get("timing") for record in records)), "")
    values = [record for record in records if re.search(r"\w", record.fields["value"])]
    read = [timing for record in values for timing in _as_read(record, text)]
    misread = any(not words_at(record.fields["value"], plain(text)) for record in values)
    flags = ("reading_corrected",) * misread
    if wording.deadlines:
        own = [_of_kind(timing, kind) for words in wording.deadlines for timing in parsed(words)]
        if any(timing.is_unclear for timing in own) and read and not any(t.is_unclear for t in read):
            return Timings(_distinct(read), (*flags, "deadline_partly_read"))
        if all(isinstance(timing.clause.term, Continuous) for timing in own):
            own += [timing for timing in read if timing.is_countable]
        return Timings(_distinct(own), flags)
    if not any(timing.is_countable for timing in read) and (notice := _renewal_notice(text)):
        return Timings([notice], ("reading_corrected",) * bool(values))
    timed = (part for part in _SENTENCE_END.split(text) if says("time_words", part))
    counted = [timing for timing in map(_of_sentence, timed) if timing.is_countable]
    has_time = bool(says("time_words", text))
    found_by_code = counted if has_time else _event_in(text)
    if read and len(found_by_code) == 1 and all(map(_has_no_timing, read)):
        # The reader copied words that stand beside the deadline.
        return Timings(found_by_code, ("reading_corrected",))
    if read:
        return Timings(_distinct(read), flags)
    if len(counted) == 1 and (misread or not records):
        # No reading stands, so the one deadline that the calculator finds is used, under a flag.
        return Timings(counted, flags)
    if misread:
        return Timings([unclear("condition.unverified", values[0].fields["value"])], ("value_not_in_lines",))
    if (counted and kind not in ("continuous", "on_event")) or (has_time and not records):
        return Timings([unclear("condition.deadline_unconfirmed")])
    if not records and found_by_code:
        return Timings(found_by_code)
    return Timings([_without_deadline(wording.text, kind)], ("time_not_read",) * has_time)


def parsed(words: str) -> list[Timing]:
    """Two timings where the words hold two deadlines, as in "em 90 dias, e depois anualmente"."""
    whole = Timing(words, parse_clause(words))
    if isinstance(term := whole.clause.term, Unclear) and term.reason.code == "clause.several":
        for cut in _BETWEEN_DEADLINES.finditer(words):
            first, second = (Timing(w, parse_clause(w)) for w in (words[: cut.start()], words[cut.end() :]))
            # Of "análises mensais, com envio anual", only a reader can tell which one is due to the agency.
            recurring = [isinstance(timing.clause.term, Every | OnCalendar) for timing in (first, second)]
            if not (first.is_unclear or second.is_unclear or all(recurring) or " ou " in words):
                return [first, replace(second, follows=recurring[1] and bool(says("thereafter", words)))]
    return [whole]


def _as_read(record: Item, text: str) -> list[Timing]:
    """The reader's deadline in the page's words, with any words beside it that change its meaning."""
    folded, patterns = plain(text), vocabulary()["patterns"]
    if not (found := words_at(record.fields["value"], folded)):
        return []
    start, end = found.span()
    if says("time_words", found[0]):
        if lead := re.search(patterns["qualifies_before"], folded[:start]):
            start = lead.start()
        if tail := re.match(
            patterns["qualifies_after"].replace("<event>", f"{OF} {HAPPENING}"), folded[end:]
        ):
            end += tail.end()
    end += text[end : end + 1] == ")" and "(" in text[start:end]
    timings = parsed(text[start:end])
    if start == 0 and timings[0].is_unclear and not says("time_words", found[0]):
        # It copied the clause's opening, and no deadline.
        return []
    sentence = _SENTENCE_END.split(text[:start])[-1] + _SENTENCE_END.split(text[start:])[0]
    return [_of_kind(_in_sentence(timing, sentence), record.fields.get("timing", "")) for timing in timings]


def _renewal_notice(text: str) -> Timing | None:
    """How long before its expiry a clause says that the licence's renewal must be asked for."""
    if not (says("renews_this_licence", text) and (found := says("notice_period", text))):
        return None
    # Such clauses go on "ficando este prorrogado até…", which would make the whole read as an open date.
    words = text[found.start() : found.end()] + re.split(r"[,;.]", text[found.end() :])[0]
    timing = Timing(words, parse_clause(words))
    return timing if isinstance(timing.clause.term, FromExpiry) else None


def _event_in(text: str) -> list[Timing]:
    """The event that a clause waits for, such as "na formalização da LO", if it names one."""
    found = says("event_words", text)
    return [Timing("", Clause(OnEvent(_opening(text[found.start() :]))))] if found else []


def _has_no_timing(timing: Timing) -> bool:
    return isinstance(term := timing.clause.term, Unclear) and term.reason.code == "clause.no_deadline"


def _of_sentence(sentence: str) -> Timing:
    return _in_sentence(Timing(sentence.strip(), parse_clause(sentence)), sentence)


def _in_sentence(timing: Timing, sentence: str) -> Timing:
    """ "Em caso de acidente, comunicar em 24 horas" counts from the accident, not from the licence."""
    term = timing.clause.term
    is_prompt = timing.is_unclear and says("at_once", timing.words) and not says("time_words", timing.words)
    if is_prompt and (says("trigger", sentence) or says("reports_events", sentence)):
        return Timing(timing.words, Clause(OnEvent(_opening(sentence))))
    if (event := timing.clause.start_event) and _may_be_of_another_paper(event, sentence):
        return unclear("condition.whose_event", timing.words)
    if not isinstance(term, After) or event:
        return timing
    trigger = says("trigger", sentence)
    if not trigger and term.span.unit is not TimeUnit.HOURS:
        return timing
    return _awaiting(timing, sentence[trigger.start() if trigger else 0 :])


def _may_be_of_another_paper(event: StartEvent, sentence: str) -> bool:
    """In "enviar a outorga 30 dias após a sua publicação", what is published is not the licence."""
    is_possessive = event.kind is not EventKind.OTHER and says("possessive_event", event.words)
    return bool(is_possessive) and not says("own_number", sentence)


def _awaiting(timing: Timing, words: str) -> Timing:
    event = StartEvent(EventKind.OTHER, _opening(words))
    return replace(timing, clause=replace(timing.clause, start_event=event))


def _of_kind(timing: Timing, kind: str) -> Timing:
    """The reader says whether words with no figure mean a standing duty or an event."""
    if timing.is_countable:
        waits = kind == "on_event" and isinstance(timing.clause.term, After) and not timing.clause.start_event
        return _awaiting(timing, timing.words) if waits else timing
    if kind not in ("continuous", "on_event") or (timing.is_unclear and says("time_words", timing.words)):
        return timing
    return Timing(timing.words, Clause((Continuous if kind == "continuous" else OnEvent)(timing.words)))


def _without_deadline(text: str, kind: str) -> Timing:
    """A duty with no timing is continuous. A single task or a mere statement is left to a person."""
    if not kind and says("single_task", _SENTENCE_END.split(text)[0]):
        kind = "once"
    if kind == "on_event" or (not kind and (says("opens_with_event", text) or says("reports_events", text))):
        return Timing("", Clause(OnEvent(_opening(text))))
    if kind == "once":
        return unclear("condition.task_without_deadline")
    if not kind and (not says("demands", text) or says("agency_power", text)):
        return unclear("condition.no_duty")
    return Timing("", Clause(Continuous("")))


def _opening(text: str) -> str:
    words = text.partition(",")[0].split()
    return " ".join(words[:_WORDS_QUOTED]) + "…" * (len(words) > _WORDS_QUOTED)


def _distinct(timings: Sequence[Timing]) -> list[Timing]:
    """Without repeats, and without the unclear ones among several, unless they hold a figure."""
    meanings = [(timing.clause.term, timing.clause.start_event) for timing in timings]
    ordered = [timing for at, timing in enumerate(timings) if meanings[at] not in meanings[:at]]
    dated = [timing for timing in ordered if timing.is_countable or says("time_words", timing.words)]
    events = [timing for timing in ordered if isinstance(timing.clause.term, OnEvent) and timing not in dated]
    return [timing for timing in ordered if timing in dated + events] if dated else ordered[:1]
