"""The fictional corpus that ships with the product."""

from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.resources import resource


def sample_folder() -> Path:
    return resource("sample")


def write_sample(folder: Path) -> int:
    """Never replaces a file with other content. Returns the number of files."""
    source = sample_folder()
    files = {
        folder / file.relative_to(source): file.read_bytes() for file in source.rglob("*") if file.is_file()
    }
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
    return len(files)
