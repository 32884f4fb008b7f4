"""The workspace's SQLite file and its copies of the originals. No other package knows the schema."""

import errno
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.backups import Backups
from veredas_desktop.store.blobs import Blobs
from veredas_desktop.store.certificates import Certificates
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.documents import Documents
from veredas_desktop.store.extractions import Extractions
from veredas_desktop.store.files import Locks, Originals, require_local
from veredas_desktop.store.index import PageIndex
from veredas_desktop.store.integrity import Audit, Erasing
from veredas_desktop.store.journal import Journal
from veredas_desktop.store.register import Derived, Records
from veredas_desktop.store.side_tables import Evaluations, Facts, Notes, Readings
from veredas_desktop.store.vectors import Vectors

DATABASE_NAME = "veredas.sqlite"


class Store:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        require_local(folder)
        try:
            (folder / "locks").mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EROFS, os.strerror(errno.EROFS))
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(folder), detail=str(error)) from error
        self.backups = Backups(folder / DATABASE_NAME)
        self._connections = Connections(folder / DATABASE_NAME, self.backups)
        self.audit = Audit(self._connections)
        self.blobs = Blobs(self._connections)
        self.certificates = Certificates(self._connections)
        self.derived = Derived(self._connections)
        self.documents = Documents(self._connections)
        self.evaluations = Evaluations(self._connections)
        self.extractions = Extractions(self._connections)
        self.facts = Facts(self._connections)
        self.index = PageIndex(self._connections)
        self.journal = Journal(self._connections, self.blobs)
        self.notes = Notes(self._connections)
        self.readings = Readings(self._connections)
        self.records = Records(self._connections)
        self.vectors = Vectors(self._connections)
        self.locks = Locks(folder / "locks")
        self.originals = Originals(folder / "originals")
        self.erasing = Erasing(self._connections, self.originals, self.backups)

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All that this thread writes in the block is kept, or none of it."""
        with self._connections.writing(durable=durable):
            yield

    def snapshot(self) -> AbstractContextManager[None]:
        return self._connections.snapshot()

    def close(self) -> None:
        self._connections.close()
