"""One site's part of a run. Whatever is about the run as a whole, such as its cost, stays out."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import ERASED_STATE, Signature
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import GENERIC
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.spending import Ceiling
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.withholding import Screen, Withholder
from veredas_desktop.i18n.language import Language
from veredas_desktop.questions.answer import answered
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.store import Store


def extract_of(store: Store, snapshot: Snapshot, site: str, words: Language) -> Snapshot:
    run, mark = _as_filed_now(store, snapshot.run, site), words("extract.withheld")
    entries, homes = _own_documents(run, site)
    extractions = {entry.extraction for entry in entries}

    def occurs(term: str) -> bool:
        try:
            return any(map(pages_with_term(store, term).get, extractions))
        except VeredasError:
            return False

    screen = _screen(store, run, site, homes, occurs)
    request = _request(run.request, site, screen, occurs, mark)
    terms = ", ".join(request.terms or ()) or request.regex or ""
    homes = {doc: e._replace(path=mark) if screen.names_another(e.path) else e for doc, e in homes.items()}
    keep = Withholder(site, screen, homes, mark, terms, free=run.free is not None)
    entries = [
        e._replace(path=keep.quoted(e.path), reason=e.reason and keep.message(e.reason)) for e in entries
    ]
    own = {entry.doc for entry in snapshot.run.coverage.documents if entry.site == site}
    changes = tuple(
        replace(c, path=keep.quoted(c.path)) for c in run.changes if c.site == site or c.doc in own
    )
    part = Run(
        *(run.id, request, run.status, run.started),
        seconds=0,
        model=run.model,
        destination=run.destination,
        ceiling=Ceiling(),
        reason=run.reason and message("extract.incomplete"),
        answer=(),
        coverage=Coverage(documents=tuple(entries)),
        steps=(),
        findings=tuple(map(keep.finding, filter(keep.concerns, run.findings))),
        signatures=tuple(_signature(signature, screen, words) for signature in run.signatures),
        stale=bool(changes),
        changes=changes,
        free=run.free,
        acts=tuple(filter(None, map(keep.act, run.acts))),
        superseded=tuple(map(keep.finding, filter(keep.concerns, run.superseded))),
    )
    limits = (row for row in snapshot.limits if row.site in ("", site))
    return Snapshot(
        run=_with_answer(part),
        made=snapshot.made,
        head=snapshot.head,
        problems=(message("extract.unsound"),) if snapshot.problems else (),
        readers=snapshot.readers,
        calendar=snapshot.calendar,
        limits=tuple(
            row for row in limits if not screen.hints_at_another(" ".join(map(str, dict(row).values())))
        ),
        notes=tuple(
            note
            for note in snapshot.notes
            if _is_for(note, site) and not screen.hints_at_another(words.say(note))
        ),
        site=site,
        cautions=tuple(_cautions(run, site, homes)),
        confidential=screen.names_another,
    )


def _as_filed_now(store: Store, run: Run, site: str) -> Run:
    """A document that was since found to be another site's is that site's, unless this one was renamed."""
    now = {document.id: document.site for document in store.documents.all()}
    if site not in now.values():
        return run
    entries = (
        e._replace(site=now.get(e.doc) or site) if e.site == site else e for e in run.coverage.documents
    )
    return replace(run, coverage=Coverage.model_construct(documents=tuple(entries)))


def _own_documents(run: Run, site: str) -> tuple[list[Covered], dict[str, Covered]]:
    """The site's entries, and the one that stands for each id.

    A file that two sites hold was read under one of them. What a model lists from it holds for both, but
    what a recipe concludes rests on that site's other documents too.
    """
    holds_for_both = run.free is not None or run.request.recipe == GENERIC
    first_copies = {entry.extraction: entry for entry in run.coverage.selected}
    entries, homes = [], {}
    for entry in (entry for entry in run.coverage.documents if entry.site == site):
        first = first_copies.get(entry.extraction)
        if entry.outcome is not Outcome.DUPLICATE:
            shown = entry
        elif first and first.site == site:
            shown = entry._replace(reason=message("covered.same_as", path=first.path))
        elif first and holds_for_both:
            shown = entry._replace(outcome=first.outcome, reason=first.reason)
            homes[first.doc] = first_copies[entry.extraction] = shown
        else:
            shown = entry._replace(outcome=Outcome.NOT_READ, reason=message("extract.read_elsewhere"))
        homes[entry.doc] = shown
        entries.append(shown)
    return entries, homes


def _screen(
    store: Store, run: Run, site: str, homes: dict[str, Covered], occurs: Callable[[str], bool]
) -> Screen:
    then = [(entry.doc, entry.path, entry.site) for entry in run.coverage.documents]
    known = [*then, *((document.id, document.path, document.site) for document in store.documents.all())]
    sites = {*(owner for _, _, owner in known), *(run.request.sites or ()), *(e.site for e in run.erasures)}
    foreign = [(doc, path) for doc, path, owner in known if owner != site]
    findings = (f.id for f in run.findings if f.site != site and f.documents.isdisjoint(homes))
    return Screen(
        site,
        own_paths=(path for _, path, owner in known if owner == site),
        others=[name for name in sites if name and name != site],
        paths=(path for _, path in foreign),
        ids=(*(doc for doc, _ in foreign if doc not in homes), *findings),
        is_own_word=occurs,
    )


def _request(
    request: Request, site: str, screen: Screen, occurs: Callable[[str], bool], mark: str
) -> Request:
    """Of a withheld question's terms, only those that chose something of this site's are shown."""
    secret = screen.hints_at_another(request.question)
    terms = (
        mark if screen.hints_at_another(term) or (secret and not occurs(term)) else term
        for term in request.terms or ()
    )
    fields = (f for f in request.fields if not screen.hints_at_another(f"{f.name} {f.description}"))
    stages = request.stages or ()
    return Request(
        question=mark if secret else request.question,
        mode=request.mode,
        recipe=request.recipe,
        sites=(site,),
        terms=tuple(dict.fromkeys(terms)),
        regex=request.regex and (mark if secret or screen.hints_at_another(request.regex) else request.regex),
        near=request.near,
        as_of=request.as_of,
        fields=() if secret else tuple(fields),
        chunk_tokens=request.chunk_tokens,
        stages=() if any(screen.hints_at_another(f"{s.name} {s.values}") for s in stages) else stages,
        notes=request.notes,
        attempts=request.attempts,
    )


def _signature(signature: Signature, screen: Screen, words: Language) -> Signature:
    """A reservation is about the whole run, unless it says that it is about this site."""
    if not signature.reservation or screen.names_only_this(signature.reservation):
        return signature
    return signature.model_copy(update={"reservation": words("extract.reservation")})


def _is_for(note: Message, site: str) -> bool:
    scope = note.params.get("scope")
    return scope == site or isinstance(scope, Message)


def _with_answer(part: Run) -> Run:
    part = answered(part)
    if part.free and not part.findings:
        return replace(part, answer=(message("extract.no_findings"), *part.answer[1:]))
    return part


def _cautions(run: Run, site: str, homes: dict[str, Covered]) -> Iterator[Message]:
    if run.files_not_loaded:
        yield message("extract.not_loaded")
    if any(entry.site is None for entry in run.coverage.unreadable):
        yield message("extract.unfiled_unreadable")
    if any(f.site is None and not f.documents and f.state != ERASED_STATE for f in run.standing):
        yield message("extract.unplaced_findings")
    missed = {item.doc for sample in run.samples for item in sample.items if item.missed}
    for doc in sorted(missed & homes.keys()):
        yield message("extract.missed", path=homes[doc].path)
    if any(not homes.keys().isdisjoint(erasure.documents) for erasure in run.erasures):
        yield message("extract.erased")
