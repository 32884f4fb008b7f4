"""A snapshot of a run, and the wording that the working paper and the workbook share."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from itertools import groupby
from typing import Literal

from veredas_desktop.custody.verification import run_problems
from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.facts import SUPPLIED, SuppliedFact, fact_message, rests_on
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import Conclusion
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.settings import CalendarSettings, ModelLimits
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.i18n.language import Language, catalogue
from veredas_desktop.i18n.review_wording import change_text
from veredas_desktop.i18n.wording import differences, fields_text, understood_parts
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store

Standing = Literal["draft", "queried", "amended", "prepared", "reviewed", "unsound"]


@dataclass(frozen=True)
class Snapshot:
    """All that an export tells of a run, read at one moment. With a `site`, `run` is only its part."""

    run: Run
    made: datetime
    head: str
    # Why the run does not verify.
    problems: tuple[Message, ...]
    # With their prices. A resumed run may have had more than one reader.
    readers: tuple[ModelLimits, ...]
    calendar: CalendarSettings
    limits: tuple[LimitRow, ...]
    # The notes that the models were given.
    notes: tuple[Message, ...]
    records: int | None = None
    site: str | None = None
    cautions: tuple[Message, ...] = ()
    # The PDF will carry a certificate's signature.
    is_certified: bool = False
    # Whether a page's text holds anything that this paper may not show.
    confidential: Callable[[str], bool] = lambda text: False

    @cached_property
    def standing(self) -> Standing:
        """It shows the run as it is now, so a change since the last signature makes it a draft again."""
        if self.problems:
            return "unsound"
        if not self.run.signatures:
            return "draft"
        if self.run.second_review.returned or self.run.second_review.open_points:
            return "queried"
        if self.run.unsigned_addenda:
            return "amended"
        return "reviewed" if any(s.role == "reviewer" for s in self.run.signatures) else "prepared"

    @cached_property
    def numbered(self) -> list[tuple[int, Finding]]:
        """The same in the PDF and the workbook. Rejected ones keep theirs, and `outside` ones come last."""
        return list(enumerate(sorted(self.run.findings, key=lambda finding: finding.outside), 1))

    @cached_property
    def inside(self) -> list[tuple[int, Finding]]:
        return [pair for pair in self.numbered if not pair[1].outside]

    @cached_property
    def outside(self) -> list[tuple[int, Finding]]:
        """The rows that the question does not ask about."""
        return self.numbered[len(self.inside) :]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {finding.id: number for number, finding in self.numbered}

    @cached_property
    def documents(self) -> dict[str, Covered]:
        """Those out of scope are other sites' business, and are only ever counted."""
        entries = self.run.coverage.documents
        return {entry.doc: entry for entry in entries if entry.outcome is not Outcome.OUT_OF_SCOPE}


def snapshot_of(store: Store, run: Run) -> Snapshot:
    with store.snapshot():
        # Read again, so that the head is that of what is printed even while someone goes on reviewing.
        return _snapshot_of(store, replace(load_run(store, run.id), stale=run.stale, changes=run.changes))


def _snapshot_of(store: Store, run: Run) -> Snapshot:
    entries = store.journal.entries(run.id)
    kinds = (events.RunStarted.KIND, events.Resumed.KIND, events.Planned.KIND)
    opening = [store.journal.event(entry) for entry in entries if entry.kind in kinds]
    readers = (event.model for event in opening if isinstance(event, events.RunStarted | events.Resumed))
    plan = next((event for event in reversed(opening) if isinstance(event, events.Planned)), None)
    sites = {"", *(entry.site for entry in run.coverage.documents if entry.outcome != Outcome.OUT_OF_SCOPE)}
    return Snapshot(
        run=run,
        made=datetime.now(UTC),
        head=entries[-1].hash,
        records=len(entries),
        problems=tuple(run_problems(store, run.id)),
        readers=tuple(dict.fromkeys(readers)),
        calendar=run.free.calendar if run.free else plan.calendar if plan else CalendarSettings(),
        limits=tuple(row for row in (plan.limits if plan else ()) if row.site in sites),
        notes=tuple(step.summary for step in run.steps if step.kind == "note"),
    )


