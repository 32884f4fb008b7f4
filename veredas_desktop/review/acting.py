"""What every act of review shares: a named person, a finding that exists, and a record in the chain."""

import unicodedata

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.erasures import ERASED_STATE
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import ReviewEvent
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line, storable


def person(name: str) -> str:
    if not (name := one_line(name)):
        raise VeredasError("error.no_name")
    return name


def typed(text: str | None) -> str | None:
    return storable(text or "").strip() or None


def finding_of(run: Run, finding_id: str) -> Finding:
    finding = next((finding for finding in run.findings if finding.id == finding_id), None)
    if finding is None:
        raise VeredasError("error.no_such_finding", finding=one_line(finding_id), run=run.id)
    if finding.state == ERASED_STATE:
        raise VeredasError("refused.finding_erased")
    return finding


def record_about(store: Store, run: Run, finding: Finding, event: ReviewEvent) -> None:
    """The run's id stands for its whole scope, where there is no telling which document is spoken of."""
    vague = not finding.documents or (run.free and not finding.added_by)
    store.journal.append_and_anchor(run.id, event, finding.documents | ({run.id} if vague else set()))


def covered_of(run: Run, id_or_path: str) -> Covered:
    """A document as the run saw it, whatever has become of the file."""
    name = unicodedata.normalize("NFC", storable(id_or_path))
    for spelling in (name, name.replace("\\", "/")):
        if entry := next((e for e in run.coverage.documents if spelling in (e.doc, e.path)), None):
            return entry
    raise VeredasError("refused.not_in_run", document=name, run=run.id)
