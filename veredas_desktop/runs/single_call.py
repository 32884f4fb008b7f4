"""One bounded call outside any run, such as to restate a question or to suggest a plan."""

from dataclasses import dataclass

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import StepTaken
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Offer
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.spending import Spend
from veredas_desktop.models.embedded.files import fetch
from veredas_desktop.models.prompting import without_thinking
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.models.tokens import safe_bound
from veredas_desktop.runs.ledger import Budget, Call, Ledger, ServerOverran, failure_message
from veredas_desktop.runs.recorder import Recorder, new_id
from veredas_desktop.store import Store


@dataclass(frozen=True)
class SingleCall:
    """`error` is the code of the error to raise, with the cause, if no whole reply comes."""

    model: ReaderModel
    call: Call
    error: str

    @property
    def ceiling(self) -> Spend:
        limits = self.model.limits
        return Spend.priced(limits, safe_bound(self.call.prompt, self.call.schema), limits.max_output_tokens)

    def offer(self) -> Offer:
        """What is to be shown, and accepted, before the call is made."""
        source = self.model.to_download
        sizes = (source.download_size, source.kept_size) if source else None
        return Offer(
            model=self.model.limits.name,
            destination=self.model.destination(),
            ceiling=self.ceiling,
            download=sizes,
        )

    def make(self, store: Store, on_progress: OnProgress, cancel: CancelToken) -> str:
        """It is journalled in a chain of its own, since a run that it is about may be signed."""
        if source := self.model.to_download:
            fetch(source, on_progress, cancel)
        self.model.check_ready()
        recorder = Recorder(store, new_id("q"))
        store.journal.append_and_anchor(
            recorder.run_id, StepTaken(number=0, kind=self.call.kind, summary=self.call.summary)
        )
        with self.model.open(on_progress, cancel) as client:
            try:
                reply = (
                    Ledger(client, self.model.limits, Budget(self.ceiling), recorder)
                    .call(self.call, cancel)
                    .reply
                )
            except CallFailed as failure:
                raise VeredasError(self.error, cause=failure_message(failure)) from failure
            except ServerOverran as overrun:
                raise VeredasError(self.error, cause=overrun.reason) from overrun
        text = without_thinking(reply.text).strip()
        if reply.cut or not text:
            raise VeredasError(self.error, cause=message("call.empty"))
        return text
