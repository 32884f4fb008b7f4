"""Takes the guides' screenshots of the real window, on the sample: `python packaging/screenshots.py`.

The model is the tests' scripted one, so the pictures show the window and say nothing of any model's accuracy.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from veredas_desktop import Request, Workspace
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.application import translate_qt
from veredas_desktop.ui.window import MainWindow
from veredas_desktop.workspace.standalone import write_sample

ROOT = Path(__file__).parents[1]
TEXTS = {
    "en": {
        "overdue": "Which conditions of Serra Azul are overdue?",
        "limits": "Which results exceeded the limit?",
        "conclusion": "Three conditions have no proof of delivery. Ask the client for the receipts.",
        "preparer": "Sample preparer",
        "reviewer": "Sample reviewer",
    },
    "pt": {
        "overdue": "Quais condicionantes de Serra Azul estão vencidas?",
        "limits": "Quais resultados passaram do limite?",
        "conclusion": "Três condicionantes não têm comprovante. Pedir os protocolos ao cliente.",
        "preparer": "Autora de exemplo",
        "reviewer": "Revisor de exemplo",
    },
}


def settle(window: MainWindow) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.5:
        QApplication.processEvents()
        quiet_since = quiet_since if window.desk.idle else time.monotonic()
        time.sleep(0.01)


def take_all(workspace: Workspace, words: Language) -> None:
    def take(name: str) -> None:
        settle(window)
        file = ROOT / "docs" / "pictures" / f"{name}-{words.code}.png"
        window.grab().save(str(file))
        with Image.open(file) as picture:
            small = picture.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        small.save(file, optimize=True)

    def ask(question: str) -> Run:
        request = Request(question=question, recipe="auto", as_of=workspace.corpus.sample_date)
        return workspace.ask(workspace.plan(request))

    texts, window = TEXTS[words.code], MainWindow(words)
    window.resize(1366, 736)
    window.show()
    window.attach(workspace)
    window.desk.set_reviewer(texts["preparer"])
    window.desk.usual_date = workspace.corpus.sample_date
    corpus = window.go("corpus")
    settle(window)
    corpus.table.choose(workspace.corpus.document("Serra Azul/Atas/Ata de reunião 2012-06-14.pdf").id)
    take("corpus")
    question = Request(question=texts["overdue"], recipe="auto", as_of=workspace.corpus.sample_date)
    window.go("ask").propose(question)
    take("ask")

    ask(texts["limits"])
    run = ask(texts["overdue"])
    window.open_run(run.id)
    settle(window)
    window.view("review").decisions.confirm_button.click()
    take("review")
    for finding in workspace.run(run.id).findings:
        if finding.awaits_decision:
            workspace.decide(run.id, finding.id, "confirm", by=texts["preparer"])
    workspace.review.conclude(run.id, texts["conclusion"], by=texts["preparer"])
    workspace.add_reviewer(texts["preparer"], "a passphrase for pictures")
    workspace.sign(workspace.run(run.id), by=texts["preparer"], passphrase="a passphrase for pictures")
    window.desk.set_reviewer(texts["reviewer"])
    settle(window)
    window.view("review").decisions.confirm_button.click()
    take("second-review")
    window.go("reviews")
    take("reviews")

    register = workspace.register
    register.update(register.plan_update(as_of=workspace.corpus.sample_date))
    window.go("panel")
    take("panel")
    window.go("obligations")
    take("obligations")
    window.go("results")
    take("results")
    window.close_now()


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.support.firm import Firm
    from tests.support.model_server import ModelServer
    from tests.support.readings import reader

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    (ROOT / "docs" / "pictures").mkdir(exist_ok=True)
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        os.environ.update({f"XDG_{name}_HOME": scratch for name in ("CONFIG", "DATA", "STATE")})
        server.script = reader()
        firm = Firm(Path(scratch), server)
        write_sample(firm.folder)
        firm.load()
        firm.workspace.close()
        for words in (Language("en"), Language("pt")):
            translate_qt(application, words)
            take_all(Workspace(shutil.copytree(firm.workspace.folder, Path(scratch, words.code))), words)


if __name__ == "__main__":
    main()
