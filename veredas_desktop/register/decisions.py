"""The decisions made in runs, each under a key that a register's row has while its evidence is the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from datetime import UTC, date
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.events import Decided, FindingAdded, RestAccepted, ReviewEvent, RunStarted
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.register import Cause, Unapplied, Verdict
from veredas_desktop.domain.runs import Run
from veredas_desktop.register.evidence import Cited, Evidence
from veredas_desktop.register.sites import CONDITIONS, RESULTS, Folder
from veredas_desktop.runs.history import Replay, run_to_review
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.text.folding import folded_words

# Time alone leads from one of these states to another, and changes no evidence.
_BY_THE_DATE = {
    **dict.fromkeys(("upcoming", "overdue"), "open"),
    **dict.fromkeys(("valid", "renewal_overdue", "extended", "expired"), "judged"),
}
Key = tuple[object, ...] | str


class Ruling(NamedTuple):
    verdict: Verdict
    recipe: str
    site: str | None
    # The first is in the file that gives the row.
    cited: tuple[Cited, ...]
    # The rest of its key, after the site and that file.
    identity: tuple[Any, ...]
    # What it is about, in terms that outlast a change of the file or of the site's name.
    subject: tuple[str, ...]
    statement: str
    # A condition's text and deadline, which may have grown beyond the lines that were cited.
    wording: tuple[str, str]
    # What the reviewer changed, by field, with the state under "state".
    changes: Mapping[str, str]
    # The date that the run looked from.
    as_of: date
    # Only for a finding that a person added, and that therefore matches no row. It has its row's id.
    added: Finding | None = None
    # One of its files has been saved again, with the cited lines as they were.
    is_carried: bool = False

    def key(self, file: str) -> Key:
        if self.added:
            return self.recipe, self.site, file, *self.identity
        return (result_key if self.recipe == RESULTS else row_key)(self.site, file, *self.identity)

    def fits(self, *wording: str) -> bool:
        return not self.is_carried or " ".join(wording).split() == " ".join(self.wording).split()

    def unapplied(self, site: str | None, cause: Cause, path: str) -> Unapplied:
        verdict = self.verdict
        key = text_hash(repr((verdict.run, verdict.at.isoformat(), self.site, self.identity, cause)))[:12]
        what = message(f"register_verdict.{verdict.kind}", by=verdict.by)
        return Unapplied(f"u{key}", site, self.statement, what, cause, path, verdict.run)

    def state(self, computed: str, if_rejected: str) -> str:
        """A rejection says that the machine's state is wrong, and not what the right one is."""
        return self.changes.get("state", computed) if self.verdict.confirmed_by else if_rejected

    def day(self, name: str, unchanged: date | None) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self.changes[name]) if name in self.changes else unchanged
        return None


def row_key(site: str | None, file: str, name: str, state: str, *days: date | str | None) -> Key:
    """`name` is the id of a licence or an occurrence, or what `clause_name` gives."""
    return site, file, name, _BY_THE_DATE.get(state, state), *(str(day or "") for day in days)


def clause_name(item: str | None, text: str) -> str:
    """Findings of the first format carry no ids, and are known by their number or their opening words."""
    return item or " ".join(folded_words(text)[:12])


def result_key(site: str | None, file: str, page: int | None, *texts: str) -> str:
    """`texts` are the parameter, point, date, result, unit, limit and state."""
    return "m" + text_hash(repr((site, file, page, texts)))[:15]


class Decisions:
    """Those of all runs, against the corpus as it is now."""

    def __init__(self, folder: Folder) -> None:
        self._folder, journal, evidence = folder, folder.store.journal, Evidence(folder)
        self._all: list[tuple[Key, Ruling]] = []
        self._lapsed: list[tuple[Ruling, Cause, str]] = []
        self._unsigned: list[Ruling] = []
        unsigned = journal.unsigned_imports()
        for run_id in journal.chains_with(Decided, FindingAdded, RestAccepted):
            head = journal.head(run_id)
            stamp = head.hash if head else ""
            own = every = folder.cache.value(f"rulings {run_id}", stamp, partial(_of_run, folder, run_id))
            if positions := unsigned.get(run_id):
                read = partial(_of_run, folder, run_id, positions)
                own = folder.cache.value(f"signed rulings {run_id}", stamp, read)
                counted = {(key, ruling.verdict) for key, ruling in own}
                self._unsigned += (ruling for key, ruling in every if (key, ruling.verdict) not in counted)
            self._all += own
        self._all.sort(key=lambda pair: pair[1].verdict.at)
        # The latest under each key, of those whose citations stand.
        self.rulings: dict[Key, Ruling] = {}
        for key, ruling in self._all:
            if evidence.is_untouched(ruling.cited):
                self.rulings[key] = ruling
            elif fault := evidence.fault(ruling.cited):
                self._lapsed.append((ruling, *fault))
            else:
                file = evidence.file_now(ruling.cited[0].file)
                self.rulings[ruling.key(file)] = ruling._replace(is_carried=True)

    def unapplied(self, applied: Set[Key], unread: Set[str], as_of: date) -> Iterator[Unapplied]:
        """Those that await a signature, and those that a change of files undid and no later run made again.

        `applied` are the keys that rows of licences and obligations have taken.
        """
        yield from (ruling.unapplied(self._site_now(ruling), "unsigned", "") for ruling in self._unsigned)
        carried = {key: r for key, r in self.rulings.items() if r.is_carried and not r.added}
        ids = [key for key in carried if isinstance(key, str)]
        results = {each.id for each in self._folder.store.derived.results(date.max.isoformat(), id=ids)}
        lapsed = list(self._lapsed)
        for key, ruling in carried.items():
            # An unread file gives no rows yet, and an earlier date may give others.
            can_tell = as_of >= ruling.as_of and not any(each.file.doc in unread for each in ruling.cited)
            if can_tell and key not in applied and key not in results:
                lapsed.append((ruling, "row", ruling.cited[0].file.path))
        for ruling, cause, path in lapsed:
            site = self._site_now(ruling)
            is_void = ruling.added and not ruling.verdict.confirmed_by
            if not is_void and self._last_runs[site, ruling.subject] == ruling.verdict.run:
                yield ruling.unapplied(site, cause, path)

    @cached_property
    def _last_runs(self) -> Mapping[object, str]:
        return {(self._site_now(ruling), ruling.subject): ruling.verdict.run for _, ruling in self._all}

    def _site_now(self, ruling: Ruling) -> str | None:
        return self._folder.site_now(ruling.site, ruling.cited[0].file.doc)


