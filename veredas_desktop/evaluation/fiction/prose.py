"""Routine sentences, which make a fictional paper read like a real one and answer nothing."""

import tomllib
from functools import cache
from random import Random

from veredas_desktop.shipped import resource


@cache
def _parts() -> dict[str, list[str]]:
    return tomllib.loads(resource("evaluation", "prose.toml").read_text("utf-8"))


def sentence(chance: Random) -> str:
    picked = {name: chance.choice(options) for name, options in _parts().items()}
    return picked["sentences"].format(n=chance.randint(12, 190), few=chance.randint(2, 9), **picked)
