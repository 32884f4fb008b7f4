"""The base of a workspace's groups of methods."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from veredas_desktop.models.reader import ReaderModel
    from veredas_desktop.store import Store
    from veredas_desktop.workspace import Workspace

PathLike = str | os.PathLike[str]


class Group:
    """Methods on one topic that the window and the commands use, and that are not public API."""

    def __init__(self, workspace: "Workspace", store: "Store") -> None:
        self._workspace = workspace
        self._store = store

    def _reader(self) -> "ReaderModel":
        return self._workspace.models.reader()
