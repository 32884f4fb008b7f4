"""Writes a run to a file, in the format that the file's suffix names."""

import json
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.trajectory_log import log_records
from veredas_desktop.store import Store


def export(store: Store, run: Run, file: Path) -> None:
    """A file that is there already is replaced only by a whole new one."""
    if file.suffix.lower() != ".jsonl":
        raise VeredasError("error.export_format", name=file.name)
    scratch = file.with_name(f"{file.name}.new")
    try:
        try:
            with scratch.open("w", encoding="ascii", newline="\n") as lines:
                lines.writelines(json.dumps(record) + "\n" for record in log_records(store, run))
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(file), detail=error.strerror or "") from error
