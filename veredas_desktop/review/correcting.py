"""A person's correction of a finding's values, state or statement. The original is never touched."""

from collections.abc import Mapping
from datetime import UTC, datetime

from veredas_desktop.domain.erasures import ERASED_STATE
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided
from veredas_desktop.domain.findings import UNJUDGED, Correction, Decision, FieldValue, Finding
from veredas_desktop.evidence.values import typed_value
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.i18n.review_wording import restated
from veredas_desktop.i18n.wording import judged_states
from veredas_desktop.review.acting import finding_of, person, record_about, typed
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def states_to_choose() -> tuple[str, ...]:
    return (UNJUDGED[0], *(state for state in judged_states() if state != ERASED_STATE))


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
    with store.transaction():
        run = load_run(store, run_id)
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
