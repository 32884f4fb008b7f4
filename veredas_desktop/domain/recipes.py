"""What each recipe declares in its folder, `resources/recipes/NAME/recipe.toml`."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.stages import Stage
from veredas_desktop.shipped import resource

# The recipe of a request that names none.
GENERIC = "generic"
# Stands for the recipe that the question calls for.
AUTO = "auto"


class State(Frozen):
    """A verdict that a recipe gives. Higher severities come first, and `tone` chooses colour and icon."""

    severity: int
    tone: Literal["grave", "doubt", "neutral", "good", "aside"] = "neutral"


class Subject(Frozen):
    """A kind of row that a question may ask about. Patterns are regular expressions on folded text."""

    model_config = ConfigDict(extra="forbid")

    name: str = ""
    nouns: str = ""
    # Whether the noun alone, in a count or a list, calls for this recipe.
    enough: bool = False
    # The values of the field `row` that it covers, where a recipe gives several kinds.
    rows: tuple[str, ...] = ()
    # The words for states, each with the states meant. Earlier entries take their words first.
    states: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # The further states that asking for one takes in.
    also: Mapping[str, tuple[str, ...]] = {}
    # The field that a period applies to, by the value of `row`, or under "*" for any.
    dated_by: Mapping[str, str] = {}
    # The field to use instead, where only these states are asked about.
    dated_in: Mapping[str, str] = {}
    # Words that ask how things stood on some day, which no period of one field can tell.
    as_it_was: str = ""
    # The field that names a row, and whether it holds a number ("condition 3") or a code ("PM-01").
    label: str = ""
    numbered: bool = False
    # The fields that make several rows one thing to count.
    counted_by: tuple[str, ...] = ()

    def widened(self, states: Iterable[str]) -> set[str]:
        return {each for state in states for each in (state, *self.also.get(state, ()))}


class Asking(Frozen):
    """How questions reach a recipe and choose its rows: `questions.toml` in its folder."""

    model_config = ConfigDict(extra="forbid")

    # Of two recipes that fit a question, the higher is taken.
    priority: int = 0
    # Words that call for it by themselves, and words that restrict nothing.
    signs: str = ""
    filler: str = ""
    # Nouns for the things that rows are labelled with, such as sampling points.
    points: str = ""
    # Whether its rows are of laboratory parameters, which a question may name.
    names_parameters: bool = False
    # Rows that could not be worked out, rows that have no date by nature, and rows that an answer opens with.
    open_states: tuple[str, ...] = ()
    undated_states: tuple[str, ...] = ()
    leading_states: tuple[str, ...] = ()
    # The last is taken where a question names none.
    subjects: tuple[Subject, ...] = ()
    # For each kind of answer that needs its own, the changes to the open stage.
    readings: Mapping[str, Mapping[str, Any]] = {}

    def subject(self, name: str | None) -> Subject:
        return next((each for each in self.subjects if each.name == name), (Subject(), *self.subjects)[-1])


class Recipe(Frozen):
    model_config = ConfigDict(extra="forbid")

    name: str
    stages: tuple[Stage, ...]
    # Other stages for a model of the small profile, which reads and writes slowly. Empty for the same ones.
    small_stages: tuple[Stage, ...] = ()
    # The terms that select documents where the reviewer gives none. None proposes them from the question.
    terms: tuple[str, ...] | None = None
    # Words in a question that suggest this recipe.
    signs: tuple[str, ...] = ()
    # The Map stage that takes the reviewer's own fields, if the recipe accepts any.
    open_stage: str | None = None
    # The workspace's settings that its verdicts depend on.
    uses: tuple[Literal["calendar", "limits"], ...] = ()
    # The kinds of supplied fact that bear on its findings.
    facts: tuple[str, ...] = ()
    # Empty for a recipe that only lists what it reads.
    states: Mapping[str, State] = {}
    fields: tuple[str, ...] = ()
    # The fields that a table of its findings shows, in order.
    columns: tuple[str, ...] = ()
    # The fields that are for programs, and are not shown to a reviewer.
    hidden_fields: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    # The states whose findings a reviewer may accept by a sample.
    by_sample: tuple[str, ...] = ()
    # The explanations that say a finding had nothing to be judged by. A reviewer may sample those too.
    without_verdict: tuple[str, ...] = ()
    asking: Asking = Asking()

    @property
    def judges(self) -> bool:
        """Whether its code gives each row a state, as opposed to listing what the reader found."""
        return bool(self.states) and not self.open_stage


@cache
def recipes() -> Mapping[str, Recipe]:
    """Every recipe by name, the generic one first."""
    files = {file.parent.name: file for file in resource("recipes").glob("*/recipe.toml")}
    return {
        name: Recipe(
            name=name, asking=Asking(**_read(files[name].with_name("questions.toml"))), **_read(files[name])
        )
        for name in sorted(files, key=lambda name: (name != GENERIC, name))
    }


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8")) if file.exists() else {}


def recipe_named(name: str) -> Recipe:
    """A stored run may name a recipe that this version lacks. Such a recipe declares nothing."""
    return recipes().get(name) or Recipe(name=name, stages=())


@cache
def states() -> Mapping[str, State]:
    """The states of all recipes, the gravest first."""
    declared = {name: state for recipe in recipes().values() for name, state in recipe.states.items()}
    return dict(sorted(declared.items(), key=lambda entry: -entry[1].severity))