# The parts of an answer that a reader must not pass over.
_CAUTIONS = frozenset(
    f"answer.{name}"
    for name in "draft unsupported incomplete not_read files_not_loaded unreadable before_review".split()
) | {"answer.without_a_site", "erased.site", "erased.documents", "result.ranked", "extract.ranked"}
_NOT_APPLIED = "result.not_applied"
_STAMPS = {
    "draft": "paper.draft",
    "queried": "paper.draft",
    "amended": "paper.draft",
    "unsound": "paper.unsound",
}
_SHOWN, _MOST_RANGES = 5, 30
# The titles of what `fact_texts` gives, with their widths in characters.
FACT_COLUMNS = {"handover.about": 30, "handover.fact": 70, "register_column.proof": 36}


def product() -> str:
    try:
        return f"Veredas Desktop {version('veredas-desktop')}"
    except PackageNotFoundError:
        return "Veredas Desktop"


def title(snapshot: Snapshot, words: Language) -> str:
    return words("extract.title", site=snapshot.site) if snapshot.site else words("paper.title")


def stamp(snapshot: Snapshot, words: Language) -> str:
    """Empty for a paper that is signed as it stands."""
    return words(_STAMPS[snapshot.standing]) if snapshot.standing in _STAMPS else ""


def time_zone(snapshot: Snapshot) -> str:
    offset = snapshot.made.astimezone().strftime("%z")
    return f"UTC{offset[:3]}:{offset[3:]}"


def not_applied(snapshot: Snapshot, words: Language) -> list[str]:
    return [words.say(part) for part in snapshot.run.answer if part.code == _NOT_APPLIED]


def grounds(snapshot: Snapshot, words: Language) -> list[str]:
    """The rest of the direct answer, after its headline, and the numbers of the findings behind it."""
    run = snapshot.run
    said = [words.say(part) for part in run.result.parts[1:] if part.code != _NOT_APPLIED]
    if run.request.kind and (behind := sorted({snapshot.numbers[key] for key in run.result.findings})):
        said.append(words("paper.rests_on", count=len(behind), numbers=_ranges(behind)))
    return said


def _ranges(numbers: Sequence[int]) -> str:
    """Such as "1–3, 7"."""
    runs = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    texts = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(texts[:_MOST_RANGES] + ["…"] * (len(texts) > _MOST_RANGES))


def remarks(snapshot: Snapshot, words: Language) -> list[str]:
    rest = snapshot.run.answer[len(snapshot.run.result.parts) :]
    return [words.say(part) for part in rest if part.code not in _CAUTIONS]


def understood(snapshot: Snapshot, words: Language) -> list[tuple[str, str]]:
    """How the question was taken, but for the parts that are told elsewhere."""
    parts = understood_parts(snapshot.run.request, words)
    if "kind" in parts:
        parts["kind"] = words("paper.kind"), parts["kind"][1]
    return [part for name, part in parts.items() if name not in ("recipe", "sites", "not_applied")]


def concluded_by(conclusion: Conclusion, words: Language) -> str:
    signed = f"{conclusion.by}, {words.moment(conclusion.at)}"
    return f"{signed}. {words('reviewed.conclusion_overtaken')}" if conclusion.overtaken else signed


def verdicts(snapshot: Snapshot, words: Language) -> Iterator[tuple[str, str, str]]:
    """For "which documents": each one's path, its verdict, and the numbers of the findings behind that."""
    for each in snapshot.run.result.documents:
        behind = sorted(snapshot.numbers[key] for key in each.findings)
        is_a_guess = each.verdict == "yes" and snapshot.run.answer[0].code == "result.candidates"
        yield (
            each.path,
            words("paper.candidate" if is_a_guess else f"paper.verdict_{each.verdict}"),
            _ranges(behind),
        )


def supplied_facts(snapshot: Snapshot) -> Iterator[tuple[SuppliedFact, str]]:
    """Each fact that the run was given, with the numbers of the findings that rest on it."""
    resting = [(number, finding) for number, finding in snapshot.numbered if SUPPLIED in finding.flags]
    for fact in snapshot.run.facts:
        yield fact, _ranges([number for number, finding in resting if rests_on(finding, fact)])


def fact_texts(fact: SuppliedFact, words: Language) -> tuple[str, str, str]:
    """What it is about, who said what and why, and the document that shows it."""
    cited = fact.citation
    proof = evidence(cited.path or "", cited.page, words) if cited else words("handover.no_document")
    return fact.name, words.say(fact_message(fact)), proof


