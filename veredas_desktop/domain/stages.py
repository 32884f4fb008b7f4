"""A fixed plan as data: stages that each apply one combinator to the stages before them."""

from datetime import date
from typing import Literal

from pydantic import ConfigDict, Field

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.text.folding import one_line

# What the first stages take: the documents of the chosen sites.
SCOPE = "scope"


class FieldSpec(Frozen):
    """Something that the reader is asked for in each record."""

    model_config = ConfigDict(extra="forbid")

    name: str
    description: str = ""
    choices: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "FieldSpec":
        """Reads "name" or "name: description"."""
        name, _, description = one_line(text).partition(":")
        return cls(name="_".join(name.split()), description=description.strip())

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.name, self.description)))


class Stage(Frozen):
    """`rule` names the code that a filter, a peek or a reduce applies."""

    model_config = ConfigDict(extra="forbid")

    name: str
    op: Literal["split", "peek", "map", "filter", "reduce", "concat", "cross"]
    inputs: tuple[str, ...]
    rule: str = ""
    # What a filter keeps or drops, or the keys that a cross pairs by.
    values: tuple[str, ...] = ()
    # Split: the reply's tokens that one table row may take, so that dense text gets smaller chunks.
    row_tokens: int = Field(default=0, ge=0)
    # Map: the name of its prompt in a recipe's folder, and its fields beyond the subject and the value.
    prompt: str = "reader"
    fields: tuple[FieldSpec, ...] = ()
    # Map: it asks for the answer itself, so a small model gives one short record for each chunk.
    brief: bool = False
    # Cross: the right side's date is at most this many days after the left's, and never before it.
    days: int | None = Field(default=None, ge=0)
    cap: int | None = Field(default=None, ge=1)


class LimitRow(Frozen):
    """One row of the firm's table of limits. An empty `site` or `point` means any."""

    parameter: str
    limit: str
    source: str
    valid_from: date | None = None
    valid_to: date | None = None
    site: str = ""
    point: str = ""
