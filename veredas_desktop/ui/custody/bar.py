"""Under a run's findings: how many are decided, who has signed, and the ways to sign and hand over."""

import textwrap

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.runs import Run
from veredas_desktop.review.custody_wording import signature_line
from veredas_desktop.review.signing import obstacle_to_signing, unsigned_addenda
from veredas_desktop.ui.custody.handing import HandOverButton
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import WARNING_MARK, ElidedLabel, button, column, label, row, tooltip

# The findings above need the room; the tooltip has the rest.
_LINES_SHOWN = 4


class SignOffBar(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane = desk, desk.lane()
        self._run: Run | None = None
        self.decided, self.signatures = ElidedLabel(), label(wrap=True)
        self.sign_button = button(desk.words("signing.open"), self._sign, "Ctrl+S")
        self.hand_over = HandOverButton(desk)
        self.setLayout(column(self.signatures, row(self.decided, self.hand_over, self.sign_button)))

    def show_run(self, run: Run | None) -> None:
        self._run = run
        words = self._desk.words
        self._show_signatures(run)
        self.hand_over.show_run(run)
        total = len(run.findings) if run else 0
        self.decided.setText(
            words("signing.decided", count=total - run.undecided, total=total) if run and total else ""
        )
        obstacle = obstacle_to_signing(run) if run else None
        self.sign_button.setEnabled(run is not None and obstacle is None)
        self.sign_button.setToolTip(tooltip(words.say(obstacle)) if obstacle else "Ctrl+S")

    def _show_signatures(self, run: Run | None) -> None:
        words, lines, details = self._desk.words, [], []
        for signature in run.signatures if run else ():
            said = [signature_line(signature, words)]
            if signature.reservation:
                said.append(words("signing.with_reservation", text=signature.reservation))
            lines += said
            details += [*said, words("key.fingerprint_is", fingerprint=signature.fingerprint)]
        if len(lines) > _LINES_SHOWN:
            lines = ["…", *lines[1 - _LINES_SHOWN :]]
        if run and (count := unsigned_addenda(run)):
            lines.append(f"{WARNING_MARK} {words('signing.unsigned_addenda', count=count)}")
        self.signatures.setText("\n".join(textwrap.shorten(line, 140, placeholder="…") for line in lines))
        self.signatures.setToolTip(tooltip("\n".join(details)))
        self.signatures.setVisible(bool(lines))

    def _sign(self) -> None:
        if self._run:
            SignDialog(self._desk, self, self._lane, self._run).open()