def evidence(path: str, page: int | None, words: Language, cell: str | None = None) -> str:
    return ", ".join(filter(None, (path, words("handover.page", page=page) if page else "", cell)))


def outcome_name(entry: Covered, words: Language) -> str:
    return words("paper.by_rank" if entry.by_rank else f"outcome.{entry.outcome}")


def why_outside(finding: Finding, words: Language) -> str:
    return ", ".join(words(f"misses.{name}") for name in finding.misses)


def cautions(snapshot: Snapshot, words: Language) -> Iterator[str]:
    run = snapshot.run
    yield from (f"{words('paper.unsound')}: {words.say(problem)}" for problem in snapshot.problems[:_SHOWN])
    yield from (words.say(part) for part in run.answer[1:] if part.code in _CAUTIONS)
    yield from map(words.say, snapshot.cautions)
    if run.stale:
        changes = [change_text(change, words) for change in run.changes[:_SHOWN]]
        changes += ["…"] * (len(run.changes) > _SHOWN)
        yield words("paper.stale", changes="; ".join(dict.fromkeys(changes)) or "—")


def scope(request: Request, words: Language) -> str:
    return words.say(request.scope) if request.scope else words("step.all_sites").capitalize()


def method_facts(snapshot: Snapshot, words: Language) -> Iterator[tuple[str, str]]:
    run, request = snapshot.run, snapshot.run.request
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
    if run.free or "calendar" in recipe_named(request.recipe).uses:
        yield words("paper.calendar"), _calendar(snapshot, words)
    if run.free:
        yield words("step_kind.sandbox"), words(f"plan.sandbox_{run.free.sandbox}")
    places = dict.fromkeys([run.destination, *([run.free.destination] if run.free else [])])
    yield words("paper.destination"), "; ".join(words.say(place.summary) for place in places)


def _calendar(snapshot: Snapshot, words: Language) -> str:
    calendar = snapshot.calendar
    days = [
        words("paper.national_holidays"),
        *([words("paper.state_holidays", state=calendar.state)] if calendar.state else []),
        *[words("paper.carnival")] * calendar.carnival,
        *["Corpus Christi"] * calendar.corpus_christi,
        *(day if isinstance(day, str) else words.day(day) for day in calendar.holidays),
    ]
    return words("paper.rolls" if calendar.roll_forward else "paper.does_not_roll", days=", ".join(days))


def models(snapshot: Snapshot, words: Language) -> list[tuple[str, ModelLimits]]:
    root = [(words("paper.writes_code"), snapshot.run.free.root)] if snapshot.run.free else []
    return [*root, *((words("paper.reads"), reader) for reader in snapshot.readers)]


def exact(amount: Decimal, words: Language) -> str:
    """A price or a cost with all its decimals, so that the sums can be done again."""
    return words.number(amount, max(2, len(f"{amount.normalize():f}".partition(".")[2])))


def command(request: Request) -> str:
    """Asks the same again, reusing no reading."""
    given = request.model_copy(update={"fresh": True}).arguments()
    return shlex.join(["veredas", "ask", *given, "--", request.question])


def gap(entry: Covered, words: Language) -> str:
    """Why a document was not wholly read."""
    pages = ", ".join(map(str, entry.unread_pages))
    reason = words.say(entry.reason) if entry.reason else ""
    return f"{reason} {words('paper.unread_pages', pages=pages)}".strip() if pages else reason


def verdict(finding: Finding, words: Language) -> str:
    decision = finding.decision
    if decision is None and finding.misses:
        return words("paper.needs_none")
    if decision and decision.by_sample:
        return words("decision.by_sample")
    kind = "undecided" if decision is None else "correct" if decision.correction else decision.verdict
    return words("paper.added" if finding.added_by and kind == "confirm" else f"decision.{kind}")


def doubts(finding: Finding, words: Language) -> list[str]:
    return [words("paper.unsure")] * finding.unsure + [words(f"warning.{flag}") for flag in finding.flags]


def citation_remarks(citation: Citation, words: Language) -> Iterator[str]:
    if citation.confidence is not None:
        yield words("citation.confidence", confidence=citation.confidence)
    if changed := differences(citation):
        yield words("citation.differs", differences=changed)
