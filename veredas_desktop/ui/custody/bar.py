"""Under a run's findings: how many are decided, who has signed, and the way to sign."""

import textwrap

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.runs import Run
from veredas_desktop.review.signing import obstacle_to_signing
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import ElidedLabel, button, column, label, row, tooltip


class SignOffBar(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane = desk, desk.lane()
        self._run: Run | None = None
        self.decided, self.signatures = ElidedLabel(), label(wrap=True)
        self.sign_button = button(desk.words("review.sign"), self._sign, "Ctrl+S")
        self.setLayout(column(self.signatures, row(self.decided, self.sign_button)))

    def show_run(self, run: Run | None) -> None:
        self._run = run
        words, lines = self._desk.words, []
        for signature in run.signatures if run else ():
            lines.append(
                words(f"signing.signed_{signature.role}", by=signature.by, at=words.moment(signature.at))
            )
            if signature.reservation:
                lines.append(words("signing.with_reservation", text=signature.reservation))
        self.signatures.setText("\n".join(textwrap.shorten(line, 200, placeholder="…") for line in lines))
        self.signatures.setToolTip(tooltip("\n".join(lines)))
        self.signatures.setVisible(bool(lines))
        total = len(run.findings) if run else 0
        self.decided.setText(
            words("review.decided", count=total - run.undecided, total=total) if run and total else ""
        )
        obstacle = obstacle_to_signing(run) if run else None
        self.sign_button.setEnabled(run is not None and obstacle is None)
        self.sign_button.setToolTip(tooltip(words.say(obstacle)) if obstacle else "Ctrl+S")

    def _sign(self) -> None:
        if self._run:
            SignDialog(self._desk, self, self._lane, self._run).open()
