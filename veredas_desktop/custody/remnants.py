"""What remains of a record when its text is erased: ids, codes, figures, dates and who did it.

That is enough for the run to open, with its costs and counts. All else goes, in any record of any kind.
"""

import re
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from veredas_desktop.domain.custody import ERASED_STATE, GAP, Signature
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.events import Event
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.findings import Correction, Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Destination, FreeCode
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import CalendarSettings, ModelLimits
from veredas_desktop.store.blobs import canonical_json
from veredas_desktop.store.journal import Entry

NO_PROMPT, NO_REPLY = "[]", ""

_ID = re.compile(r"[0-9a-f]{64}|d[0-9a-f]{12}|[a-z]\d{6}-[0-9a-f]{16}|")
_KEPT_FIELDS = frozenset("id finding findings doc by kind model run site stage seed base_url".split())
_KEPT_TYPES = (ModelLimits, Destination, FreeCode, CalendarSettings, Erased)


def outline_of(records: Iterable[tuple[Entry, Event]]) -> dict[str, str]:
    """The remnant of each record that has any text to lose, by the hash of its content."""
    # Compared as events: written out again, an old record would differ by the fields added since.
    blanked = ((entry.payload, event, _blank(event)) for entry, event in records)
    return {
        payload: canonical_json(blank.model_dump(mode="json"))
        for payload, event, blank in blanked
        if blank != event
    }


def _blank(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value if isinstance(value, _KEPT_TYPES) else _blank_model(value)
    if type(value) is str:
        return value if _ID.fullmatch(value) else GAP
    if isinstance(value, dict):
        return {key: _blank(item) for key, item in value.items() if _blank(key) == key}
    if hasattr(value, "_fields"):
        return value._make(v if name in _KEPT_FIELDS else _blank(v) for name, v in value._asdict().items())
    return type(value)(map(_blank, value)) if isinstance(value, tuple | list) else value


def _blank_model(model: BaseModel) -> BaseModel:
    match model:
        case Finding():
            kept: dict[str, Any] = {"id": model.id, "step": model.step, "added_by": model.added_by}
            return Finding(statement=GAP, state=ERASED_STATE, **kept)
        case Correction():
            # Without it the machine's own values would come back, as if a person had confirmed those.
            return Correction(statement=GAP, state=ERASED_STATE)
        case SuppliedFact():
            # Its subject's id stays, or a fact that it had replaced would stand again. A point's is its name.
            lost: dict[str, Any] = {"value": "", "basis": "", "name": GAP, "reason": GAP, "citation": None}
            return model.model_copy(
                update=lost | {"about": "" if model.kind == "same_point" else model.about}
            )
        case Message():
            return Message(code=model.code, params={key: _blank(item) for key, item in model.params.items()})
        case Signature():
            changes = {"reservation": model.reservation and GAP}
        case Request():
            texts = (
                "question",
                "terms",
                "regex",
                "documents",
                "parameters",
                "items",
                "search_words",
                "not_applied",
            )
            changes = {name: _blank(getattr(model, name)) for name in texts}
            return model.model_copy(update={**changes, "fields": (), "stages": None})
        case _:
            changes = {
                name: _blank(value)
                for name, value in model
                if (isinstance(value, BaseModel) or name not in _KEPT_FIELDS)
                and not _is_a_code(type(model).model_fields[name].annotation)
            }
    return model.model_copy(update=changes)


def _is_a_code(annotation: object) -> bool:
    return any(get_origin(part) is Literal for part in (annotation, *get_args(annotation)))
