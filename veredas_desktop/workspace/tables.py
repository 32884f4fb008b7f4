"""`workspace.tables`: the column maps of tables of results, and the points' classes of water."""

from collections.abc import Mapping

from veredas_desktop.domain.documents import site_names, sites_called
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.review import person
from veredas_desktop.domain.tables import ClassLimit, ColumnMap, WaterClass
from veredas_desktop.recipes.tables import classes, maps
from veredas_desktop.workspace.group import Group


class Tables(Group):
    def maps(
        self, *, site: str | None = None, document: str | None = None, cancel: CancelToken | None = None
    ) -> list[ColumnMap]:
        """Of one document, one site or the whole corpus. It reads their tables, and calls no model."""
        documents = [self._workspace.corpus.document(document)] if document else self._store.documents.all()
        if site:
            sites = self._sites(site)
            documents = [each for each in documents if each.site in sites]
        return maps.column_maps(self._store, documents, cancel or CancelToken())

    def map(self, map_id: str, *, document: str | None = None) -> ColumnMap:
        """Quicker with a `document` that has it."""
        if found := next((each for each in self.maps(document=document) if each.id == map_id), None):
            return found
        raise VeredasError("error.no_such_map", name=map_id)

    def confirm(
        self,
        shown: ColumnMap,
        *,
        by: str,
        roles: Mapping[int | str, str] | None = None,
        units: Mapping[int | str, str] | None = None,
    ) -> ColumnMap:
        """Confirms the map with these changes, for every table with its head, from the next run on."""
        maps.confirm_map(self._store, shown, roles or {}, units or {}, person(by))
        return self._again(shown)

    def forget(self, shown: ColumnMap) -> ColumnMap:
        """Drops what the model and any reviewer said of this head."""
        maps.forget_map(self._store, shown.id)
        return self._again(shown)

    def _again(self, shown: ColumnMap) -> ColumnMap:
        documents = list(map(self._workspace.corpus.document, shown.paths))
        found = maps.column_maps(self._store, documents, CancelToken())
        return next((each for each in found if each.id == shown.id), shown)

    def water_classes(self) -> list[WaterClass]:
        return classes.water_classes(self._store)

    def assign_class(
        self,
        site: str,
        point: str,
        number: int | None,
        *,
        by: str,
        flow: str | None = None,
        fishing: bool = False,
    ) -> None:
        """Holds the point's results to that class of CONAMA 357 from the next run on. None undoes it."""
        for name in self._sites(site):
            classes.assign_class(self._store, name, point, number, person(by), flow, fishing)

    def class_limits(self, number: int) -> list[ClassLimit]:
        return classes.class_table(number)

    def _sites(self, name: str) -> list[str]:
        return sites_called(name, site_names(self._store.documents.all()))
