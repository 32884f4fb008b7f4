"""Calls to a model that are worth a second try."""

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.models.replies import CallFailed, Fault
from veredas_desktop.runs.ledger import Answered, Call, Ledger, pause

_RETRIES = 2
_PASSING = (Fault.SERVER_ERROR, Fault.TIMEOUT)


def call_patiently(ledger: Ledger, call: Call, cancel: CancelToken) -> Answered:
    """Each try is admitted and charged on its own. Raises as `Ledger.call` does."""
    for tries in range(_RETRIES):
        try:
            return ledger.call(call, cancel)
        except CallFailed as failure:
            if failure.fault not in _PASSING:
                raise
            cancel.sleep(pause(tries))
    return ledger.call(call, cancel)
