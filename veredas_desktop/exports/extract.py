"""One site's part of a run. Whatever is about the run as a whole, such as its cost, stays out."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import ERASED_STATE, Signature
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import GENERIC
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import Act, Conclusion
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.spending import Ceiling
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.withholding import Screen, Withholder, term_test
from veredas_desktop.i18n.language import Language
from veredas_desktop.questions.answer import answered
from veredas_desktop.store import Store

_SAME_FOR_EVERY_SITE = (
    "kind",
    "types",
    "subject",
    "states",
    "since",
    "until",
    "any_date",
    "every",
    "counted",
)


def extract_of(store: Store, snapshot: Snapshot, site: str, words: Language) -> Snapshot:
    common = set(snapshot.run.request.common_sites).intersection(store.documents.common_sites())
    run, mark = _as_own(_as_filed_now(store, snapshot.run, site), common, site), words("extract.withheld")
    entries, homes = _own_documents(run, site)
    occurs = term_test(store, {entry.extraction for entry in entries})
    screen = _screen(store, run, site, common, homes, occurs)
    request = _request(run.request, site, screen, occurs, mark, {entry.path for entry in entries})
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
    concluded = _conclusion(run, site, screen, words)
    findings = tuple(map(keep.finding, filter(keep.concerns, run.findings)))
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
        findings=findings,
        signatures=tuple(_signature(then, keep, screen, words) for then in run.as_signed),
        ranked=run.ranked,
        conclusion_by_reviewer=concluded,
        second_review=keep.second_review(run.second_review, {finding.id for finding in findings}),
        stale=bool(changes),
        changes=changes,
        free=run.free,
        acts=tuple(filter(None, (_act(act, keep, words) for act in run.acts))),
        facts=tuple(filter(None, map(keep.fact, run.facts))),
        superseded=tuple(map(keep.finding, filter(keep.concerns, run.superseded))),
    )
    limits = (row for row in snapshot.limits if row.site in ("", site))
    return Snapshot(
        run=_with_answer(part, run, homes),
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


def _as_own(run: Run, common: Set[str], site: str) -> Run:
    """What is common to all sites is this one's too, and its answer may stand on it."""
    if not common:
        return run
    entries = (e._replace(site=site) if e.site in common else e for e in run.coverage.documents)
    findings = (f.model_copy(update={"site": site}) if f.site in common else f for f in run.findings)
    return replace(run, coverage=Coverage.model_construct(documents=tuple(entries)), findings=tuple(findings))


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
    store: Store,
    run: Run,
    site: str,
    common: Set[str],
    homes: dict[str, Covered],
    occurs: Callable[[str], bool],
) -> Screen:
    then = [(entry.doc, entry.path, entry.site) for entry in run.coverage.documents]
    known = [*then, *((document.id, document.path, document.site) for document in store.documents.all())]
    known = [(doc, path, site if owner in common else owner) for doc, path, owner in known]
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
    request: Request, site: str, screen: Screen, occurs: Callable[[str], bool], mark: str, paths: Set[str]
) -> Request:
    """Of a withheld question's terms, only those that chose something of this site's are shown."""
    secret = screen.hints_at_another(request.question)
    fields = (f for f in request.fields if not screen.hints_at_another(f"{f.name} {f.description}"))
    stages = request.stages or ()

    def screened(texts: Sequence[str] | None) -> tuple[str, ...]:
        """They are words of the question, so they are withheld with it unless this site has them too."""
        shown = (mark if screen.hints_at_another(t) or (secret and not occurs(t)) else t for t in texts or ())
        return tuple(dict.fromkeys(shown))

    named = (mark if screen.names_another(p) else p for p in request.documents or () if p in paths)
    return Request(
        question=mark if secret else request.question,
        mode=request.mode,
        recipe=request.recipe,
        sites=(site,),
        terms=screened(request.terms),
        regex=request.regex and (mark if secret or screen.hints_at_another(request.regex) else request.regex),
        near=request.near,
        as_of=request.as_of,
        fields=() if secret else tuple(fields),
        chunk_tokens=request.chunk_tokens,
        stages=() if any(screen.hints_at_another(f"{s.name} {s.values}") for s in stages) else stages,
        notes=request.notes,
        attempts=request.attempts,
        documents=request.documents and (tuple(named) or (mark,)),
        parameters=screened(request.parameters),
        items=screened(request.items),
        not_applied=screened(request.not_applied),
        **{name: getattr(request, name) for name in _SAME_FOR_EVERY_SITE},
    )


def _signature(as_signed: Run, keep: Withholder, screen: Screen, words: Language) -> Signature:
    """A reservation is about the whole run, unless it says that it is about this site."""
    signature, changes = as_signed.signatures[-1], dict[str, object]()
    if signature.reservation and not screen.names_only_this(signature.reservation):
        changes["reservation"] = words("extract.reservation")
    if signature.checked is not None:
        own = replace(as_signed, findings=tuple(filter(keep.concerns, as_signed.findings)))
        changes |= {"checked": own.checked_count(signature.by), "findings": len(own.under_review)}
    return signature.model_copy(update=changes)


def _conclusion(run: Run, site: str, screen: Screen, words: Language) -> Conclusion | None:
    """Likewise, unless the run is of this site alone."""
    if (written := run.conclusion_by_reviewer) is None:
        return None
    is_alone = {e.site for e in run.coverage.documents if e.outcome is not Outcome.OUT_OF_SCOPE} == {site}
    if screen.names_only_this(written.text) or (is_alone and not screen.hints_at_another(written.text)):
        return written
    return Conclusion(words("extract.conclusion"), written.by, written.at)


def _act(act: Act, keep: Withholder, words: Language) -> Act | None:
    """Writing a conclusion stays, without its text, so that an unsigned one makes the extract a draft."""
    if (act.undoes or act).kind != "conclude":
        return keep.act(act)
    undoes = act.undoes and _act(act.undoes, keep, words)
    return replace(act, number=0, text=act.text and words("extract.withheld"), undoes=undoes)


def _is_for(note: Message, site: str) -> bool:
    scope = note.params.get("scope")
    return scope == site or isinstance(scope, Message)


def _with_answer(part: Run, whole: Run, homes: dict[str, Covered]) -> Run:
    """The site's own answer. It must not say "no" or "none" where the site was not wholly read."""
    is_erased = any(not homes.keys().isdisjoint(erasure.documents) for erasure in whole.erasures)
    has_gap = is_erased or part.coverage.having(Outcome.NOT_READ)
    status = RunStatus.PARTIAL if has_gap and part.status is RunStatus.COMPLETE else part.status
    done = answered(replace(part, status=status))
    answer = tuple(map(_without_ranks, done.answer))
    if part.free and not part.findings:
        answer = (message("extract.no_findings"), *answer[1:])
    result = done.result._replace(parts=answer[: len(done.result.parts)])
    return replace(part, answer=answer, result=result, ranked=None)


def _without_ranks(said: Message) -> Message:
    """The passages were ranked and counted over every site."""
    if said.code in ("gap.ranked", "result.ranked"):
        return message("extract.ranked")
    params = {name: _without_ranks(v) if isinstance(v, Message) else v for name, v in said.params.items()}
    return message(said.code, **params)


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
