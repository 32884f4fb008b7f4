"""The Ask screen: the question, what was understood of it, and the two modes with their ceilings."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QLayout, QLineEdit, QWidget

from veredas_desktop.domain.contrasts import BothPlans
from veredas_desktop.domain.documents import Document, site_names
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import FixedPlan, Plan
from veredas_desktop.domain.recipes import AUTO
from veredas_desktop.domain.requests import Request
from veredas_desktop.i18n.evaluation_wording import both_headline
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.form import Draft, OptionsPanel
from veredas_desktop.ui.asking.parts import PartsRow
from veredas_desktop.ui.asking.plan_actions import PlanActions
from veredas_desktop.ui.asking.preview import Arithmetic, PlanDocuments
from veredas_desktop.ui.asking.starting import start
from veredas_desktop.ui.corpus.indexing import Indexer
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import (
    STRETCH,
    Badge,
    Banner,
    Choice,
    Notice,
    button,
    column,
    disclosure,
    label,
    literal,
    padded,
    panel,
    row,
    scrolling,
    shortened,
)

_EXAMPLES = ("overdue", "validity", "limits", "notices")


class AskScreen(QWidget):
    """Ask is enabled only while the figures on screen are those of the plan that it would run."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._understanding, self._planning, self._comparing, self._listing = (desk.lane() for _ in range(4))
        self.plan: Plan | None = None
        # In both modes, `plan` is the fixed one of these.
        self.both: BothPlans | None = None
        self._download: str | None = None
        self._understood: Request | None = None
        self._example_site = ""
        self.draft = draft = Draft(desk, self)
        self.question = QLineEdit(placeholderText=words("question.placeholder"))
        self.question.setProperty("kind", "question")
        self.question.setAccessibleName(words("column.question"))
        self.parts, self.options = PartsRow(words), OptionsPanel(words, draft)
        self.actions_row = PlanActions(desk, draft, lambda: self.plan)
        self.examples = [
            button("…", partial(self._try_example, name), kind="link", icon="arrow-right")
            for name in _EXAMPLES
        ]
        self._intro = panel(
            column(
                label(words("question.empty"), "muted", wrap=True),
                4,
                *(row(e, STRETCH) for e in self.examples),
                row(self.actions_row.saved_button, STRETCH),
            )
        )
        self.summary, self.warnings = Banner("panel"), Banner()
        self.documents, self.arithmetic = PlanDocuments(words), Arithmetic(words)
        self._planned = panel(self._plan_layout())
        parts = (
            label(words("screen.ask"), "title"),
            self.question,
            self.parts,
            self._intro,
            self._planned,
            STRETCH,
        )
        self.setLayout(column(scrolling(padded(column(*parts, spacing=12), 24, 32), widest=900)))
        self.setFocusProxy(self.question)
        self._typed = QTimer(self, singleShot=True, interval=200)
        self._connect()
        self._show_draft()
        self._world_changed()

    def propose(self, request: Request) -> None:
        self.draft.start_from(request, from_a_run=request.sites is not None)

    def propose_sample(self) -> None:
        """The sample's story is set on a day of its own, which every question about it starts from."""
        corpus = self._desk.workspace.corpus
        self._desk.usual_date = corpus.sample_date
        self.draft.start_from(Request(question=corpus.sample_question, recipe=AUTO))

    def ask(self) -> None:
        plan, words = self.both or self.plan, self._desk.words
        if plan is None or not self.ask_button.isEnabled():
            return
        asked = self.draft.question

        def begun() -> None:
            if self.draft.question == asked:
                self.draft.start_from(Request(question="", recipe=AUTO))

        begin = partial(start, self._desk, self, plan, begun)
        if self._download and (isinstance(plan, BothPlans) or plan.needs_a_model):
            dialogs.confirm(self, words, self._download, words("question.download"), begin)
        else:
            begin()

    def showEvent(self, event: QShowEvent) -> None:
        self.actions_row.list_saved()

    def _plan_layout(self) -> QLayout:
        words = self._desk.words
        self.ceiling, self.figures = label("", "figure", wrap=True), label("", "muted", wrap=True)
        self._advised = {"fixed": Badge(), "free": Badge()}
        about = {mode: label(words(f"mode.{mode}_tip"), "muted", wrap=True) for mode in self._advised}
        limit = row(label(words("question.limit_of"), "figure"), self.options.limit, STRETCH)
        fixed = Choice(
            words("mode.fixed"),
            about["fixed"],
            STRETCH,
            self.ceiling,
            self.figures,
            beside=self._advised["fixed"],
        )
        free = Choice(
            words("mode.free"),
            about["free"],
            STRETCH,
            limit,
            label(words("question.limit_means"), "muted", wrap=True),
            beside=self._advised["free"],
        )
        self.fixed, self.free, modes = fixed.radio, free.radio, QButtonGroup(self)
        cards = row(spacing=12)
        for card in (fixed, free):
            modes.addButton(card.radio)
            cards.addWidget(card, 1)
        more = panel(column(self.options, self.actions_row))
        self.documents_button = disclosure(words("question.which_documents"), self.documents)
        self.arithmetic_button = disclosure(words("preview.ceiling"), self.arithmetic)
        self.options_button = disclosure(words("options.title"), more)
        self.ask_button = button(f"{words('question.ask')}   Enter", self.ask, "Ctrl+Return", kind="primary")
        foot = row(
            self.documents_button,
            self.arithmetic_button,
            self.options_button,
            STRETCH,
            self.ask_button,
            spacing=4,
        )
        return column(
            4, cards, self.summary, self.warnings, foot, more, self.arithmetic, self.documents, spacing=12
        )

    def _connect(self) -> None:
        desk, draft = self._desk, self.draft
        self._typed.timeout.connect(self._work_out_plan)
        self.question.textEdited.connect(draft.write)
        self.question.returnPressed.connect(self.ask)
        self.fixed.toggled.connect(lambda chosen: draft.choose_mode("fixed" if chosen else "free"))
        self.parts.overridden.connect(self._override)
        self.arithmetic_button.toggled.connect(lambda _: self._compare())
        draft.edited.connect(self._show_draft)
        for changed in (desk.corpus_changed, desk.settings_changed, desk.notes_changed):
            changed.connect(self._world_changed)
        Indexer.of(desk).changed.connect(self._show_summary)
        # What a run has read is reused, which lowers the ceiling.
        desk.runs_changed.connect(self._show_draft)
        desk.busy_changed.connect(lambda _: self._enable())

    def _override(self, changes: dict[str, Any]) -> None:
        if changes.get("recipe") and self._understood:
            # A recipe named alone would list all its findings, whatever the question asks.
            changes["kind"] = self._understood.kind
        self.draft.override(changes)

    def _try_example(self, name: str) -> None:
        self.draft.start_from(Request(question=self._example(name), recipe=AUTO))
        self.question.setFocus()

    def _example(self, name: str) -> str:
        return self._desk.words(f"example.{name}", site=self._example_site)

    def _world_changed(self) -> None:
        def show(documents: Sequence[Document]) -> None:
            licensed = [document for document in documents if document.type == "licence"]
            self.parts.documents = documents
            self._example_site = next(iter(site_names(licensed) or site_names(documents)), "")
            for name, example in zip(_EXAMPLES, self.examples, strict=True):
                example.setText(literal(shortened(self._example(name), 110)))
                example.setVisible(bool(self._example_site))

        self._listing.replace(lambda _: self._desk.workspace.documents(), show)
        self._show_draft()

    def _show_draft(self) -> None:
        draft, has_text = self.draft, bool(self.draft.question.strip())
        if self.question.text() != draft.question:
            self.question.setText(draft.question)
        (self.free if draft.mode == "free" else self.fixed).setChecked(True)
        self.plan = self.both = None
        for lane in (self._understanding, self._planning, self._comparing):
            lane.drop_latest()
        self._intro.setHidden(has_text)
        self._planned.setVisible(has_text)
        for figure in (self.ceiling, self.figures, self.summary):
            figure.setEnabled(False)
        self._enable()
        if has_text:
            self._typed.start()
            return
        self._typed.stop()
        self._show_no_plan("…")
        self.parts.hide()
        if draft.overrides.get("documents"):
            self.parts.show_request(draft.request())

    def _work_out_plan(self) -> None:
        request, workspace, words = self.draft.request(), self._desk.workspace, self._desk.words
        make = workspace.asking.plan_both if self.draft.both_modes else workspace.plan
        self._understanding.replace(
            lambda _: workspace.asking.understand(request), self._show_understood, lambda _: None
        )
        self._planning.replace(
            lambda cancel: (make(request, cancel=cancel), workspace.models.download_notice(words)),
            lambda result: self._show_plan(*result),
            self._show_refusal,
        )

    def _show_understood(self, request: Request) -> None:
        self._understood = request
        self.parts.show_request(request)
        self.options.show_request(request)
        self.actions_row.show_request(request)

    def _show_plan(self, made: Plan | BothPlans, download: str | None) -> None:
        plan, both = (made.fixed, made) if isinstance(made, BothPlans) else (made, None)
        plans, words = (plan, both.free) if both else (plan,), self._desk.words
        self.plan, self.both, self._download = plan, both, download
        self._understanding.drop_latest()
        self._show_understood(plan.request)
        self.options.show_terms(plan.request.terms or ())
        self.documents.show_plans(plans)
        self.arithmetic.show_plans(plans)
        self._show_summary()
        self.summary.setEnabled(True)
        ignored = plan.request.not_applied
        warnings = [words("result.not_applied", words="”, “".join(ignored))] * bool(ignored)
        warnings += [
            words.say(place.summary) for _, place in plans[-1].models if place.outside or not place.allowed
        ]
        warnings += [words.say(notice) for each in plans for notice in each.notices]
        self.warnings.warn(*dict.fromkeys([*warnings, *filter(None, [download])]))
        if isinstance(plan, FixedPlan):
            self._show_ceiling(plan)
        self._compare()
        self._enable()

    def _show_summary(self) -> None:
        if self.plan:
            self.summary.show_notices(
                self._summary((self.plan, self.both.free) if self.both else (self.plan,))
            )

    def _summary(self, plans: Sequence[Plan]) -> Iterator[Notice]:
        words, plan = self._desk.words, plans[0]
        counts = {"count": plan.documents, "total": plan.coverage.in_scope}
        if self.both:
            yield Notice(both_headline(self.both, words), icon="coin")
        if isinstance(plan, FixedPlan) and plan.ranked and not plan.ranked.is_whole:
            passages = {"count": len(plan.ranked.passages), "passages": plan.ranked.total}
            yield Notice(words("question.will_rank", **counts | passages), icon="sort-descending")
        else:
            yield Notice(
                words(
                    "question.will_read" if isinstance(plan, FixedPlan) else "question.will_open", **counts
                ),
                icon="files",
            )
        if plan.request.terms and plan.documents < plan.coverage.in_scope:
            terms = shortened(", ".join(plan.request.terms), 90)
            everything = partial(self.draft.override, {"terms": (), "regex": None})
            yield Notice(
                words("question.filtered_by", terms=terms), words("question.read_all"), everything, "funnel"
            )
        if (
            isinstance(plan, FixedPlan)
            and plan.ranked
            and not plan.ranked.is_whole
            and plan.ranked.by_meaning < 1
        ):
            yield from Indexer.of(self._desk).notices(self)
        for advice in dict.fromkeys(words.say(part) for each in plans for part in each.advice):
            yield Notice(advice, icon="lightbulb")

    def _show_ceiling(self, plan: Plan) -> None:
        """Where calls cost nothing, they and the time are what the question costs."""
        words, limit = self._desk.words, plan.ceiling.limit
        most = (
            words.money(limit.usd)
            if limit.usd or not limit.calls
            else words("funnel.calls", count=limit.calls)
        )
        self.ceiling.setText(words("question.ceiling_of", most=most))
        time = words.duration(max(round(plan.seconds), 1))
        code = "question." + ("calls_and_time" if limit.usd else "at_no_charge" if limit.calls else "no_call")
        self.figures.setText(
            words(
                code,
                calls=plan.calls,
                time=time,
            )
        )
        advised = (
            "free"
            if any(advice.code in ("advice.crossing", "advice.free_code_cheaper") for advice in plan.advice)
            else "fixed"
        )
        for mode, badge in self._advised.items():
            badge.show_state(words("question.advised") * (mode == advised), "good")
        for figure in (self.ceiling, self.figures):
            figure.setEnabled(True)

    def _compare(self) -> None:
        """Prices the fixed mode beside a free-code plan, or other filters beside a fixed one."""
        plan, workspace = self.plan, self._desk.workspace
        if isinstance(plan, FixedPlan) and self.arithmetic_button.isChecked():
            self._comparing.replace(
                lambda cancel: workspace.asking.alternatives(plan, cancel=cancel),
                self.arithmetic.show_alternatives,
            )
        elif plan and not isinstance(plan, FixedPlan):
            request = self.draft.request("fixed")
            self._comparing.replace(
                lambda cancel: workspace.plan(request, cancel=cancel),
                self._show_ceiling,
                lambda _: self.ceiling.setText("—"),
            )

    def _show_refusal(self, error: VeredasError) -> None:
        words, is_empty = self._desk.words, error.message.code == "error.no_corpus"
        self._show_no_plan("—")
        if is_empty and self._desk.busy:
            self.warnings.show_notices([Notice(words("question.loading"), icon="hourglass")])
        elif is_empty:
            to_corpus = partial(self._desk.wants_screen.emit, "corpus")
            self.warnings.show_notices(
                [Notice(words("question.no_documents"), words("screen.corpus"), to_corpus)]
            )
        else:
            self.warnings.warn(words.say(error.message))

    def _show_no_plan(self, mark: str) -> None:
        self.ceiling.setText(mark)
        self.figures.setText("")
        self.summary.warn()
        self.warnings.warn()
        self.documents.show_rows(())
        self.arithmetic_button.setChecked(False)

    def _enable(self) -> None:
        plan = self.both.free if self.both else self.plan
        is_allowed = plan is not None and all(place.allowed for _, place in plan.models)
        self.ask_button.setEnabled(is_allowed and not self._desk.busy)
        self.actions_row.save_button.setEnabled(plan is not None)
