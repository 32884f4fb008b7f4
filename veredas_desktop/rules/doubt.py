"""How a calculator gives up."""

from veredas_desktop.domain.errors import VeredasError


class Doubt(VeredasError):
    """The input does not settle the answer. It never leaves `rules`: its message becomes the explanation."""
