"""A question with its options. Each option is declared here once, and the commands follow from that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import AUTO
from veredas_desktop.domain.stages import FieldSpec, Stage

Mode = Literal["fixed", "free"]
Kind = Literal["lookup", "yes_no", "count", "list", "documents"]
Counted = Literal["rows", "sites", "documents", "items"]

# The limits of a free-code run, where the request has none.
DEFAULT_USD = Decimal(1)
DEFAULT_SECONDS = 1200.0
MOST_ATTEMPTS = 8
MOST_PASSAGES = 2000


@dataclass(frozen=True)
class Option:
    """How a field of `Request` is given. One with no `help` is set by a command, and is not typed."""

    flag: str
    metavar: str | None = None
    help: str = ""
    # The only mode that accepts it.
    mode: Mode | None = None
    # Whether a saved plan keeps it. Dates and spending limits belong to one asking, and are not kept.
    saved: bool = False
    # The code of the error for using it in the other mode.
    refusal: str = "error.options_conflict"
    # Giving it asks for a direct answer, as the recipe `auto` does.
    directs: bool = False


def _part(
    flag: str, metavar: str | None, text: str, mode: Mode | None = "fixed", *, saved: bool = True
) -> Option:
    """An option that sets a part of what is understood from the question."""
    return Option(flag, metavar, text, mode, saved, directs=True)


class Request(Frozen):
    """None means "take it from the question", and an empty tuple means no limit."""

    question: Annotated[str, Option("QUESTION", saved=True)]
    mode: Mode = "fixed"
    recipe: Annotated[
        str,
        Option(
            "--recipe",
            "NAME",
            "auto, which takes the plan from the question, or a recipe's name.",
            "fixed",
            saved=True,
        ),
    ] = "generic"
    sites: Annotated[
        tuple[str, ...] | None, Option("--site", "NAME", "Only this site; repeatable.", saved=True)
    ] = None
    terms: Annotated[
        tuple[str, ...] | None,
        Option("--term", "WORDS", "Select documents with this; repeatable.", saved=True),
    ] = None
    regex: Annotated[str | None, Option("--regex", "PATTERN", "Select documents that match.", saved=True)] = (
        None
    )
    near: Annotated[
        int | None, Option("--near", "N", "Read only N pages around each hit.", "fixed", saved=True)
    ] = None
    fields: Annotated[
        tuple[FieldSpec, ...],
        Option("--field", "NAME[: WHAT]", "Also copy this; repeatable.", "fixed", saved=True),
    ] = ()
    chunk_tokens: Annotated[
        int | None, Field(ge=1), Option("--chunk-tokens", "N", "The text in one call.", saved=True)
    ] = None
    # None for the recipe's own.
    stages: Annotated[tuple[Stage, ...] | None, Option("--plan", mode="fixed", saved=True)] = None
    as_of: Annotated[date | None, Option("--as-of", "DATE", "The reference date; today by default.")] = None
    max_cost: Annotated[
        Decimal | None, Option("--max-cost", "USD", "Refuse a higher ceiling; in free code, the limit.")
    ] = None
    max_seconds: Annotated[float | None, Option("--max-seconds", "N", "End the run after this long.")] = None
    fresh: Annotated[bool, Option("--fresh", help="Reuse no earlier reading.")] = False
    notes: Annotated[bool, Option("--no-notes", help="Send none of the saved notes.")] = True
    attempts: Annotated[
        int,
        Option(
            "--attempts",
            "N",
            "In free code, independent attempts that share the limit.",
            "free",
            refusal="attempts.need_free_code",
        ),
    ] = 1
    after: Annotated[
        str | None,
        Option(
            "--after",
            "RUN",
            "Follow up this run, in free code.",
            "free",
            refusal="error.follow_up_needs_free_code",
        ),
    ] = None
    kind: Annotated[
        Kind | None, _part("--kind", "KIND", "lookup, yes_no, count, list or documents.", None)
    ] = None
    documents: Annotated[
        tuple[str, ...] | None, _part("--document", "PATH", "Ask about this document; repeatable.", None)
    ] = None
    related: Annotated[
        bool | None,
        _part(
            "--related", None, "With --document, also read its site's receipts, letters and reports.", None
        ),
    ] = None
    types: Annotated[
        tuple[str, ...] | None, _part("--type", "TYPE", "Only documents of this type; repeatable.", None)
    ] = None
    # Which of a recipe's rows are asked about, by the name that it declares for them.
    subject: Annotated[
        str | None, _part("--rows", "NAME", "The rows asked about, such as licences or obligations.")
    ] = None
    states: Annotated[
        tuple[str, ...] | None, _part("--state", "STATE", "Only rows in this state; repeatable.")
    ] = None
    parameters: Annotated[
        tuple[str, ...] | None,
        _part("--parameter", "WORDS", "Only rows about this parameter or subject; repeatable."),
    ] = None
    items: Annotated[
        tuple[str, ...] | None,
        _part("--item", "CODE", "Only this numbered condition or sampling point; repeatable."),
    ] = None
    since: Annotated[
        date | None, _part("--since", "DATE", "Only rows dated on or after this day.", saved=False)
    ] = None
    until: Annotated[
        date | None, _part("--until", "DATE", "Only rows dated on or before this day.", saved=False)
    ] = None
    any_date: Annotated[bool, _part("--any-date", None, "Apply no period, whatever the question says.")] = (
        False
    )
    every: Annotated[
        bool | None, _part("--every", None, "Answer yes only if every row is in the states.")
    ] = None
    counted: Annotated[
        Counted | None, _part("--count", "WHAT", "What to count: rows, sites, documents or items.", None)
    ] = None
    depth: Annotated[
        int | None,
        Field(ge=1, le=MOST_PASSAGES),
        _part("--depth", "N", "How many of the best passages to read."),
    ] = None
    search_words: Annotated[
        tuple[str, ...] | None,
        _part("--search-word", "WORD", "Rank by this too, and ask the model for none; repeatable."),
    ] = None
    not_applied: Annotated[
        tuple[str, ...],
        Option("--not-applied", "WORDS", "Name a restriction that the plan leaves aside; repeatable."),
    ] = ()
    # The id of the run that asked this same question in the other mode.
    beside: str | None = None
    # The folders marked as common to all sites that are read beside `sites`. Planning fills it in.
    common_sites: tuple[str, ...] = Field(default=(), exclude_if=lambda sites: not sites)
    # In an update of the register, the ids of the only documents to read. Such a run makes no findings.
    updates: tuple[str, ...] = Field(default=(), exclude_if=lambda documents: not documents)

    @property
    def scope(self) -> Message | None:
        """The sites that it reads, or None for all."""
        sites, common = ", ".join(self.sites or ()), ", ".join(self.common_sites)
        if not sites:
            return None
        return (
            message("common.beside", sites=sites, common=common)
            if common
            else message("step.sites", sites=sites)
        )

    def takes_site(self, site: str | None) -> bool:
        return not self.sites or site in self.sites or site in self.common_sites

    @property
    def is_directed(self) -> bool:
        """Whether it asks for a direct answer, rather than for all of a recipe's findings."""
        given = (
            getattr(self, name) != _default(name) for name, option in options().items() if option.directs
        )
        return self.recipe == AUTO or any(given)

    @property
    def further_depth(self) -> int:
        """The depth that "read further" goes to."""
        return min(3 * (self.depth or 1), MOST_PASSAGES)

    def in_mode(self, mode: Mode) -> Self:
        """The same request in `mode`, without the options that only the other mode accepts."""
        defaults = {name: _default(name) for name in self._foreign_to(mode)}
        return self.model_copy(update={**defaults, "mode": mode})

    def check_mode(self) -> None:
        """Refuses an option that the request's mode would ignore."""
        for name in self._foreign_to(self.mode):
            option = options()[name]
            raise VeredasError(option.refusal, one=option.flag, other=f"--mode {self.mode}")

    def arguments(self) -> Iterator[str]:
        """The options of `veredas ask` that make this request, once its sites and terms are filled in."""
        if self.mode == "free":
            yield from ("--mode", "free")
        for name, option in options().items():
            if (
                option.help
                and (value := getattr(self, name)) not in (_default(name), ())
                and (value is not False or _default(name))
            ):
                for each in value if isinstance(value, tuple) else (value,):
                    yield from (option.flag,) if isinstance(each, bool) else (option.flag, str(each))
        if not self.sites:
            yield "--all-sites"
        if not self.terms and not self.regex:
            yield "--all"

    def _foreign_to(self, mode: Mode) -> list[str]:
        return [
            name
            for name, option in options().items()
            if option.mode not in (None, mode) and getattr(self, name) not in (_default(name), AUTO)
        ]


@cache
def options() -> Mapping[str, Option]:
    """The options of a request, by the name of their field."""
    fields = Request.model_fields.items()
    return {name: each for name, field in fields for each in field.metadata if isinstance(each, Option)}


def saved_options() -> set[str]:
    return {name for name, option in options().items() if option.saved}


def _default(name: str) -> object:
    return Request.model_fields[name].default
