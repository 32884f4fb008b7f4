"""The decisions made in runs, each under a key that a register's row has while its evidence is the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date
from functools import partial
from typing import Literal, NamedTuple

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.events import Decided, FindingAdded, RestAccepted, RunStarted
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.register import Verdict
from veredas_desktop.domain.runs import Run
from veredas_desktop.register.sites import CONDITIONS, RESULTS, Folder
from veredas_desktop.runs.history import run_to_review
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
    # The hashes of the files that the finding cites.
    files: frozenset[str]
    # What the reviewer changed, by field, with the state under "state".
    changes: Mapping[str, str]
    # The date that the run looked from.
    as_of: date
    # Only for a finding that a person added, and that therefore matches no row.
    added: Finding | None = None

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


def added_id(key: Key) -> str:
    return "a" + text_hash(repr(key))[:12]


def rulings(folder: Folder) -> dict[Key, Ruling]:
    """The latest under each key, of those whose cited files are all still in the corpus."""
    journal = folder.store.journal
    found: dict[Key, Ruling] = {}
    files = {document.sha256 for document in folder.documents}
    for run_id in journal.chains_with(Decided, FindingAdded, RestAccepted):
        head = journal.head(run_id)
        stamp = head.hash if head else ""
        for key, ruling in folder.cache.value(f"rulings {run_id}", stamp, partial(_of_run, folder, run_id)):
            if ruling.files <= files and (key not in found or found[key].verdict.at < ruling.verdict.at):
                found[key] = ruling
    return found


def _of_run(folder: Folder, run_id: str) -> list[tuple[Key, Ruling]]:
    folder.cancel.check()
    journal = folder.store.journal
    started = journal.event(next(e for e in journal.entries_of_kind(RunStarted) if e.chain == run_id))
    is_of_the_register = isinstance(started, RunStarted) and started.request.recipe in (CONDITIONS, RESULTS)
    return list(_decided(run_to_review(folder.store, run_id))) if is_of_the_register else []


def _decided(run: Run) -> Iterator[tuple[Key, Ruling]]:
    hashes = {entry.doc: entry.sha256 for entry in run.coverage.documents}
    for finding in run.findings:
        decision, first = finding.decision, next(iter(finding.citations), None)
        if not decision or finding.state == ERASED_STATE or not first or first.doc not in hashes:
            continue
        correction = decision.correction
        changes = (
            {f.name: f.value if f.kind == "date" and f.value else f.text for f in correction.fields}
            if correction
            else {}
        )
        changes |= {"state": correction.state} if correction and correction.state else {}
        verdict = Verdict(_kind(finding), decision.by, decision.at.astimezone(UTC), run.id, decision.reason)
        files = frozenset(hashes[doc] for doc in finding.documents if doc in hashes)
        as_of = run.request.as_of or verdict.at.date()
        if finding.added_by:
            key: Key = (run.request.recipe, finding.site, hashes[first.doc], first.page, first.quote)
            yield key, Ruling(verdict, files, changes, as_of, finding.model_copy(update=_UNDECIDED))
        else:
            key = _key(run.request.recipe, finding.original or finding, hashes[first.doc])
            yield key, Ruling(verdict, files, changes, as_of)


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


def _key(recipe: str, finding: Finding, file: str) -> Key:
    texts = defaultdict(str, {field.name: field.text for field in finding.fields})
    site, state = finding.site, finding.state
    if recipe == RESULTS:
        names = ("subject", "point", "sampled", "result", "unit", "limit")
        return result_key(site, file, finding.citations[0].page, *(texts[name] for name in names), state)
    if texts["row"] == "validity":
        return row_key(site, file, texts["licence_id"], state, texts["expires"], texts["renewal_requested"])
    name = texts["occurrence"] or clause_name(texts["item"], texts["subject"])
    return row_key(site, file, name, state, texts["due"], texts["delivered"])
