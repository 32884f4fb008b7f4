"""What the window needs from the system. Qt aborts the process when something is missing."""

import ctypes
import os
import sys
import tomllib

from veredas_desktop.shipped import resource


def require_desktop() -> None:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM") or os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise _refusal("error.no_display")
    if missing := {name: package for name, package in qt_libraries().items() if not _loads(name)}:
        raise _refusal("error.qt_missing", detail=", ".join(missing), packages=" ".join(missing.values()))


def qt_libraries() -> dict[str, str]:
    """Each shared library, with its Debian package."""
    listed = tomllib.loads(resource("system-packages.toml").read_text("utf-8"))["qt"]
    return {name: entry["apt"] for name, entry in listed.items()}


def qt_missing(error: ImportError) -> Exception:
    return _refusal("error.qt_missing", detail=str(error), packages=" ".join(qt_libraries().values()))


def _refusal(code: str, **params: str) -> Exception:
    # Errors bring in pydantic, which the window's first paint should not wait for.
    from veredas_desktop.domain.errors import VeredasError

    return VeredasError(code, **params)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
