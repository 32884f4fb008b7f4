"""What erasures and imports forbid a plan to do."""

from veredas_desktop.corpus.barred import Barred
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Plan
from veredas_desktop.store import Store


def check_plan_holds(store: Store, plan: Plan) -> None:
    if plan.resumes and store.journal.arrival(plan.resumes):
        raise VeredasError("error.cannot_resume", cause=message("dossier.made_elsewhere"))
    if any(entry.chain == plan.resumes for entry in store.journal.entries_of_kind(Erased)):
        raise VeredasError("error.cannot_resume", cause=message("erased.in_part"))
    barred = Barred(store).documents
    # A barred path is listed only as a file that was not read, which has no hash.
    if any(entry.doc in barred and entry.sha256 for entry in plan.coverage.documents):
        raise VeredasError("erasing.plan_outdated")
