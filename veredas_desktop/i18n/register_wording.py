"""The register's rows, changes and reservations, worded alike in the window, the commands and the exports."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import ABOUT, SUPPLIED, SuppliedFact, fact_message
from veredas_desktop.domain.register import (
    Change,
    LicenceRow,
    Need,
    ObligationRow,
    RegisterView,
    Row,
    Unapplied,
    UpdatePlan,
)
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import plan_models, state_name

LICENCE_COLUMNS = (
    "site",
    "label",
    "state",
    "issued",
    "expires",
    "renewal_due",
    "renewal_requested",
    "verdict",
)
OBLIGATION_COLUMNS = ("site", "licence", "item", "text", "state", "due", "delivered", "owner", "verdict")
RESULT_COLUMNS = ("site", "point", "parameter", "sampled", "result", "unit", "limit", "state", "verdict")
_NAMES_SHOWN = 3


def heading(column: str, words: Language) -> str:
    return words(f"register_column.{column}")


def cell(row: Row, column: str, words: Language) -> str:
    """`column` is the name of one of the row's fields."""
    value = getattr(row, column)
    match column:
        case "state":
            return state_name(row.state, words) + words("register.by_fact") * (SUPPLIED in row.flags)
        case "verdict":
            return (
                words(f"register_verdict.{value.kind}", by=value.by)
                if value
                else words("register_verdict.none")
            )
        case "site":
            return value or words("register.no_site")
        case "flags":
            return " ".join(words(f"warning.{flag}") for flag in row.flags)
    return words.day(value) if isinstance(value, date) else "" if value is None else str(value)


def row_name(row: Row) -> str:
    if isinstance(row, LicenceRow):
        return row.label
    if isinstance(row, ObligationRow):
        return " · ".join(filter(None, (row.licence, row.item, row.text)))
    return " · ".join(filter(None, (row.point, row.parameter, f"{row.result} {row.unit}".strip())))


def row_day(row: Row) -> date | None:
    return (
        row.expires
        if isinstance(row, LicenceRow)
        else row.due
        if isinstance(row, ObligationRow)
        else row.sampled
    )


def row_line(row: Row, words: Language) -> str:
    day = row_day(row)
    return " · ".join(
        filter(None, (row.site, row_name(row), cell(row, "state", words), words.day(day) if day else ""))
    )


def change_line(change: Change, words: Language) -> str:
    return f"{words(f'register_change.{change.kind}')}: {row_line(change.row, words)}"


def changes_summary(changes: Sequence[Change], gone: int, words: Language) -> str:
    counts = Counter(change.kind for change in changes)
    parts = [words(f"register_changes.{kind}", count=count) for kind, count in counts.items()]
    parts += [words("register_changes.gone", count=gone)] * bool(gone)
    return " · ".join(parts) or words("register_changes.none")


def need_line(need: Need, words: Language) -> str:
    first = need.rows[0]
    is_of_a_licence = isinstance(first, ObligationRow) and ABOUT[need.kind] == "licence_id"
    name = first.licence if isinstance(first, ObligationRow) and is_of_a_licence else row_name(first)
    subject = " · ".join(filter(None, (first.site, name)))
    return words("register.need", what=words(f"fact_kind.{need.kind}"), subject=subject, count=len(need.rows))


def fact_line(fact: SuppliedFact, words: Language) -> str:
    subject = " · ".join(dict.fromkeys(filter(None, (fact.site, fact.name))))
    return f"{words.moment(fact.at)} · {subject} · {words.say(fact_message(fact))}"


def unapplied_line(notice: Unapplied, words: Language) -> str:
    why = words(f"register_unapplied.{notice.cause}", path=notice.path)
    run = words("register_unapplied.run", run=notice.run)
    return " · ".join(filter(None, (notice.site, notice.about, words.say(notice.what), run, why)))


def reservations(view: RegisterView, words: Language) -> list[str]:
    """All that the register has not seen, and that could therefore say otherwise."""
    if not view.has_been_read:
        return [words("register.not_read_yet")]
    lines = [words("register.unread", count=len(view.unread), names=_names(view.unread))] * bool(view.unread)
    if view.unreadable:
        lines.append(words("answer.unreadable", count=len(view.unreadable), names=_names(view.unreadable)))
    return lines + [words("answer.files_not_loaded", count=view.files_not_loaded)] * bool(
        view.files_not_loaded
    )


def _names(documents: Sequence[Document]) -> str:
    return "; ".join([d.path for d in documents[:_NAMES_SHOWN]] + ["…"] * (len(documents) > _NAMES_SHOWN))


def update_lines(plan: UpdatePlan, words: Language) -> list[str]:
    """The ceiling first, and then where the text would go."""
    if not plan.calls:
        return [
            words("register.free_update", count=plan.documents)
            if plan.plans
            else words("register.nothing_new")
        ]
    figures = {"ceiling": words.money(plan.ceiling.usd), "time": words.duration(plan.seconds)}
    paid = [each for each in plan.plans if each.calls]
    others = (line for each in paid for line in (*plan_models(each, words), *map(words.say, each.notices)))
    return [
        words("register.offer", count=plan.documents, calls=plan.calls, **figures),
        *dict.fromkeys(others),
    ]
