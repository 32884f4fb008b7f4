"""The schema, as the steps that build it. A released step is never edited: add another."""

from types import ModuleType

from sqlite_utils import Database
from sqlite_utils.migrations import Migrations

from veredas_desktop.store.migrations import (
    m001_first_format,
    m002_readings,
    m003_custody,
    m004_notes,
    m005_evaluations,
    m006_vectors,
    m007_certificates,
    m008_bundles,
    m009_register,
)

migrations = Migrations("veredas")


def _register(step: ModuleType) -> None:
    @migrations(name=step.__name__.rpartition(".")[2])
    def execute(db: Database) -> None:
        for statement in step.STATEMENTS:
            db.execute(statement)


for _step in (
    m001_first_format,
    m002_readings,
    m003_custody,
    m004_notes,
    m005_evaluations,
    m006_vectors,
    m007_certificates,
    m008_bundles,
    m009_register,
):
    _register(_step)
