"""The log of the program's own faults. It says where one happened, and never with what data."""

import logging
import traceback
import warnings
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

from veredas_desktop.domain.errors import VeredasError

_LOG_BYTES = 2**19


def log_file() -> Path:
    return user_log_path("veredas", appauthor=False) / "veredas.log"


def silence_libraries() -> None:
    """Parsers quote the documents in their warnings, and an HTTP client can be told to log each prompt."""
    logging.disable()
    # pyHanko supports DSA, of which `cryptography` warns whoever imports it.
    warnings.filterwarnings("ignore", "DSA is deprecated")


def reported(bug: BaseException) -> VeredasError:
    """Logs the bug, and gives what to tell the person. Its message may quote a document or a key."""
    lines, error = [], bug
    for _ in range(5):
        lines += [type(error).__name__ + "\n", *traceback.format_tb(error.__traceback__)]
        if (cause := error.__cause__ or error.__context__) is None:
            break
        error = cause
    try:
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError:
        pass
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.emit(logging.makeLogRecord({"msg": "".join(lines)}))
        handler.close()
    return VeredasError("error.unexpected", detail=type(bug).__name__, log=str(log_file()))
