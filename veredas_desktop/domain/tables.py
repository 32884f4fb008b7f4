"""What the columns of a table of results hold, and the class of water that a point belongs to."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from veredas_desktop.domain.frozen import Frozen


class Role(StrEnum):
    UNKNOWN = "unknown"
    # Says nothing that a comparison needs: a method, a town, a code.
    CONTEXT = "context"
    # In a table with no parameter column, the title names the parameter; otherwise the point or the date.
    RESULT = "result"
    PARAMETER = "parameter"
    POINT = "point"
    DATE = "date"
    SIGN = "sign"
    UNIT = "unit"
    LIMIT = "limit"
    MINIMUM = "minimum"
    LIMIT_UNIT = "limit_unit"
    QUANTIFICATION = "quantification_limit"
    DETECTION = "detection_limit"
    SAMPLE_KIND = "sample_kind"


class ColumnRole(Frozen):
    """`number` counts from 1. A role that is not `settled` flags the results that rest on it."""

    number: int
    title: str
    role: Role
    source: Literal["code", "guess", "model", "reviewer"]
    settled: bool
    unit: str = ""
    examples: tuple[str, ...] = ()


class ColumnMap(Frozen):
    """The filled columns under one head. Every table with the same titles has the same `id`."""

    id: str
    columns: tuple[ColumnRole, ...]
    paths: tuple[str, ...] = ()
    confirmed_by: str | None = None
    confirmed_at: datetime | None = None

    @property
    def settled(self) -> bool:
        return all(column.settled for column in self.columns)


WATER_CLASSES = (1, 2, 3, 4)
Flow = Literal["lentic", "intermediate", "lotic"]


class ClassLimit(NamedTuple):
    """`condition` is empty, a `Flow`, a range of pH, "fishing" or "annual"."""

    parameter: str
    limit: str
    source: str
    condition: str


class WaterClass(Frozen):
    """A reviewer's statement that a point is fresh water of a class of CONAMA 357.

    `flow` chooses among the limits for phosphorus, and `fishing` adds those for intensive fishing or farming.
    """

    site: str
    point: str
    number: int
    flow: Flow | None = None
    fishing: bool = False
    by: str
    at: datetime
