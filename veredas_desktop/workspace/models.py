"""Setting up the models."""

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.settings import Settings
from veredas_desktop.models import keys
from veredas_desktop.models.embedded import files
from veredas_desktop.runs import connection_check
from veredas_desktop.workspace.base import Base


class Models(Base):
    def save_settings(
        self, settings: Settings, api_key: str | None = None, root_key: str | None = None
    ) -> None:
        for endpoint, key in ((settings.models.reader, api_key), (settings.models.root, root_key)):
            if endpoint and key:
                keys.remember_key(endpoint, key)
        self.settings_file.write(settings)

    def check_connection(
        self,
        settings: Settings | None = None,
        api_key: str | None = None,
        *,
        root: bool = False,
        cancel: CancelToken | None = None,
    ) -> Message:
        reader = self.reader(settings)
        return connection_check.check_connection(
            self._store, reader.root if root else reader, api_key, cancel or CancelToken()
        )

    def fetch_model(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> None:
        """Downloads the embedded model, if it is the reader and is not here yet."""
        if source := self.reader().to_download:
            files.fetch(source, on_progress, cancel or CancelToken())
