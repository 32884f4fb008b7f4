"""The Evaluation tab: how often answers are right, and how much text the model can take."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.calibration import CalibrationPage
from veredas_desktop.ui.evaluation.question_sets import QuestionSetsPage
from veredas_desktop.ui.widgets import column


class EvaluationView(QWidget):
    opened = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.question_sets, self.calibration = QuestionSetsPage(desk), CalibrationPage(desk)
        self.pages = QTabWidget()
        self.pages.addTab(self.question_sets, desk.words("evaluation_view.question_sets"))
        self.pages.addTab(self.calibration, desk.words("evaluation_view.calibration"))
        self.setLayout(column(self.pages, margin=8))
        self.question_sets.report.opened.connect(self.opened)
