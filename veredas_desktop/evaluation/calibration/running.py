"""Sends a calibration's trials through the ledger, and keeps each result as it comes."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace

from veredas_desktop.domain.calibrations import Calibration, CalibrationPlan, Design, Trial, Tried
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import CallOpened, StepTaken
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.evaluation.calibration import results
from veredas_desktop.evaluation.calibration.planning import check_unchanged
from veredas_desktop.evaluation.calibration.trials import Padding, Probe, probes_for
from veredas_desktop.evaluation.records import holding
from veredas_desktop.evaluation.running import Halt
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed, Fault, Reply
from veredas_desktop.models.tokens import safe_bound
from veredas_desktop.runs.ledger import Budget, CeilingReached, Ledger, ServerOverran, failure_message, pause
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store

_RETRIES = 2
# A server that refuses or cuts a prompt cannot take that length, whatever its model could do.
_TOO_MUCH = (Fault.TOO_LONG, Fault.PROMPT_CUT)
_PASSING = (Fault.SERVER_ERROR, Fault.TIMEOUT)


def calibrate(
    store: Store, model: ReaderModel, plan: CalibrationPlan, on_progress: OnProgress, cancel: CancelToken
) -> Calibration:
    """Runs the calibration. An error after the start is returned in the result, and it can be resumed."""
    check_unchanged(store, model, plan.design)
    model.check_ready()
    with holding(store, plan.id):
        if results.tried_in(store, plan.id) != plan.earlier:
            raise VeredasError("error.measurement_moved_on", id=plan.id)
        store.evaluations.begin("calibration", plan.id, plan.design.model_dump_json())
        _anchor(store, plan.id, message("calibration.began"))
        halt = _attempt(store, model, plan, on_progress, cancel)
        _anchor(store, plan.id, message("calibration.ended"))
    calibration = results.load(store, plan.id)
    return replace(calibration, status=halt[0], reason=halt[1]) if halt else calibration


def _anchor(store: Store, chain: str, summary: Message) -> None:
    store.journal.append_and_anchor(chain, StepTaken(number=0, kind="check", summary=summary))


def _attempt(
    store: Store, model: ReaderModel, plan: CalibrationPlan, on_progress: OnProgress, cancel: CancelToken
) -> Halt | None:
    calls_made = sum(entry.kind == CallOpened.KIND for entry in store.journal.entries(plan.id))
    recorder, limits = Recorder(store, plan.id, calls_made), model.limits
    try:
        with model.open(on_progress, cancel) as client:
            trials = _Trials(
                store,
                plan.design,
                Padding(store, limits, own_text=plan.design.own_text),
                Ledger(client, limits, Budget(plan.ceiling.limit), recorder),
                CancelToken(cancel),
            )
            trials.run_all(plan, on_progress)
    except Cancelled:
        return RunStatus.STOPPED, message("ended.cancelled")
    except CeilingReached:
        return RunStatus.PARTIAL, message("ended.ceiling")
    except ServerOverran as overrun:
        return RunStatus.STOPPED, overrun.reason
    except CallFailed as failure:
        return RunStatus.FAILED, failure_message(failure)
    except VeredasError as error:
        return RunStatus.FAILED, error.message
    return None


@dataclass(frozen=True)
class _Trials:
    store: Store
    design: Design
    padding: Padding
    ledger: Ledger
    cancel: CancelToken

    def run_all(self, plan: CalibrationPlan, on_progress: OnProgress) -> None:
        def report(done: int) -> None:
            activity = message("progress.calibrating", done=done, total=len(plan.trials))
            on_progress(Progress(activity, done, len(plan.trials), seconds_left=plan.seconds))

        report(0)
        threads = ThreadPoolExecutor(self.design.conditions.reader.limits.concurrency)
        try:
            futures = [threads.submit(self._try, plan.id, trial) for trial in plan.trials]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                report(done)
        finally:
            self.cancel.cancel()
            threads.shutdown(cancel_futures=True)

    def _try(self, calibration_id: str, trial: Trial) -> None:
        probes = probes_for(trial, self.design, self.padding)
        began, found, strays, spend = time.monotonic(), 0, 0, Spend()
        for probe in probes:
            if reply := self._reply(probe):
                more, others = probe.mark(reply.text)
                found, strays, spend = found + more, strays + others, spend + self._cost(probe, reply)
        planted, seconds = sum(len(probe.planted) for probe in probes), time.monotonic() - began
        tried = Tried(trial=trial, planted=planted, found=found, strays=strays, spend=spend, seconds=seconds)
        self.store.evaluations.add_result(calibration_id, tried.model_dump_json())

    def _reply(self, probe: Probe, tries: int = 0) -> Reply | None:
        try:
            return self.ledger.call(probe.call, self.cancel).reply
        except CallFailed as failure:
            if failure.fault in _TOO_MUCH:
                return None
            if failure.fault not in _PASSING or tries >= _RETRIES:
                raise
        self.cancel.sleep(pause(tries))
        return self._reply(probe, tries + 1)

    def _cost(self, probe: Probe, reply: Reply) -> Spend:
        model = self.design.conditions.reader
        if reply.usage:
            return Spend.priced(model.limits, *reply.usage)
        # So that the ceiling of what is left allows for it.
        Habits(self.store, model.base_url, model.limits).saw_usage(False)
        bound = safe_bound(probe.call.prompt, probe.call.schema)
        return Spend.priced(model.limits, bound, model.limits.max_output_tokens)
