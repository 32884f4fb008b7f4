"""`workspace.models`: the models' settings, and testing them."""

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.servers import ConnectionReport
from veredas_desktop.domain.settings import EndpointSettings, Settings
from veredas_desktop.i18n.language import Language
from veredas_desktop.models import destination
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.runs import connection_check
from veredas_desktop.workspace.group import Group


class Models(Group):
    def reader(self, settings: Settings | None = None) -> ReaderModel:
        """Returns the reader model, loading the settings if none are given."""
        return ReaderModel(settings or self._workspace.settings_file.read(), self._store)

    def download_notice(self, words: Language) -> str | None:
        """Says what must be downloaded before the reader can serve, if anything."""
        source = self.reader().to_download
        return source.download_notice(words) if source else None

    def save_settings(
        self, settings: Settings, api_key: str | None = None, root_key: str | None = None
    ) -> None:
        for endpoint, key in ((settings.models.reader, api_key), (settings.models.root, root_key)):
            if endpoint and key:
                destination.remember_key(endpoint, key)
        self._workspace.settings_file.write(settings)

    def served_by(
        self, endpoint: EndpointSettings, api_key: str | None = None, *, cancel: CancelToken | None = None
    ) -> list[str]:
        """Lists the names of a server's models. The endpoint's own `name` is ignored."""
        return connection_check.served_models(
            self.reader(Settings()), endpoint, api_key, cancel or CancelToken()
        )

    def check_connection(
        self,
        settings: Settings | None = None,
        api_key: str | None = None,
        *,
        root: bool = False,
        cancel: CancelToken | None = None,
    ) -> ConnectionReport:
        """Tests the saved settings, or these. The report's `applied_to` gives those that it proposes."""
        reader = self.reader(settings)
        return connection_check.check_connection(
            reader.root if root else reader, api_key, cancel or CancelToken()
        )
