"""What each recipe declares in its folder, `resources/recipes/NAME/recipe.toml`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Literal

from pydantic import ConfigDict

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.stages import Stage
from veredas_desktop.shipped import resource

# The recipe of a request that names none.
GENERIC = "generic"


class State(Frozen):
    """A verdict that a recipe gives. Higher severities come first, and `tone` chooses colour and icon."""

    severity: int
    tone: Literal["grave", "doubt", "neutral", "good", "aside"] = "neutral"


class Recipe(Frozen):
    model_config = ConfigDict(extra="forbid")

    name: str
    stages: tuple[Stage, ...]
    # The terms that select documents where the reviewer gives none. None proposes them from the question.
    terms: tuple[str, ...] | None = None
    # Words in a question that suggest this recipe.
    signs: tuple[str, ...] = ()
    # The Map stage that takes the reviewer's own fields, if the recipe accepts any.
    open_stage: str | None = None
    # The workspace's settings that its verdicts depend on.
    uses: tuple[Literal["calendar", "limits"], ...] = ()
    # Empty for a recipe that only lists what it reads.
    states: Mapping[str, State] = {}
    fields: tuple[str, ...] = ()
    # The fields that a table of its findings shows, in order.
    columns: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    # The states whose findings a reviewer may accept by a sample.
    by_sample: tuple[str, ...] = ()
    # The explanations that say a finding had nothing to be judged by. A reviewer may sample those too.
    without_verdict: tuple[str, ...] = ()


@cache
def recipes() -> Mapping[str, Recipe]:
    """Every recipe by name, the generic one first."""
    files = {file.parent.name: file for file in resource("recipes").glob("*/recipe.toml")}
    return {
        name: Recipe(name=name, **tomllib.loads(files[name].read_text("utf-8")))
        for name in sorted(files, key=lambda name: (name != GENERIC, name))
    }


def recipe_named(name: str) -> Recipe:
    """A stored run may name a recipe that this version lacks. Such a recipe declares nothing."""
    return recipes().get(name) or Recipe(name=name, stages=())


@cache
def states() -> Mapping[str, State]:
    """The states of all recipes, the gravest first."""
    declared = {name: state for recipe in recipes().values() for name, state in recipe.states.items()}
    return dict(sorted(declared.items(), key=lambda entry: -entry[1].severity))
