"""The top of a review: the answer, what limits it, and who has concluded and signed."""

from collections.abc import Iterator, Mapping

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.custody_wording import signature_line
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import change_text, rest_sample_lines, sample_lines
from veredas_desktop.ui.rich_text import RichText
from veredas_desktop.ui.widgets import (
    Banner,
    ElidedLabel,
    Icon,
    Notice,
    at_top,
    column,
    fold_button,
    label,
    panel,
    row,
    say,
    shortened,
    tooltip,
)

_WARNINGS = (
    *(
        "result.not_applied",
        "result.rests_on_unapplied",
        "result.may_be_more",
        "result.cannot_judge",
        "result.disagree",
    ),
    *("answer.draft", "answer.before_review", "answer.attempts_differ", "answer.unsupported"),
    *("answer.incomplete", "answer.not_read", "answer.files_not_loaded", "answer.superseded"),
    *("erased.documents", "erased.site", "answer.without_a_site"),
)
_REMEDIES = {"answer.incomplete": "resume", "result.may_be_more": "coverage"}
# These have a notice or a tab of their own.
_SAID_ELSEWHERE = ("answer.unreadable", "result.ranked", "result.outside", "result.rows")
# A longer answer is set smaller, and is still the largest text on the screen.
_LONGEST_TITLE = 110


