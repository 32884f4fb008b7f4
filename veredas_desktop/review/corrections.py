"""Correcting a finding, and adding one that the run missed. The machine's original is always kept."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided, FindingAdded
from veredas_desktop.domain.findings import (
    UNJUDGED,
    Correction,
    Decision,
    Excerpt,
    FieldValue,
    Finding,
)
from veredas_desktop.domain.listing import states_to_choose
from veredas_desktop.domain.review import person
from veredas_desktop.domain.runs import Run
from veredas_desktop.evidence.values import typed_value, value_flag
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.i18n.review_wording import restated
from veredas_desktop.review.decisions import covered_of, finding_of, record_about, typed
from veredas_desktop.review.excerpts import cite_excerpt
from veredas_desktop.review.facts import consequence
from veredas_desktop.runs.history import run_to_review
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def check_state(state: str) -> None:
    if state not in states_to_choose():
        raise VeredasError(
            "refused.no_such_state", state=one_line(state), known=", ".join(states_to_choose())
        )


def correct(
    store: Store,
    run_id: str,
    finding_id: str,
    by: str,
    texts: Mapping[str, str],
    state: str | None,
    statement: str | None,
    reason: str | None,
) -> Decision:
    """Changes the finding as it now stands, and confirms it."""
    by = person(by)
    texts, state = _with_consequences(store, run_to_review(store, run_id), finding_id, by, texts, state)
    with store.transaction():
        run = run_to_review(store, run_id)
        finding = finding_of(run, finding_id)
        correction = correction_of(finding, texts, state, statement)
        if correction == (finding.decision.correction if finding.decision else None):
            raise VeredasError("refused.nothing_corrected")
        decision = Decision(
            finding=finding_id,
            verdict="confirm",
            by=by,
            reason=typed(reason),
            at=datetime.now(UTC),
            correction=correction,
        )
        record_about(store, run, finding, Decided(decision=decision))
    return decision


def _with_consequences(
    store: Store, run: Run, finding_id: str, by: str, texts: Mapping[str, str], state: str | None
) -> tuple[Mapping[str, str], str | None]:
    """Adds the due date and the state that follow from a corrected start, deadline or delivery."""
    finding = finding_of(run, finding_id)
    now = {field.name: field.text for field in finding.fields}
    changed = {name: text for name, text in texts.items() if text != now.get(name, "")}
    if "due" in changed or changed.keys().isdisjoint(("start", "deadline", "delivered")):
        return texts, state
    earlier = finding.decision.correction.fields if finding.decision and finding.decision.correction else ()
    if computed := consequence(store, run, finding, {f.name: f.text for f in earlier} | changed, by):
        due = next((field.text for field in computed.fields if field.name == "due"), "")
        return {**texts, "due": due}, computed.state if state in (None, finding.state) else state
    return texts, state


def correction_of(
    finding: Finding, texts: Mapping[str, str], state: str | None, statement: str | None
) -> Correction | None:
    """All that would then differ from the original. None if the changes lead back to it."""
    original = finding.original or finding
    if state not in (None, original.state):
        check_state(state or "")
    first = {field.name: field for field in original.fields}
    fields = {field.name: field for field in finding.fields}
    fields |= {name: _field(original, name, one_line(text)) for name, text in texts.items()}
    fields = {name: field for name, field in fields.items() if field.text or name in first}
    changed = finding.model_copy(update={"fields": tuple(fields.values())})
    # A statement that someone wrote is kept, and one that only followed its fields goes on following them.
    source = original if finding.statement == restated(original, finding) else finding
    statement = one_line(statement or "") or restated(source, changed)
    state = state or finding.state
    same_state = state == original.state or {state, original.state} <= set(UNJUDGED)
    correction = Correction(
        statement=None if statement == original.statement else statement,
        state=None if same_state else state,
        fields=tuple(field for name, field in fields.items() if field != first.get(name)),
    )
    return None if correction == Correction() else correction


def _field(original: Finding, name: str, text: str) -> FieldValue:
    was = next((field for field in original.fields if field.name == name), None)
    if was is None and name != "value" and f"field_name.{name}" not in catalogue():
        known = ", ".join(field.name for field in original.fields) or "value"
        raise VeredasError("refused.no_such_field", field=one_line(name), known=known)
    kind, value = typed_value(text)
    if was and (text == was.text or (kind == "date" and value == was.value)):
        return was
    if was and was.kind == "date" and text and kind != "date":
        raise VeredasError("error.bad_date", text=text)
    return FieldValue(name=name, kind=kind, text=text, value=value, citations=was.citations if was else ())


def add_finding(
    store: Store,
    run_id: str,
    excerpts: Sequence[Excerpt],
    statement: str,
    by: str,
    state: str | None,
    value: str | None,
) -> Finding:
    by, statement, value = person(by), one_line(statement), one_line(value or "")
    if not statement or not excerpts:
        raise VeredasError("refused.finding_incomplete")
    check_state(state := state or UNJUDGED[0])
    run = run_to_review(store, run_id)
    entries = [_in_scope(run, excerpt.doc) for excerpt in excerpts]
    citations = tuple(
        cite_excerpt(store, entry, excerpt) for entry, excerpt in zip(entries, excerpts, strict=True)
    )
    every = tuple(range(len(citations)))
    fields = [FieldValue(name="subject", text=statement, citations=every)]
    if value:
        quoted = "\n".join(citation.quote for citation in citations)
        flags = tuple(filter(None, [value_flag(value, quoted)])) if quoted else ()
        kind, plain = typed_value(value)
        fields.append(
            FieldValue(name="value", kind=kind, text=value, value=plain, citations=every, flags=flags)
        )
    warnings = (*fields[-1].flags, *(warning for citation in citations for warning in citation.warnings))
    finding = Finding(
        id=new_finding_id(),
        statement=": ".join(field.text for field in fields),
        state=state,
        site=entries[0].site,
        fields=tuple(fields),
        citations=citations,
        flags=tuple(dict.fromkeys(warnings)),
        added_by=by,
    )
    return record_added(store, run, finding)


def new_finding_id() -> str:
    return f"f{secrets.token_hex(8)}"


def record_added(store: Store, run: Run, finding: Finding, carried_from: str | None = None) -> Finding:
    assert finding.added_by is not None
    decision = Decision(
        finding=finding.id,
        verdict="confirm",
        by=finding.added_by,
        at=datetime.now(UTC),
        carried_from=carried_from,
    )
    record_about(store, run, finding, FindingAdded(finding=finding, decision=decision))
    return finding.reviewed(decision, ())


def _in_scope(run: Run, id_or_path: str) -> Covered:
    entry = covered_of(run, id_or_path)
    if entry.outcome is Outcome.OUT_OF_SCOPE:
        raise VeredasError("refused.out_of_scope", path=entry.path)
    return entry
