"""The recipes' code. A recipe that needs any has a package named like its resource folder, with `RULES`."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from veredas_desktop.domain.recipes import recipes
from veredas_desktop.pipeline.casefile import Rules


@cache
def all_rules() -> Rules:
    """The rules of every recipe, since one recipe or a saved plan may use another's."""
    packages = filter(find_spec, (f"{__name__}.{name}" for name in recipes()))
    return {name: rule for package in packages for name, rule in import_module(package).RULES.items()}