class AnswerPanel(QScrollArea):
    """As tall as its content, and scrolling only when the table below would have too little room.

    Folded, it keeps one line of the answer, and every warning. `fold_button` is for the caller to place.
    """

    def __init__(self, words: Language, commands: Mapping[str, QAction]) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._words, self._commands = words, commands
        self.headline, self.details = label("", "title", wrap=True), label(wrap=True)
        self.own_words, self._whose = (
            RichText(words("review.conclusion"), tallest=220),
            label(words("review.conclusion"), "small"),
        )
        self.brief = ElidedLabel("heading")
        self.account = label("", "small", wrap=True)
        self.warnings, self.standing = Banner(), Banner("panel")
        self._account = panel(at_top(row(Icon("info"), self.account, grow=self.account)))
        parts = (
            self.headline,
            self.brief,
            self._whose,
            self.own_words,
            self.details,
            self.warnings,
            self.standing,
            self._account,
        )
        self._content = panel(column(*parts, None, spacing=6), "clear")
        self._content.installEventFilter(self)
        self._markdown = ""
        self._shown: tuple[Run | None, int, bool] = (None, 0, False)
        self.fold_button = fold_button(
            "answer", words("key.fold_answer"), "H", lambda: self.show_run(*self._shown)
        )
        self.setWidget(self._content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        # By the width that the content has now, or a scroll bar would narrow it and so keep itself needed.
        wrapped = self._content.heightForWidth(self.viewport().width())
        return QSize(100, wrapped if wrapped >= 0 else self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.sizeHint().height(), 270))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)

    def show_run(self, run: Run | None, offered: int, is_second_reviewer: bool) -> None:
        """`offered` counts the findings that have an earlier run's decision on offer."""
        words, self._shown = self._words, (run, offered, is_second_reviewer)
        is_folded = self.fold_button.isChecked()
        markdown = (run.conclusion if run else None) or ""
        if markdown != self._markdown:
            self._markdown = markdown
            font = self.own_words.font()
            font.setPixelSize(22 if len(markdown) <= _LONGEST_TITLE and "\n" not in markdown else 16)
            self.own_words.setFont(font)
            self.own_words.show_markdown(markdown)
        for widget in (self.own_words, self._whose):
            widget.setVisible(bool(markdown) and not is_folded)
        self._show_headline("" if markdown or is_folded else self._headline_of(run))
        say(self.brief, (markdown or self._headline_of(run)) * is_folded)
        own, others = (
            (run.answer[1 : len(run.result.parts)], run.answer[len(run.result.parts) :]) if run else ((), ())
        )
        say(self.details, " ".join(words.say(part) for part in own if _is_plain(part) and not is_folded))
        account = [words.say(part) for part in others if _is_plain(part)]
        self.account.setText(" ".join([*account, *self._samples(run)]) if run else "")
        self._account.setVisible(bool(account) and not is_folded)
        self.warnings.show_notices(self._warnings(run, offered) if run else ())
        self.standing.show_notices(self._standing(run, is_second_reviewer) if run else ())
        keys = (
            f"{s.by}: {words('key.fingerprint_is', fingerprint=s.fingerprint)}"
            for s in (run.signatures if run else ())
        )
        self.standing.setToolTip(tooltip("\n".join(keys)))

    def _headline_of(self, run: Run | None) -> str:
        """What has been found while a run goes on must not pass for its answer."""
        if run is None:
            return self._words("window.opening")
        if run.status is not RunStatus.RUNNING:
            return self._words.say(run.answer[0])
        return self._words("review.so_far" if run.result.findings else "review.reading", answer=run.answer[0])

    def _show_headline(self, text: str) -> None:
        self.headline.setProperty("kind", "title" if len(text) <= _LONGEST_TITLE else "figure")
        self.headline.style().polish(self.headline)
        say(self.headline, text)

    def _samples(self, run: Run) -> Iterator[str]:
        for sample in run.samples[-2:]:
            yield self._words("sampling.number", number=sample.number) + ":"
            yield from sample_lines(sample, self._words)[1:]

    def _notice(self, text: str, command: str = "", icon: str = "warning-fill") -> Notice:
        action = self._commands.get(command)
        if action is None or not (action.isVisible() and action.isEnabled()):
            return Notice(text, icon=icon)
        return Notice(text, action.text(), action.trigger, icon)

    def _warnings(self, run: Run, offered: int) -> Iterator[Notice]:
        words = self._words
        for part in run.answer[1:]:
            if part.code in _WARNINGS and (run.status is not RunStatus.RUNNING or part.code == _WARNINGS[0]):
                yield self._notice(words.say(part), _REMEDIES.get(part.code, ""))
        is_said = any(_is_about_the_unreadable(part) for part in run.result.parts)
        if not is_said and (unreadable := run.unreadable_that_matter):
            yield self._notice(words("review.unreadable", count=len(unreadable)), "coverage")
        if run.changes:
            more = words("stale.more", count=len(run.changes) - 1) if run.changes[1:] else ""
            yield self._notice(
                words("stale.brief", change=change_text(run.changes[0], words) + more), "update"
            )
        elif run.stale:
            yield self._notice(words("run.stale"), "update")
        if offered:
            yield self._notice(words("comparing.notice", count=offered), "compare")
        if unsigned := len(run.unsigned_addenda):
            yield self._notice(words("signing.unsigned_addenda", count=unsigned), "log")
        second, preparer = run.second_review, run.signatures[0].by if run.signatures else ""
        if second.open_points:
            yield self._notice(
                words("second.open_points", count=len(second.open_points), preparer=preparer), "points"
            )
        if second.returned:
            reason = f" {second.returned.by}: {second.returned.text}" if second.returned.text else ""
            yield self._notice(words("second.is_returned", preparer=preparer) + reason)

    def _standing(self, run: Run, is_second_reviewer: bool) -> Iterator[Notice]:
        words = self._words
        for part in run.answer:
            if part.code == "result.ranked":
                yield self._notice(words.say(part), "further", "sort-descending")
        for sample in run.rest_samples[-1:]:
            yield self._notice(" ".join(rest_sample_lines(sample, words)[1:]), "rest", "dice-five")
        if written := run.conclusion_by_reviewer:
            overtaken = f" {words('reviewed.conclusion_overtaken')}" * written.overtaken
            text = words("review.concluded", by=written.by, text=shortened(written.text, 600))
            yield self._notice(text + overtaken, "conclude", "warning-fill" if overtaken else "note-pencil")
        elif (
            not run.signatures
            and run.status is RunStatus.COMPLETE
            and not any(f.awaits_decision for f in run.findings)
        ):
            yield self._notice(words("review.not_concluded"), "conclude", "note-pencil")
        for signature in run.signatures:
            reservation = signature.reservation and words(
                "signing.with_reservation", text=signature.reservation
            )
            text = " · ".join(filter(None, (signature_line(signature, words), reservation)))
            yield Notice(shortened(text, 400), icon="pen-nib")
        if len(run.addenda) > len(run.unsigned_addenda):
            yield self._notice(words("reviewed.addenda", count=len(run.addenda)), "log", "files")
        if is_second_reviewer and all(signature.role != "reviewer" for signature in run.signatures):
            yield self._notice(words("second.your_turn"), "return", "checks")


def _is_about_the_unreadable(part: Message) -> bool:
    inner = (value for value in part.params.values() if isinstance(value, Message))
    return part.code.endswith("unreadable") or any(map(_is_about_the_unreadable, inner))


def _is_plain(part: Message) -> bool:
    return part.code not in (*_WARNINGS, *_SAID_ELSEWHERE)
