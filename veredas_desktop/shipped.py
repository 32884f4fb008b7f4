"""Finds the files that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the resources inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def resource(*parts: str) -> Path:
    return _ROOT.joinpath(*parts)
