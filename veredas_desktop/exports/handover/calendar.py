"""The register's dates as an iCalendar file of all-day events."""

import uuid
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from icalendar import Calendar, Event

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.register import LicenceRow, ObligationRow
from veredas_desktop.exports.account import evidence, product
from veredas_desktop.exports.handover.contents import Handover, SitePart, cautions
from veredas_desktop.exports.plain_text import plain
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.register_wording import cell, heading
from veredas_desktop.text.folding import one_line

# Changing either of these would double, or freeze, the events in calendars that have imported a file.
_NAMESPACE = uuid.UUID("6f1d4c0e-58b7-4a53-9d0c-2b7e1a94c3f8")
_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
_NO_LONGER_OWED = ("lapsed", "revoked", "replaced", "not_applicable")
_DETAILS = ("text", "state", "deadline", "delivered", "proof", "owner", "action", "verdict", "flags")
_SUMMARY_LENGTH = 160


class _Entry(NamedTuple):
    # The same in every export, whatever the date, state or language.
    key: str
    day: date
    summary: str
    lines: list[str]
    is_cancelled: bool = False


def write_calendar(handover: Handover, file: Path, words: Language, cancel: CancelToken) -> None:
    calendar = Calendar()
    calendar.add("prodid", f"-//{product()}//{words.code.upper()}")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", _text(one_line(handover.title("handover.calendar", words))))
    as_of = words("handover.as_of", date=words.day(handover.as_of))
    for entry in _entries(handover, words):
        cancel.check()
        event = Event()
        event.add("uid", str(uuid.uuid5(_NAMESPACE, ascii(entry.key))))
        event.add("dtstamp", handover.made)
        # A calendar replaces an event only with one of a higher number.
        event.add("sequence", max(0, int((handover.made - _EPOCH).total_seconds())))
        event.add("dtstart", entry.day)
        event.add("duration", timedelta(1))
        summary = one_line(_text(entry.summary))
        event.add("summary", summary[:_SUMMARY_LENGTH] + "…" * (len(summary) > _SUMMARY_LENGTH))
        event.add("description", _text("\n".join([*entry.lines, as_of])))
        event.add("status", "CANCELLED" if entry.is_cancelled else "CONFIRMED")
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    file.write_bytes(calendar.to_ical())


def _text(text: str) -> str:
    # icalendar turns a backslash and an N into a line break, unless an invisible joiner parts them.
    return plain(text).replace("\\N", "\\\u2060N")


def _entries(handover: Handover, words: Language) -> Iterator[_Entry]:
    if not handover.parts:
        yield _Entry("notice", handover.as_of, words("handover.calendar_gaps"), cautions((), words))
    for part in handover.parts:
        yield _notice(part, words)
        for licence in part.view.licences:
            yield from _licence(licence, words)
        for row in part.view.obligations:
            if row.due:
                name = " · ".join(filter(None, (row.site, row.licence, row.item, row.text)))
                summary = f"{cell(row, 'state', words)}: {name}"
                lines, is_cancelled = _details(row, words), row.state in _NO_LONGER_OWED
                yield _Entry(f"{row.site}/{row.id}", row.due, summary, lines, is_cancelled)


def _notice(part: SitePart, words: Language) -> _Entry:
    """An empty calendar must not pass for a quiet one. Each site has one, which its next export replaces."""
    undated = (
        " · ".join(filter(None, (cell(row, "state", words), row.licence, row.item, row.text)))
        for row in part.view.obligations
        if not row.due and row.state in ("undetermined", "not_triggered", "continuous")
    )
    doubts, lines = cautions([part], words), list(undated)
    title = words("handover.calendar_gaps" if doubts else "handover.calendar_whole")
    lines = [*doubts, *[words("handover.undated")] * bool(lines), *lines]
    return _Entry(f"{part.site}/notice", part.view.as_of, " · ".join(filter(None, (title, part.site))), lines)


def _licence(row: LicenceRow, words: Language) -> Iterator[_Entry]:
    name, lines = " · ".join(filter(None, (row.site, row.label))), _details(row, words)
    is_replaced = row.state == "replaced"
    if row.expires:
        summary = words("handover.expires", name=name)
        yield _Entry(f"{row.site}/{row.id}/expiry", row.expires, summary, lines, is_replaced)
    if row.renewal_due:
        summary = words("handover.renewed" if row.renewal_requested else "handover.renew", name=name)
        yield _Entry(f"{row.site}/{row.id}/renewal", row.renewal_due, summary, lines, is_replaced)


def _details(row: LicenceRow | ObligationRow, words: Language) -> list[str]:
    names = (name for name in (*_DETAILS, "expires", "renewal_requested") if name in row._fields)
    lines = [f"{heading(name, words)}: {text}" for name in names if (text := cell(row, name, words))]
    return [*lines, f"{heading('path', words)}: {evidence(row.path, row.page, words)}"]
