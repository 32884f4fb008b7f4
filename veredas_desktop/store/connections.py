"""Connections to the SQLite file for any number of threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.migrations import migrations

_PATIENCE_SECONDS = 60
_ENVIRONMENT_ERRORS = {
    sqlite3.SQLITE_CORRUPT: "error.store_damaged",
    sqlite3.SQLITE_NOTADB: "error.store_damaged",
    sqlite3.SQLITE_BUSY: "error.store_busy",
    sqlite3.SQLITE_FULL: "error.cannot_write",
    sqlite3.SQLITE_IOERR: "error.cannot_write",
    sqlite3.SQLITE_READONLY: "error.cannot_write",
    sqlite3.SQLITE_CANTOPEN: "error.cannot_write",
}


class Connections:
    """Lends a thread one connection at a time; a nested block joins the outer one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Database] = []
        self._lent = threading.local()
        self._closed = False
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        if (outer := getattr(self._lent, "db", None)) is not None:
            yield outer
            return
        try:
            db = self._lent.db = self._borrow()
            try:
                yield db
            finally:
                self._lent.db = None
                self._idle.append(db)
                if self._closed:
                    self.close()
        except sqlite3.Error as error:
            code = _ENVIRONMENT_ERRORS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if code is None:
                raise
            raise VeredasError(code, path=str(self._path), detail=str(error)) from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read in the block sees the store as it was at the first one."""
        with self.reading() as db, db.atomic():
            yield

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Database]:
        """One transaction. What can be made again (a loaded page) need not wait for the disk."""
        with self.reading() as db:
            if db.conn.in_transaction:
                yield db
                return
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            # Taking the write lock at once keeps what the block reads true until it commits.
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.commit()
            except BaseException:
                db.rollback()
                raise

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._borrow().close()

    def _borrow(self) -> Database:
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(
                self._path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA foreign_keys = ON")
            return Database(connection, execute_plugins=False)

    def _migrate(self) -> None:
        with self.reading() as db:
            applied = {migration.name for migration in migrations.applied(db)}
            if applied - _known_migrations():
                raise VeredasError("error.store_newer", path=str(self._path))
            if migrations.pending(db):
                with FileLock(self._path.with_name("migration.lock")):
                    db.enable_wal()
                    migrations.apply(db)


def _known_migrations() -> set[str]:
    blank = Database(memory=True, execute_plugins=False)
    try:
        return {migration.name for migration in migrations.pending(blank)}
    finally:
        blank.close()
