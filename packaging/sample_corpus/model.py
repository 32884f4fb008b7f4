"""What the documents say, and what is true of them.

Due dates, states and exceedances are stated, not computed, so that the key does not share a fault with
the calculators that it is used to check.
"""

import datetime
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

FICTION_MARK = "Documento fictício"
AGENCY = "Instituto Ambiental de Vale Imaginário"
AGENCY_ACRONYM = "IAVI"
LABORATORY = "Laboratório Gota Imaginária"


class State(StrEnum):
    MET = "met"
    MET_LATE = "met_late"
    UPCOMING = "upcoming"
    OVERDUE = "overdue"
    CONTINUOUS = "continuous"
    NOT_TRIGGERED = "not_triggered"
    UNDETERMINED = "undetermined"
    LAPSED = "lapsed"
    VALID = "valid"
    EXPIRED = "expired"


class Scan(Enum):
    LEGIBLE = auto()
    ILLEGIBLE = auto()


@dataclass(frozen=True, kw_only=True)
class Document:
    """`path` is relative to the site's folder."""

    path: str
    date: datetime.date
    scan: Scan | None = None


@dataclass(frozen=True, kw_only=True)
class Receipt(Document):
    """`date` is the day of delivery. `delivered` pairs a condition's item with what was handed in."""

    number: str
    delivered: tuple[tuple[int, str], ...]
    type: str = "receipt"


class Result(NamedTuple):
    """One measurement, as printed."""

    point: str
    parameter: str
    value: str
    unit: str
    quantification_limit: str
    limit: str
    exceeds: bool = False


@dataclass(frozen=True, kw_only=True)
class LabReport(Document):
    number: str
    matrix: str
    sampled: datetime.date
    results: tuple[Result, ...]
    type: str = "lab_report"

    @property
    def rows(self) -> tuple[tuple[datetime.date, Result], ...]:
        return tuple((self.sampled, result) for result in self.results)


@dataclass(frozen=True, kw_only=True)
class LabSheet(Document):
    """Each row is a sampling date and its result. The path's suffix chooses between XLSX and CSV."""

    matrix: str
    rows: tuple[tuple[datetime.date, Result], ...]
    type: str = "lab_sheet"
    # As agencies export them: "<" in a column of its own, beside the figure.
    sign_column: bool = False


@dataclass(frozen=True, kw_only=True)
class Notice(Document):
    """One about a measurement names its `point` and `parameter`, and its `report` if the corpus has it."""

    title: str
    subject: str
    paragraphs: tuple[str, ...]
    point: str | None = None
    parameter: str | None = None
    report: LabReport | None = None
    type: str = "notice"


class Occurrence(NamedTuple):
    """One time that an obligation falls due. With an `extension`, `due` is the date that it grants."""

    state: State
    due: datetime.date | None = None
    proof: Receipt | None = None
    extension: Notice | None = None


class Condition(NamedTuple):
    item: int | str
    text: str
    deadline: str
    occurrences: list[Occurrence]


@dataclass(frozen=True, kw_only=True)
class Licence(Document):
    """Deadlines run from `published` where there is one, and otherwise from the date of issue."""

    number: str
    activity: str
    expires: datetime.date
    conditions: tuple[Condition, ...]
    published: datetime.date | None = None
    preamble: tuple[str, ...] = ()
    state: State = State.VALID
    kind: str = "LICENÇA DE OPERAÇÃO"
    # With a term, such as "4 (quatro) anos", it is an ordinance in prose that prints no date of expiry.
    term: str | None = None
    type: str = "licence"

    @property
    def start(self) -> datetime.date:
        return self.published or self.date


@dataclass(frozen=True, kw_only=True)
class Prose(Document):
    """Running text, as pairs of a heading (which may be empty) and a paragraph."""

    type: Literal["opinion", "minutes", "report"]
    title: str
    sections: tuple[tuple[str, str], ...]
    signers: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Note(Document):
    text: str
    type: str = "other"


AnyDocument = Licence | Receipt | LabReport | LabSheet | Notice | Prose | Note


@dataclass(frozen=True, kw_only=True)
class Site:
    name: str
    company: str
    cnpj: str
    licence: Licence
    others: tuple[AnyDocument, ...]

    @property
    def documents(self) -> tuple[AnyDocument, ...]:
        return (self.licence, *self.others)

    @property
    def licences(self) -> tuple[Licence, ...]:
        return tuple(document for document in self.documents if isinstance(document, Licence))

    def path_of(self, document: Document) -> str:
        return f"{self.name}/{document.path}"


class Rendered(NamedTuple):
    """A file, and the page on which each of its conditions or results landed."""

    data: bytes
    row_pages: tuple[int, ...] = ()


def brazilian(day: datetime.date) -> str:
    return f"{day:%d/%m/%Y}"
