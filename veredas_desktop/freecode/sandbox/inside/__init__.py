"""The program that runs inside a sandbox. It is sent there as text, so an image holds nothing but Python.

It may use only the standard library. `wire`, `values`, `saving` and `repl` also run in the embedded
interpreter, which lacks `yield`, `del`, exception subclasses and most modules.
"""

import re
from pathlib import Path

_SIBLING_IMPORT = re.compile(r"^from veredas_desktop\S+ import (\([^)]*\)|.*)$", re.MULTILINE)


def program(*further_modules: str) -> str:
    """The REPL's modules and then the further ones, joined into one script with one namespace."""
    names = ("wire", "values", "saving", "repl", *further_modules)
    sources = (Path(__file__).with_name(f"{name}.py").read_text("utf-8") for name in names)
    return "\n".join(_SIBLING_IMPORT.sub("", source) for source in sources)
