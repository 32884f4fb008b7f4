"""Starting a run, always after its ceiling has been shown, and opening it as soon as it exists."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.contrasts import BothPlans, Contrast
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.wording import plan_headline, plan_models
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.contrast import ContrastDialog
from veredas_desktop.ui.desk import Desk


def start(
    desk: Desk, parent: QWidget, plan: Plan | BothPlans, begun: Callable[[], object] = lambda: None
) -> None:
    """`begun` is called once the run exists. Each run is opened once, so the reviewer may look elsewhere."""
    workspace, opened = desk.workspace, set[str]()

    def open_once(run_id: str) -> None:
        if run_id not in opened:
            opened.add(run_id)
            desk.wants_run.emit(run_id, None)
            begun()

    def work(report: OnProgress, cancel: CancelToken) -> Run | Contrast:
        def follow(progress: Progress) -> None:
            report(progress)
            if (run_id := progress.run_id) and run_id not in opened:
                desk.errands.post(lambda: open_once(run_id))

        if isinstance(plan, BothPlans) or plan.needs_a_model:
            workspace.fetch_model(on_progress=report, cancel=cancel)
        if isinstance(plan, BothPlans):
            return workspace.asking.ask_both(plan, on_progress=follow, cancel=cancel)
        return workspace.ask(plan, on_progress=follow, cancel=cancel)

    def done(result: Run | Contrast) -> None:
        open_once(result.id if isinstance(result, Run) else result.free.id)
        if isinstance(result, Contrast):
            ContrastDialog(parent.window(), desk.words, result, desk.wants_run.emit).open()

    desk.start(work, done, desk.runs_changed.emit)


def offer(
    desk: Desk, parent: QWidget, intro: str, action: str, make_plan: Callable[[CancelToken], Plan]
) -> None:
    """Works out a plan, and starts it if the reviewer accepts its ceiling."""
    words = desk.words

    def priced(cancel: CancelToken) -> tuple[Plan, list[str]]:
        plan = make_plan(cancel)
        download = desk.workspace.models.download_notice(words) if plan.needs_a_model else None
        lines = [plan_headline(plan, words), *plan_models(plan, words), *map(words.say, plan.notices)]
        return plan, [intro, *lines, *filter(None, [download])]

    def show(result: tuple[Plan, list[str]]) -> None:
        plan, lines = result
        dialogs.confirm(parent, words, "\n\n".join(lines), action, lambda: start(desk, parent, plan))

    desk.errands.replace(priced, show)


def bring_up_to_today(desk: Desk, parent: QWidget, run_id: str) -> None:
    workspace, words = desk.workspace, desk.words
    offer(
        desk,
        parent,
        words("queue.update_intro"),
        words("question.ask"),
        lambda cancel: workspace.plan(workspace.asking.for_today(run_id), cancel=cancel),
    )
