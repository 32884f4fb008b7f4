"""What every command shares: its workspace, its language, and how it prints."""

import json
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.i18n.language import Language, system_language
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import storable

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

OpenWindow = Callable[[Path, bool], int]

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value instead of text.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Accept the ceiling and any download.")]
Doc = Annotated[str, typer.Argument(metavar="DOC", help="A document's id, or its path in the loaded folder.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `runs` lists it.")]
By = Annotated[str, typer.Option("--by", metavar="NAME", help="The person who answers for this.")]

# A document must not be able to move the cursor, retitle the terminal or reverse what it shows.
_DIRECTIONS = (0x61C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_CONTROLS = {
    code: "\ufffd" for code in (*range(0x20), *range(0x7F, 0xA0), *_DIRECTIONS) if chr(code) not in "\n\t"
}
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in _CONTROLS}


@dataclass
class Session:
    open_window: OpenWindow
    folder: Path | None = None
    words: Language = field(default_factory=system_language)

    def workspace_folder(self, default_name: str = "workspace") -> Path:
        from veredas_desktop.workspace import default_folder

        return self.folder or default_folder(default_name)

    def workspace(self) -> "Workspace":
        from veredas_desktop.workspace import Workspace

        return Workspace(self.workspace_folder())

    @contextmanager
    def long_work(self) -> Iterator[tuple[OnProgress, CancelToken]]:
        """Shows progress on standard error, and turns Ctrl+C into a clean stop."""
        from rich.console import Console
        from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
        from rich.progress import Progress as Bar

        cancel = CancelToken()
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn())
        console = Console(stderr=True)
        last_tenth = last_line = ""

        def report(progress: Progress) -> None:
            nonlocal last_tenth, last_line
            activity = self.words.say(progress.activity).translate(_CONTROLS)
            bar.update(task, description=activity, completed=progress.done, total=progress.total or None)
            # A log file gets at most one line per tenth of the work.
            tenth = f"{progress.activity.code} {int(10 * progress.done / (progress.total or 1))}"
            if not console.is_terminal and tenth != last_tenth and activity != last_line:
                last_tenth, last_line = tenth, activity
                note(activity)

        with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("", total=None)
            with _stopping_on_signals(cancel):
                yield report, cancel


@contextmanager
def _stopping_on_signals(cancel: CancelToken) -> Iterator[None]:
    """A handler waits while the main thread is inside native code, so a thread listens for the signal too."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stopping = (signal.SIGINT, signal.SIGTERM)
    heard, told = socket.socketpair()

    def listen() -> None:
        with heard:
            while numbers := heard.recv(64):
                if set(numbers) & set(stopping):
                    cancel.cancel()

    told.setblocking(False)
    threading.Thread(target=listen, daemon=True).start()
    earlier = [(number, signal.signal(number, lambda *_: cancel.cancel())) for number in stopping]
    earlier_fd = signal.set_wakeup_fd(told.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier_fd)
        told.close()
        for number, handler in earlier:
            signal.signal(number, handler)


def session_of(context: typer.Context) -> Session:
    session: Session = context.obj
    return session


def accept(session: Session, yes: bool) -> None:
    """Asks before anything is spent or downloaded."""
    if not yes:
        print(session.words("cli.go_ahead"), end=" ", file=sys.stderr, flush=True)
        if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes", "s", "sim"):
            raise VeredasError("error.not_accepted")


def date_argument(text: str) -> date:
    found = dates_in(text.strip())
    if len(found) != 1 or (found[0].start, found[0].end) != (0, len(text.strip())):
        raise VeredasError("error.bad_date", text=storable(text))
    return found[0].date


def emit(value: object) -> None:
    # Plain ASCII is the same JSON in every console encoding.
    print(
        json.dumps(value, indent=2, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8").translate(
            _JSON_ESCAPES
        )
    )


def output(as_json: bool, value: object, *lines: str) -> None:
    """Prints a command's result: `value` as JSON, or else the lines of text."""
    if as_json:
        emit(value)
    else:
        say(*lines)


def say(*lines: str) -> None:
    for line in lines:
        print(line.translate(_CONTROLS))


def note(*lines: str) -> None:
    for line in lines:
        print(line.translate(_CONTROLS), file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Ids are never cut or wrapped, since they are there to be copied."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for position, heading in enumerate(headings):
        grid.add_column(heading, overflow="fold", no_wrap=position == 0)
    for row in rows:
        grid.add_row(*(Text(str(cell).translate(_CONTROLS)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(grid)
