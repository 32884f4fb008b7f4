"""The model in use, as the settings give it: a firm's server, or else the embedded model."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.logs import reported
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Destination, Reach
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.settings import EndpointSettings, ModelLimits, Settings
from veredas_desktop.models.destination import api_key, model_destination, require_allowed
from veredas_desktop.models.dialect import Dialect
from veredas_desktop.models.embedded import server
from veredas_desktop.models.embedded.files import (
    CONTEXT_TOKENS,
    SMOLLM3,
    ModelSource,
    check_gguf,
    is_copy_of,
    model_path,
    network_folder,
    suits_onnx_runtime,
)
from veredas_desktop.models.embedded.resident import kept
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.replies import Model
from veredas_desktop.models.servers import forwards_to
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store

if TYPE_CHECKING:
    from veredas_desktop.models.client import ChatClient
    from veredas_desktop.models.embedded.engine import Engine

_EMBEDDED_TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class ReaderModel:
    settings: Settings
    store: Store
    as_root: bool = False

    @property
    def root(self) -> "ReaderModel":
        """The model that writes the code in free-code mode. By default, this same one."""
        return replace(self, as_root=True) if self.settings.models.root else self

    @property
    def endpoint(self) -> EndpointSettings | None:
        return self.settings.models.root if self.as_root else self.settings.models.reader

    @property
    def base_url(self) -> str | None:
        return self.endpoint.base_url if self.endpoint else None

    @cached_property
    def limits(self) -> ModelLimits:
        if self.endpoint:
            values = self.endpoint.model_dump(include=set(ModelLimits.model_fields))
            return ModelLimits(**values | {"context_tokens": self._habits(self.endpoint).window})
        return ModelLimits(
            name=self.model_file.stem,
            context_tokens=CONTEXT_TOKENS,
            max_output_tokens=self.settings.embedded.max_output_tokens,
            chunk_tokens=self.settings.embedded.chunk_tokens,
            concurrency=1,
            profile="small",
            timeout_seconds=_EMBEDDED_TIMEOUT_SECONDS,
        )

    @property
    def model_file(self) -> Path:
        carried_in = self.settings.embedded.file
        return self.store.folder / Path(carried_in).expanduser() if carried_in else model_path(SMOLLM3)

    @property
    def to_download(self) -> ModelSource | None:
        """What must be fetched before this model can serve."""
        needed = not self.endpoint and not self.settings.embedded.file and not self.model_file.exists()
        return SMOLLM3 if needed else None

    def destination(self) -> Destination:
        """May wait on a name lookup."""
        if self.endpoint:
            return model_destination(self.endpoint)
        return Destination(reach=Reach.EMBEDDED)

    def check_unchanged(self, base_url: str | None, limits: ModelLimits) -> None:
        if (self.base_url, self.limits) != (base_url, limits):
            raise VeredasError("error.settings_changed")

    def check_ready(self) -> None:
        """Raises for whatever can be known to be wrong without sending anything."""
        if self.endpoint:
            require_allowed(self.destination())
            api_key(self.endpoint)
        elif self.to_download:
            raise VeredasError("error.model_not_fetched")
        else:
            check_gguf(self.model_file)

    @contextmanager
    def open(self, on_progress: OnProgress, cancel: CancelToken) -> Iterator[Model]:
        if self.endpoint:
            with self.connect(self.endpoint, None, cancel) as client:
                yield client
            return
        on_progress(Progress(message("progress.starting_model", model=self.limits.name)))
        check_gguf(file := self.model_file)
        key = (file, file.stat().st_mtime_ns, self.settings.embedded)
        with kept(key, partial(self._load, on_progress, cancel), cancel) as loaded:
            if not isinstance(loaded, server.ServerAddress):
                yield loaded
                return
            from veredas_desktop.models.client import connect

            values = self.limits.model_dump() | {"reasoning_effort": ""}
            endpoint = EndpointSettings(base_url=loaded.base_url, **values)
            with connect(endpoint, loaded.api_key, Dialect(endpoint)) as client:
                yield client

    def _load(
        self, on_progress: OnProgress, cancel: CancelToken
    ) -> AbstractContextManager["Engine | server.ServerAddress"]:
        """Loads the embedded model on ONNX Runtime where that suits, and otherwise on llama.cpp."""
        embedded = self.settings.embedded
        if embedded.engine == "auto" and is_copy_of(SMOLLM3, self.model_file) and suits_onnx_runtime():
            try:
                from veredas_desktop.models.embedded.engine import Engine

                folder = network_folder(SMOLLM3, self.model_file, on_progress, cancel)
                template = resource("prompts", SMOLLM3.chat_template).read_text("utf-8")
                return closing(
                    Engine(folder, template, server.thread_count(), embedded.max_output_tokens, cancel)
                )
            # Whatever the cause, such as a full disk or a missing library, llama.cpp can still serve.
            except Exception as error:
                cancel.check()
                reported(error)
        return server.embedded_server(self.model_file, CONTEXT_TOKENS, cancel)

    @contextmanager
    def connect(
        self, endpoint: EndpointSettings, key: str | None, cancel: CancelToken
    ) -> Iterator["ChatClient"]:
        """Opens a client to a server, with the saved key unless `key` is given."""
        from veredas_desktop.models.client import connect

        require_allowed(model_destination(endpoint))
        habits = self._habits(endpoint)
        dialect = Dialect(endpoint, habits.refused, habits.saw_refused)
        with connect(endpoint, key or api_key(endpoint), dialect) as client:
            if not endpoint.allow_external and (remote := forwards_to(client, endpoint, cancel)):
                raise VeredasError("error.destination_external", host=urlsplit(remote).hostname or remote)
            yield client

    def _habits(self, endpoint: EndpointSettings) -> Habits:
        return Habits(self.store, endpoint.base_url, endpoint)
