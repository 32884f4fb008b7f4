"""The fictional corpus that ships with the product."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from veredas_desktop.corpus.loader import loaded_folder
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store

SAMPLE_QUESTION = "Qual a validade da licença de Serra Azul?"
# The day on which the sample's story is set.
SAMPLE_DATE = date(2026, 9, 30)


def prepare_sample(store: Store) -> Path:
    """Gives the workspace its own copy of the sample. A workspace with other documents is refused."""
    folder = store.folder / "sample"
    if loaded_folder(store) not in (None, folder.resolve()):
        raise VeredasError("error.demo_needs_own_workspace", path=str(store.folder))
    if loaded_folder(store) is None or not folder.exists():
        write_sample(folder)
    return folder


def write_sample(folder: Path) -> int:
    """Returns the number of files."""
    source = resource("sample")
    files = {
        folder / file.relative_to(source): file.read_bytes() for file in source.rglob("*") if file.is_file()
    }
    write_new_files(files, folder)
    return len(files)


def write_new_files(files: Mapping[Path, bytes], folder: Path) -> None:
    """Writes none of them if any exists with other content."""
    try:
        for target, data in files.items():
            if target.exists() and target.read_bytes() != data:
                raise VeredasError("error.would_overwrite", path=str(target))
        for target, data in files.items():
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(folder), detail=str(error)) from error
