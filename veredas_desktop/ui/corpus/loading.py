"""Loading the folder of documents, from the menu, the corpus or the first steps."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from veredas_desktop.domain.documents import LoadReport
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk
from veredas_desktop.workspace import default_folder


def load(desk: Desk, parent: QWidget, folder: Path, then: Callable[[], object] = lambda: None) -> None:
    """`then` is called once the whole folder has been loaded."""

    def announce(report: LoadReport) -> None:
        desk.announced.emit(desk.words("corpus.loaded", **asdict(report)))
        if report.erased:
            dialogs.tell(parent, desk.words, desk.words("erased.left_out", count=report.erased))
        then()

    desk.start(
        lambda report, cancel: desk.workspace.ingest(folder, on_progress=report, cancel=cancel),
        announce,
        desk.corpus_changed.emit,
    )


def load_again(desk: Desk, parent: QWidget, then: Callable[[], object] = lambda: None) -> None:
    if folder := desk.workspace.corpus.loaded_folder():
        load(desk, parent, folder, then)
    else:
        choose_folder(desk, parent)


def choose_folder(desk: Desk, parent: QWidget, then: Callable[[Path], object] = lambda _: None) -> None:
    """Asks first if the folder would replace another. `then` is called as the load starts."""
    words, loaded = desk.words, desk.workspace.corpus.loaded_folder()
    name = QFileDialog.getExistingDirectory(parent, words("corpus_view.choose"), str(loaded or Path.home()))

    def start() -> None:
        load(desk, parent, Path(name))
        then(Path(name))

    if name and loaded and Path(name).resolve() != loaded:
        question = words("corpus_view.replace", old=loaded, new=name)
        dialogs.confirm(parent, words, question, words("corpus_view.replace_action"), start)
    elif name:
        start()


def open_sample(desk: Desk) -> None:
    """The sample has a workspace of its own, so that it never mixes with a firm's documents."""
    desk.wants_workspace.emit(default_folder("demo"), True)
