"""The journal's records of keys, arrivals and erasures. Like the others, they are the stored format."""

from veredas_desktop.domain.custody import Erasure, Signer
from veredas_desktop.domain.events import Event, HeadRecorded


class KeyKnown(Event):
    """In the workspace's chain: the key was opened here, or `vouched_by` compared its fingerprint."""

    KIND = "key_known"
    signer: Signer
    vouched_by: str | None = None


class Imported(Event):
    """In the workspace's chain: a dossier added the run's records after the first `had`, up to `length`."""

    KIND = "imported"
    run: str
    had: int
    length: int
    # As the sender's workspace judged it.
    stale: bool


class Erased(Event):
    """In each chain that lost content: what remains of each erased text, by the text's hash."""

    KIND = "erased"
    erasure: Erasure
    remnants: dict[str, str]


class FilesErased(Event):
    """In the workspace's chain. `files` were destroyed; the bytes of `spared` are also another site's."""

    KIND = "files_erased"
    erasure: Erasure
    files: tuple[str, ...]
    spared: tuple[str, ...]


class Readmitted(Event):
    """In the workspace's chain: the files of an erasure, counted from 1, may be loaded again."""

    KIND = "readmitted"
    number: int
    by: str


WORKSPACE_EVENTS = (HeadRecorded, KeyKnown, Imported, FilesErased, Readmitted)
