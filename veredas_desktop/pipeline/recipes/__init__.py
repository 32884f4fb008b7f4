"""The code that the recipes' stages name."""

from veredas_desktop.pipeline.casefile import Rule

PEEKS: dict[str, Rule] = {}
REDUCES: dict[str, Rule] = {}