def _of_run(folder: Folder, run_id: str, left_out: Set[int] = frozenset()) -> list[tuple[Key, Ruling]]:
    folder.cancel.check()
    journal = folder.store.journal
    started = journal.event(next(e for e in journal.entries_of_kind(RunStarted) if e.chain == run_id))
    is_of_the_register = isinstance(started, RunStarted) and started.request.recipe in (CONDITIONS, RESULTS)
    if not is_of_the_register:
        return []
    return list(
        _decided(_without(folder, run_id, left_out) if left_out else run_to_review(folder.store, run_id))
    )


def _without(folder: Folder, run_id: str, positions: Set[int]) -> Run:
    """The run as it would be without the acts of review at these positions."""
    journal = folder.store.journal
    entries = journal.entries(run_id)
    replay = Replay(run_id, entries[0].time)
    for entry, event in zip(entries, journal.events(entries), strict=True):
        if entry.position not in positions or not isinstance(event, ReviewEvent):
            replay.apply(event, entry.position, entry.time)
    return replay.unanswered(alive=False)


def _decided(run: Run) -> Iterator[tuple[Key, Ruling]]:
    files, recipe = {entry.doc: entry for entry in run.coverage.documents}, run.request.recipe
    for finding in run.findings:
        decision, first = finding.decision, next(iter(finding.citations), None)
        if not decision or finding.state == ERASED_STATE or not first or first.doc not in files:
            continue
        recorded = finding.original or finding
        texts = defaultdict(str, {field.name: field.text for field in recorded.fields})
        if texts["row"] == "note":
            # The register has no such rows.
            continue
        correction = decision.correction
        changes = (
            {f.name: f.value if f.kind == "date" and f.value else f.text for f in correction.fields}
            if correction
            else {}
        )
        changes |= {"state": correction.state} if correction and correction.state else {}
        verdict = Verdict(_kind(finding), decision.by, decision.at.astimezone(UTC), run.id, decision.reason)
        ruling = Ruling(
            verdict=verdict,
            recipe=recipe,
            site=finding.site,
            cited=tuple(
                Cited(files[c.doc], c.spans * bool(c.quote)) for c in finding.citations if c.doc in files
            ),
            identity=_identity(recipe, recorded, texts),
            subject=_subject(texts),
            statement=finding.statement,
            wording=(texts["subject"], texts["deadline"]),
            changes=changes,
            as_of=run.request.as_of or verdict.at.date(),
            added=finding if finding.added_by else None,
        )
        key = ruling.key(files[first.doc].sha256)
        if ruling.added:
            row_id = "a" + text_hash(repr(key))[:12]
            ruling = ruling._replace(added=finding.model_copy(update=_UNDECIDED | {"id": row_id}))
        yield key, ruling


_UNDECIDED: dict[str, object] = {"decision": None, "notes": (), "original": None}


def _kind(finding: Finding) -> Literal["confirmed", "corrected", "sampled", "added", "rejected"]:
    if not finding.stands:
        return "rejected"
    if finding.added_by:
        return "added"
    return (
        "corrected"
        if finding.original
        else "sampled"
        if finding.decision and finding.decision.by_sample
        else "confirmed"
    )


def _identity(recipe: str, finding: Finding, texts: Mapping[str, str]) -> tuple[Any, ...]:
    first, state = finding.citations[0], finding.state
    if finding.added_by:
        return first.page, first.quote, texts["subject"]
    if recipe == RESULTS:
        names = ("subject", "point", "sampled", "result", "unit", "limit")
        return first.page, *(texts[name] for name in names), state
    if texts["row"] == "validity":
        return texts["licence_id"], state, texts["expires"], texts["renewal_requested"]
    name = texts["occurrence"] or clause_name(texts["item"], texts["subject"])
    return name, state, texts["due"], texts["delivered"]


def _subject(texts: Mapping[str, str]) -> tuple[str, ...]:
    name, occurrence = texts["item"] or texts["subject"], texts["occurrence"].partition("-")[2]
    return texts["licence"], name, occurrence, texts["point"], texts["sampled"]
