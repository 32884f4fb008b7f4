"""One measurement of one parameter in one sample, with where it stands and what was made of it."""

import datetime
from dataclasses import dataclass, field

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import Message
from veredas_desktop.pipeline.items import Keys
from veredas_desktop.recipes.exceedances.names import parameter_key, point_key
from veredas_desktop.recipes.texts import SourceLine


@dataclass(frozen=True)
class Result:
    """With a `fault`, which is also a flag, it is not compared. `context` is where its other fields stand."""

    document: Document = field(hash=False)
    lines: tuple[SourceLine, ...]
    parameter: str
    value: str = ""
    unit: str = ""
    limit: str = ""
    lq: str = ""
    point: str = ""
    date: datetime.date | None = None
    point_line: SourceLine | None = None
    date_line: SourceLine | None = None
    context: tuple[SourceLine, ...] = ()
    is_control: bool = False
    fault: str | None = None
    step: int | None = None
    state: str = "inconclusive"
    source: str = ""
    flags: tuple[str, ...] = ()
    explanation: tuple[Message, ...] = ()

    @property
    def keys(self) -> Keys:
        return {
            "site": self.document.site or "",
            "point": point_key(self.point),
            "parameter": parameter_key(self.parameter),
            "date": self.date,
        }
