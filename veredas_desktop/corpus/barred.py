"""What was erased is not loaded again, though the source folder may still hold it."""

import hashlib
from pathlib import Path

from veredas_desktop.corpus.folder import SourceFile
from veredas_desktop.corpus.parsers import limits
from veredas_desktop.domain.custody_events import FilesErased, Readmitted
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.store import Store
from veredas_desktop.store.documents import document_id

# Provisional, so that each load asks again whether the file is still barred.
ERASED_FILE = Extraction(
    "unknown", DocumentStatus.UNSUPPORTED, reason=message("erased.file"), provisional=True
)


class Barred:
    def __init__(self, store: Store) -> None:
        readmitted = {event.number for event in store.journal.of_workspace(Readmitted)}
        erasures = [
            e for n, e in enumerate(store.journal.of_workspace(FilesErased), 1) if n not in readmitted
        ]
        self.documents = {doc for event in erasures for doc in event.erasure.documents}
        self.files = {sha256 for event in erasures for sha256 in event.files}
        self._once_held = self.files.union(*(event.spared for event in erasures))

    def __bool__(self) -> bool:
        return bool(self.documents)

    def bars(self, doc: str, sha256: str) -> bool:
        """An edited or a renamed file holds the same text."""
        return doc in self.documents or sha256 in self.files

    def is_the_erased_one(self, file: SourceFile) -> bool:
        if document_id(file.path) not in self.documents:
            return False
        if file.problem or file.size > limits.MAX_FILE_BYTES:
            return True
        try:
            with Path(file.location).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest() in self._once_held
        except OSError:
            return True
