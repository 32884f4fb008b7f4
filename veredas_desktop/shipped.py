"""Finds the files that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the resources inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def resource(*parts: str) -> Path:
    return _ROOT.joinpath(*parts)


def recipe_files(name: str) -> list[Path]:
    """The files of this name in the recipes' folders."""
    return sorted(resource("recipes").glob(f"*/{name}"))


def prompt_file(name: str) -> Path:
    """A prompt is in the folder of the recipe that owns it, or else in `prompts`."""
    return next(iter(recipe_files(name)), resource("prompts", name))
