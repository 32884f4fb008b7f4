import sqlite3
import threading
from contextlib import closing, suppress
from decimal import Decimal

import pytest

from veredas_desktop import VeredasError, Workspace
from veredas_desktop.custody.chains import checked_chain
from veredas_desktop.domain.events import HeadRecorded, Planned
from veredas_desktop.store import Store
from veredas_desktop.store.settings_file import SettingsFile


def test_a_store_from_a_newer_version_is_refused_untouched(tmp_path):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "veredas.sqlite")) as db, db:
        db.execute(
            "INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES ('veredas', 'm999', '')"
        )
    before = (tmp_path / "veredas.sqlite").read_bytes()
    with pytest.raises(VeredasError, match="newer version"):
        Workspace(tmp_path)
    assert (tmp_path / "veredas.sqlite").read_bytes() == before


def test_a_damaged_store_and_a_file_in_place_of_a_folder_are_named(tmp_path):
    (tmp_path / "veredas.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(VeredasError, match="is damaged"):
        Workspace(tmp_path)
    with pytest.raises(VeredasError, match="Could not write"):
        Workspace(tmp_path / "veredas.sqlite")


def test_writers_that_open_a_new_store_together_keep_one_sound_chain(tmp_path):
    def write():
        with closing(Store(tmp_path)) as store:
            for length in range(10):
                store.journal.append("shared", HeadRecorded(run="r", length=length, head=""))

    threads = [threading.Thread(target=write) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with closing(Store(tmp_path)) as store:
        assert (len(store.journal.entries("shared")), checked_chain(store, "shared").problems) == (40, [])


def test_a_failed_transaction_leaves_nothing(tmp_path):
    def write_then_fail():
        with store.transaction():
            store.facts.set("name", 1)
            raise KeyError

    with closing(Store(tmp_path)) as store:
        with pytest.raises(KeyError):
            write_then_fail()
        assert store.facts.get("name") is None


def test_an_altered_original_is_never_shown(tmp_path):
    with closing(Store(tmp_path)) as store:
        sha256 = store.originals.put(b"signed")
        store.originals.path(sha256).write_bytes(b"forged")
        with pytest.raises(VeredasError, match="was altered"):
            store.originals.get(sha256)


READER = '[models.reader]\r\nbase_url = "http://127.0.0.1:8000/v1"\r\nname = "versão"\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_read_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "veredas.toml").write_bytes(f"{READER}input_price = 0.1".encode(encoding))
    reader = SettingsFile(tmp_path).read().models.reader
    assert (reader.name, reader.input_price) == ("versão", Decimal("0.1"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{READER}input_prize = 1", "unknown setting, models.reader.input_prize"),
        (f"{READER}input_price = -1", "models.reader.input_price is not valid"),
        (f"{READER}input_price = nan", "models.reader.input_price is not valid"),
        (f"{READER}input_price = 0,25", "line 4"),
        (f"{READER}concurrency = 0", "concurrency"),
        ('[models.reader]\nname = "m"', "lacks the setting models.reader.base_url"),
        (READER.replace("http://", ""), "expected an address"),
        (READER.replace("//", "//user:secret@"), "no user, password"),
        (READER.replace("models.", "model."), "unknown setting, model"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "veredas.toml").write_bytes(text.encode())
    with pytest.raises(VeredasError, match=cause):
        SettingsFile(tmp_path).read()


def test_the_list_of_documents_follows_every_write_from_here_or_elsewhere(firm):
    def listed():
        return [(document.path, document.site) for document in firm.workspace.documents()]

    firm.load({"Norte/a.txt": "Prazo de 10 dias."})
    firm.workspace.documents().clear()
    assert listed() == listed() == [("Norte/a.txt", "Norte")]
    firm.workspace.corpus.correct(["Norte/a.txt"], {"site": "Sul"})
    assert listed() == [("Norte/a.txt", "Sul")]
    firm.write({"Norte/b.txt": "Prazo de 20 dias."})
    with Workspace(firm.workspace.folder) as other:
        other.ingest(firm.folder)
    assert listed() == [("Norte/a.txt", "Sul"), ("Norte/b.txt", "Norte")]
    assert firm.plan().documents == 2


def test_a_transaction_lists_its_own_documents_and_leaves_no_trace_of_them(firm):
    firm.load({"Norte/a.txt": "Prazo de 10 dias."})
    with closing(Store(firm.workspace.folder)) as store:
        before = store.documents.all()
        with suppress(ZeroDivisionError), store.transaction():
            store.documents.remove_sources(["Norte/a.txt"])
            assert store.documents.all() == []
            raise ZeroDivisionError
        assert store.documents.all() == before != []


def test_a_plan_just_written_reads_as_it_does_from_the_disk_even_once_altered(firm):
    firm.load({"Norte/a.txt": "Prazo de 10 dias.", "Sul/b.txt": "Prazo de 20 dias."})
    run = firm.ask(sites=("Norte",))
    with Workspace(firm.workspace.folder) as other:
        assert other.run(run.id).coverage == run.coverage
    with closing(Store(firm.workspace.folder)) as store:
        planned = store.journal.event(store.journal.entries_of_kind(Planned)[0])
        entry = store.journal.append("another", planned)
        assert store.journal.event(entry) == planned
        with closing(sqlite3.connect(firm.workspace.folder / "veredas.sqlite")) as db, db:
            db.execute("DELETE FROM blobs WHERE hash = ?", [entry.payload])
        with pytest.raises(VeredasError, match=entry.payload[:12]):
            store.journal.event(entry)
