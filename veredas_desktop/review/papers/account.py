"""What the working paper and the workbook both say of a run, in the same words."""

import shlex
from collections.abc import Iterator
from decimal import Decimal
from importlib.metadata import PackageNotFoundError, version

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.plans import Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.i18n.language import Language, catalogue
from veredas_desktop.i18n.review_wording import change_text
from veredas_desktop.i18n.wording import differences, fields_text
from veredas_desktop.review.papers.paper import Paper

# The parts of an answer that a reader must not pass over.
_CAUTIONS = frozenset(
    f"answer.{name}"
    for name in "draft unsupported incomplete not_read files_not_loaded unreadable before_review".split()
) | {"answer.without_a_site", "erased.site", "erased.documents"}
_STAMPS = {"draft": "paper.draft", "amended": "paper.draft", "unsound": "paper.unsound"}
_SHOWN = 5


def product() -> str:
    try:
        return f"Veredas Desktop {version('veredas-desktop')}"
    except PackageNotFoundError:
        return "Veredas Desktop"


def title(paper: Paper, words: Language) -> str:
    return words("extract.title", site=paper.site) if paper.site else words("paper.title")


def stamp(paper: Paper, words: Language) -> str:
    """Empty for a paper that is signed as it stands."""
    return words(_STAMPS[paper.standing]) if paper.standing in _STAMPS else ""


def time_zone(paper: Paper) -> str:
    offset = paper.made.astimezone().strftime("%z")
    return f"UTC{offset[:3]}:{offset[3:]}"


def remarks(paper: Paper, words: Language) -> list[str]:
    return [words.say(part) for part in paper.run.answer[1:] if part.code not in _CAUTIONS]


def cautions(paper: Paper, words: Language) -> Iterator[str]:
    run = paper.run
    yield from (f"{words('paper.unsound')}: {words.say(problem)}" for problem in paper.problems[:_SHOWN])
    yield from (words.say(part) for part in run.answer[1:] if part.code in _CAUTIONS)
    yield from map(words.say, paper.cautions)
    if run.stale:
        changes = [change_text(change, words) for change in run.changes[:_SHOWN]]
        changes += ["…"] * (len(run.changes) > _SHOWN)
        yield words("paper.stale", changes="; ".join(dict.fromkeys(changes)) or "—")


def scope(request: Request, words: Language) -> str:
    return ", ".join(request.sites or ()) or words("step.all_sites").capitalize()


def method_facts(paper: Paper, words: Language) -> Iterator[tuple[str, str]]:
    run, request = paper.run, paper.run.request
    yield words("paper.mode"), words(f"paper.mode_{request.mode}")
    if not run.free:
        code = f"recipe.{request.recipe}"
        yield (
            words("planning.recipe"),
            f"{words(code)} ({request.recipe})" if code in catalogue() else request.recipe,
        )
    elif request.attempts > 1:
        yield words("paper.attempts"), words.number(request.attempts)
    if request.terms or not request.regex:
        yield words("ask.terms"), ", ".join(request.terms or ()) or words("ask.no_filter")
    if request.regex:
        yield words("paper.pattern"), request.regex
    if request.near is not None:
        yield words("column.pages"), words("paper.near", count=request.near)
    if request.fields:
        yield words("planning.fields"), fields_text(request.fields)
    if request.after:
        yield words("paper.follows"), request.after
    if run.free or request.recipe == "conditions":
        yield words("paper.calendar"), _calendar(paper, words)
    if run.free:
        yield words("step_kind.sandbox"), words(f"plan.sandbox_{run.free.sandbox}")
    places = dict.fromkeys([run.destination, *([run.free.destination] if run.free else [])])
    yield words("paper.destination"), "; ".join(words.say(place.summary) for place in places)


def _calendar(paper: Paper, words: Language) -> str:
    calendar = paper.calendar
    days = [
        words("paper.national_holidays"),
        *([words("paper.state_holidays", state=calendar.state)] if calendar.state else []),
        *[words("paper.carnival")] * calendar.carnival,
        *["Corpus Christi"] * calendar.corpus_christi,
        *(day if isinstance(day, str) else words.day(day) for day in calendar.holidays),
    ]
    return words("paper.rolls" if calendar.roll_forward else "paper.does_not_roll", days=", ".join(days))


def models(paper: Paper, words: Language) -> list[tuple[str, ModelLimits]]:
    root = [(words("paper.writes_code"), paper.run.free.root)] if paper.run.free else []
    return [*root, *((words("paper.reads"), reader) for reader in paper.readers)]


def exact(amount: Decimal, words: Language) -> str:
    """A price or a cost with all its decimals, so that the sums can be done again."""
    return words.number(amount, max(2, len(f"{amount.normalize():f}".partition(".")[2])))


def command(request: Request) -> str:
    """Asks the same again, reusing no reading."""
    options: list[tuple[str, object]] = [
        ("--mode", "free") if request.mode == "free" else ("--recipe", request.recipe),
        *(("--site", site) for site in request.sites or ()),
        *(("--term", term) for term in request.terms or ()),
        *(("--field", fields_text([field])) for field in request.fields),
        ("--regex", request.regex),
        ("--near", request.near),
        ("--chunk-tokens", request.chunk_tokens),
        ("--as-of", request.as_of),
        ("--max-cost", request.max_cost),
        ("--max-seconds", request.max_seconds),
        ("--after", request.after),
        ("--attempts", request.attempts if request.attempts > 1 else None),
    ]
    switches = {
        "--all-sites": not request.sites,
        "--all": not (request.terms or request.regex),
        "--no-notes": not request.notes,
        "--fresh": True,
    }
    given = [text for name, value in options if value is not None for text in (name, str(value))]
    given += [name for name, wanted in switches.items() if wanted]
    return shlex.join(["veredas", "ask", *given, "--", request.question])


def gap(entry: Covered, words: Language) -> str:
    """Why a document was not wholly read."""
    pages = ", ".join(map(str, entry.unread_pages))
    reason = words.say(entry.reason) if entry.reason else ""
    return f"{reason} {words('paper.unread_pages', pages=pages)}".strip() if pages else reason


def verdict(finding: Finding, words: Language) -> str:
    decision = finding.decision
    kind = "undecided" if decision is None else "correct" if decision.correction else decision.verdict
    return words("paper.added" if finding.added_by and kind == "confirm" else f"decision.{kind}")


def doubts(finding: Finding, words: Language) -> list[str]:
    return [words(f"warning.{flag}") for flag in finding.flags]


def citation_remarks(citation: Citation, words: Language) -> Iterator[str]:
    if citation.confidence is not None:
        yield words("citation.confidence", confidence=citation.confidence)
    if changed := differences(citation):
        yield words("citation.differs", differences=changed)
