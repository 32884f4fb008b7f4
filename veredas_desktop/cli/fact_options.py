"""The options that give facts, the same in the register and in a run's review."""

from typing import Annotated, get_args

import typer

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import FactKind, Statement
from veredas_desktop.domain.findings import Excerpt

Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="How you know.")]
Start = Annotated[str | None, typer.Option(metavar="DATE", help="The day that the deadline counts from.")]
Delivered = Annotated[str | None, typer.Option(metavar="DATE", help="The day on which this one was met.")]
Deadline = Annotated[str | None, typer.Option(metavar="TEXT", help="The deadline's right wording.")]
Owner = Annotated[str | None, typer.Option(metavar="TEXT", help="Who must see to it.")]
Action = Annotated[str | None, typer.Option(metavar="TEXT", help="What is to be done, for the report.")]
NotApplicable = Annotated[bool, typer.Option("--not-applicable", help="The obligation does not apply.")]
LicenceDates = Annotated[
    list[str] | None,
    typer.Option(
        "--licence", metavar="WHAT=DATE", help="Its issue, publication, receipt, expiry or renewal_requested."
    ),
]
SamePoint = Annotated[str | None, typer.Option(metavar="NAME", help="This result's point is that one.")]
Proof = Annotated[str | None, typer.Option("--proof", metavar="DOC", help="The document that shows it.")]
Page = Annotated[int | None, typer.Option(metavar="N", help="The proof's page.")]
Quote = Annotated[str | None, typer.Option(metavar="TEXT", help="The proof's words.")]

_OF_A_LICENCE = ("issue", "publication", "receipt", "expiry", "renewal_requested")


def statements(context: typer.Context) -> list[Statement]:
    """What the options of the command say. An empty value withdraws the fact of that kind."""
    given = context.params
    values = {
        kind: given[kind] for kind in ("deadline", "start", "delivered", "owner", "action", "same_point")
    }
    values |= {"not_applicable": "yes"} if given["not_applicable"] else {}
    for kind, equals, day in (pair.partition("=") for pair in given["licence"] or ()):
        if kind not in _OF_A_LICENCE or not equals:
            raise VeredasError("fact.no_such_date", name=kind, known=", ".join(_OF_A_LICENCE))
        values[kind] = day
    if (given["quote"] or given["page"]) and not given["proof"]:
        raise VeredasError("fact.proof_needed")
    excerpt = None
    if given["proof"]:
        page, quote = given["page"], given["quote"]
        excerpt = Excerpt(given["proof"], page if quote else page or 1, quote, whole_page=not quote)
    kinds: list[FactKind] = [kind for kind in get_args(FactKind) if values.get(kind) is not None]
    if not kinds:
        raise VeredasError("fact.none_given")
    return [Statement(kind, values[kind], given["by"], given["reason"], excerpt) for kind in kinds]
