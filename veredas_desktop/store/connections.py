"""Connections to the SQLite file for any number of threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.backups import Backups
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

    def __init__(self, path: Path, backups: Backups) -> None:
        self.path = path
        self._idle: list[Database] = []
        self._lent = threading.local()
        self._closed = False
        # It never writes, so every commit is another connection's, which is all that SQLite reports.
        self._watcher: Database | None = None
        self._watching = threading.Lock()
        self._migrate(backups)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        if (outer := getattr(self._lent, "db", None)) is not None:
            yield outer
            return
        with self._explaining_errors():
            db = self._lent.db = self._borrow()
            try:
                yield db
            finally:
                self._lent.db = None
                self._idle.append(db)
                if self._closed:
                    self.close()

    def version(self) -> int | None:
        """Changes with a commit by any thread or process. None in a block, which may see another state."""
        with self._watching, self._explaining_errors():
            if self._closed or getattr(self._lent, "db", None) is not None:
                return None
            self._watcher = self._watcher or self._borrow()
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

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
        with self._watching:
            self._closed = True
            if self._watcher:
                self._idle.append(self._watcher)
                self._watcher = None
        while self._idle:
            self._borrow().close()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = _ENVIRONMENT_ERRORS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if code is None:
                raise
            raise VeredasError(code, path=str(self.path), detail=str(error)) from error

    def _borrow(self) -> Database:
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(
                self.path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA foreign_keys = ON")
            return Database(connection, execute_plugins=False)

    def _migrate(self, backups: Backups) -> None:
        with self.reading() as db:
            if not db.table_names() and any(self.path.with_name("originals").glob("*/*")):
                # A new, empty store in its place would hide the loss.
                raise VeredasError("error.store_lost", path=str(self.path))
            applied = {migration.name for migration in migrations.applied(db)}
            if applied - _known_migrations():
                raise VeredasError("error.store_newer", path=str(self.path))
            if migrations.pending(db):
                with FileLock(self.path.with_name("migration.lock")):
                    if applied and migrations.pending(db) and _holds_work(db):
                        backups.make("before-migration")
                    db.enable_wal()
                    migrations.apply(db)


def _holds_work(db: Database) -> bool:
    """Another process may be half way through making a new store, which needs no backup."""
    return (
        db.execute("SELECT 1 FROM extractions UNION ALL SELECT 1 FROM journal LIMIT 1").fetchone() is not None
    )


def _known_migrations() -> set[str]:
    blank = Database(memory=True, execute_plugins=False)
    try:
        return {migration.name for migration in migrations.pending(blank)}
    finally:
        blank.close()
