"""Importing a dossier, and verifying one or the whole workspace."""

from PySide6.QtWidgets import QFileDialog, QWidget

from veredas_desktop.domain.custody import Arrival
from veredas_desktop.i18n.custody_wording import arrival_text
from veredas_desktop.ui.custody.keys import VerificationReport
from veredas_desktop.ui.desk import Desk
from veredas_desktop.workspace.standalone import verify_dossier


def import_dossier(desk: Desk, window: QWidget) -> None:
    def show(arrival: Arrival) -> None:
        desk.wants_run.emit(arrival.run, None)
        VerificationReport(desk, window, arrival.verification, arrival_text(arrival, desk.words)).open()

    if file := _choose_dossier(desk, window):
        desk.start(
            lambda report, cancel: desk.workspace.import_dossier(file, on_progress=report, cancel=cancel),
            show,
            desk.runs_changed.emit,
        )


def verify_a_dossier(desk: Desk, window: QWidget) -> None:
    folder = desk.workspace.folder
    if file := _choose_dossier(desk, window):
        desk.start(
            lambda report, cancel: verify_dossier(file, workspace=folder, on_progress=report, cancel=cancel),
            lambda result: VerificationReport(desk, window, result, file).open(),
        )


def verify_workspace(desk: Desk, window: QWidget) -> None:
    desk.start(
        lambda report, cancel: desk.workspace.verify(on_progress=report, cancel=cancel),
        lambda result: VerificationReport(desk, window, result, str(desk.workspace.folder)).open(),
    )


def _choose_dossier(desk: Desk, window: QWidget) -> str:
    return QFileDialog.getOpenFileName(window, desk.words("handing.zip"), filter="ZIP (*.zip);;* (*)")[0]
