"""Why the chosen finding says what it says, as steps that lead to its citations."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from html import escape
from pathlib import PurePosixPath
from typing import NamedTuple

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from veredas_desktop.domain.findings import SAYS_NO, SAYS_YES, UNJUDGED, Finding
from veredas_desktop.domain.listing import doubts
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.i18n.language import Language, catalogue
from veredas_desktop.i18n.review_wording import review_lines, title_of
from veredas_desktop.i18n.wording import (
    decision_text,
    differences,
    field_name,
    field_value,
    place_of,
    state_name,
)
from veredas_desktop.ui.rich_text import RichText
from veredas_desktop.ui.theme import colour, icon_markup
from veredas_desktop.ui.widgets import at_top, fold_button, row, shortened

_ROLE_ICONS = {"start": "flag", "extension": "calendar-plus", "delivered": "receipt", "limit": "ruler"}


class Step(NamedTuple):
    icon: str
    text: str
    lead: str = ""
    # The position of the citation that it rests on.
    citation: int | None = None

    @property
    def is_warning(self) -> bool:
        return self.icon in ("warning-fill", "chat-centered-dots")


def _role_field(finding: Finding, position: int) -> str | None:
    citing = (field.name for field in finding.fields if position in field.citations)
    # A result's line also holds its point and its date, which name a citation only when it has nothing else.
    roles = sorted(
        (name for name in citing if f"citation_role.{name}" in catalogue()),
        key=lambda name: name in ("point", "sampled"),
    )
    return next(iter(roles), None)


def citation_roles(finding: Finding, words: Language) -> list[str]:
    """What each citation is to the finding, such as its clause or its proof. Repeats are numbered."""
    names = []
    for position, citation in enumerate(finding.citations):
        is_elsewhere = citation.path and citation.doc != finding.citations[0].doc
        plain = "other_document" if is_elsewhere else "passage"
        names.append(words(f"citation_role.{_role_field(finding, position) or plain}"))
    seen, totals = Counter[str](), Counter(names)
    for position, name in enumerate(names):
        seen[name] += 1
        names[position] = f"{name} {seen[name]}" if totals[name] > 1 else name
    return names


def _warnings(finding: Finding, words: Language) -> Iterator[str]:
    codes = dict.fromkeys((*finding.flags, *(code for c in finding.citations for code in c.warnings)))
    said = [words(f"warning.{code}") for code in codes if code != "approximate"]
    changed = filter(None, map(differences, finding.citations))
    said += [words("citation.differs", differences=change) for change in changed]
    yield from said or (words(f"doubt.{doubt}") for doubt in doubts(finding) if doubt != "other")


def _evidence(finding: Finding, in_the_table: Collection[str], words: Language) -> Iterator[Step]:
    """A step for each citation, with the values that were read from it or else its words."""
    hidden = {"subject", *(name for recipe in recipes().values() for name in recipe.hidden_fields)}
    fields = [field for field in finding.fields if field.text and field.name not in hidden]
    for position, role in enumerate(citation_roles(finding, words)):
        own = [field for field in fields if field.citations[:1] == (position,)]
        values = [
            field_value(field, words)
            if field.name == "value" or (len(own) == 1 and field.name == _role_field(finding, position))
            else f"{field_name(field.name, words)}: {field_value(field, words)}"
            for field in own
        ]
        quote = shortened(" ".join(finding.citations[position].quote.split()), 160)
        icon = _ROLE_ICONS.get(_role_field(finding, position) or "", "quotes")
        yield Step(icon, " · ".join(values) or f"“{quote}”" * bool(quote), role, position)
    if uncited := [field for field in fields if not field.citations and field.name not in in_the_table]:
        yield Step(
            "list-bullets",
            " · ".join(f"{field_name(f.name, words)}: {field_value(f, words)}" for f in uncited),
        )


def _steps(finding: Finding, in_the_table: Collection[str], words: Language) -> Iterator[Step]:
    yield from (Step("warning-fill", warning) for warning in _warnings(finding, words))
    yield from _evidence(finding, in_the_table, words)
    if finding.explanation:
        lead = words("reviewed.before_correction" if finding.original else "review.worked_out")
        text = " ".join(map(words.say, finding.explanation))
        was_judged = (finding.original or finding).state not in (*UNJUDGED, SAYS_YES, SAYS_NO)
        yield Step("calculator", text, lead) if was_judged else Step("info", text)
    if finding.searched:
        yield Step("magnifying-glass", words.say(finding.searched))
    if agreement := finding.agreement:
        yield Step("users", words("attempts.agree", count=agreement.count, attempts=agreement.attempts))
    yield from (Step("note-pencil", line) for line in review_lines(finding, words))
    if finding.decision:
        yield Step("user", decision_text(finding.decision, words))


class ReasoningCard(QFrame):
    """Folded, it keeps its title and its warnings."""

    wants_citation = Signal(int)

    def __init__(self, words: Language, tallest: int = 230) -> None:
        super().__init__()
        self.setProperty("kind", "panel")
        self._words = words
        # The fields that the table above already shows.
        self.in_the_table: Collection[str] = ()
        self._shown: tuple[Finding | None, Sequence[Step]] = (None, ())
        self.steps = RichText(words("review.reasoning"), tallest=tallest)
        self.fold_button = fold_button("reasoning", words("key.fold_reasoning"), "W", self._write)
        self.setLayout(at_top(row(self.steps, self.fold_button, spacing=0)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setContentsMargins(12, 6, 4, 6)
        self.steps.anchorClicked.connect(lambda link: self.wants_citation.emit(int(link.fragment())))
        self.hide()

    def text(self) -> str:
        return self.steps.toPlainText()

    def show_finding(self, finding: Finding | None, remarks: Sequence[Step]) -> None:
        """The `remarks` come before the finding's own steps."""
        if (finding, remarks) != self._shown:
            self._shown = (finding, remarks)
            self._write()
        self.setVisible(finding is not None)

    def changeEvent(self, event: QEvent) -> None:
        # The colours are written into the text.
        if event.type() == QEvent.Type.PaletteChange:
            self._write()

    def _write(self) -> None:
        finding, remarks = self._shown
        if finding is None:
            return
        steps = (*remarks, *_steps(finding, self.in_the_table, self._words))
        shown = (step for step in steps if step.is_warning or not self.fold_button.isChecked())
        rows = "".join(self._row(step, finding) for step in shown)
        subject = next((f.text for f in finding.fields if f.name == "subject" and not finding.added_by), "")
        state = state_name(finding.state, self._words)
        is_plain = state and subject and not finding.original
        title = escape(shortened(f"{state} — {subject}" if is_plain else title_of(finding, self._words), 400))
        heading = f"<tr><td colspan=2><b>{title}</b></td></tr>"
        self.steps.setHtml(f"<table width='100%' cellspacing=0 cellpadding=2>{heading}{rows}</table>")
        self.steps.verticalScrollBar().setValue(0)

    def _row(self, step: Step, finding: Finding) -> str:
        text = f"<b>{escape(step.lead)}</b>&nbsp; " * bool(step.lead) + escape(step.text)
        if step.citation is not None:
            citation = finding.citations[step.citation]
            is_named = step.citation == 0 or citation.doc != finding.citations[step.citation - 1].doc
            name = shortened(PurePosixPath(citation.path or "").stem, 40) * is_named
            place = ", ".join(filter(None, (name, place_of(citation, self._words))))
            style = f"color:{colour('accent').name()}; text-decoration:none; white-space:nowrap"
            text += f" &nbsp;<a href='#{step.citation}' style='{style}'>{escape(place)}</a>"
        icon = icon_markup(step.icon, "doubt" if step.is_warning else "muted")
        return f"<tr><td width=24>{icon}</td><td>{text}</td></tr>"
