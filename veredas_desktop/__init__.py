"""Veredas Desktop. The names below are its public Python API; docs/python.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from veredas_desktop.domain.errors import VeredasError
    from veredas_desktop.domain.requests import Request
    from veredas_desktop.workspace import Workspace

__all__ = ["Request", "VeredasError", "Workspace"]

_HOMES = {"Request": "domain.requests", "VeredasError": "domain.errors", "Workspace": "workspace"}


def __getattr__(name: str) -> Any:
    # Imported on first use, since every reader process imports this package too.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
