"""The Evaluation screen: how often answers are right, and how much text the model can take."""

from PySide6.QtWidgets import QTabWidget, QWidget

from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.calibration import CalibrationPage
from veredas_desktop.ui.evaluation.question_sets import QuestionSetsPage
from veredas_desktop.ui.widgets import label, screen_layout


class EvaluationScreen(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.question_sets, self.calibration = QuestionSetsPage(desk), CalibrationPage(desk)
        self.pages = QTabWidget()
        self.pages.addTab(self.question_sets, desk.words("evaluation_view.question_sets"))
        self.pages.addTab(self.calibration, desk.words("evaluation_view.calibration"))
        self.pages.setAccessibleName(desk.words("screen.evaluation"))
        intro = label(desk.words("evaluation_view.screen_intro"), "muted")
        self.setLayout(screen_layout(desk.words("screen.evaluation"), intro, (), self.pages, grow=self.pages))
        self.setFocusProxy(self.pages)
        self.question_sets.report.opened.connect(lambda run_id: desk.wants_run.emit(run_id, None))
