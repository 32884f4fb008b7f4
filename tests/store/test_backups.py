import threading

import pytest

from tests.support.custody import database, load
from veredas_desktop import Workspace


def test_a_backup_made_during_writing_opens_whole_and_verifies(firm):
    load(firm, {"A/a.txt": "Em 10 dias."})
    run, writing, done = firm.ask(), threading.Event(), threading.Event()

    def keep_deciding():
        while not done.is_set():
            firm.workspace.review.note(run.id, run.findings[0].id, "mais uma", by="A")
            writing.set()

    (thread := threading.Thread(target=keep_deciding)).start()
    try:
        writing.wait()
        folder = firm.command("backup", "--json").json["folder"]
    finally:
        done.set()
        thread.join()
    with Workspace(folder) as copy:
        assert copy.verify().problems == ()
        assert copy.run(run.id).findings[0].notes
        assert copy.settings_file.read() == firm.workspace.settings_file.read()


def test_a_backup_is_made_before_a_migration_and_not_of_a_new_store(firm):
    load(firm, {"A/a.txt": "Em 10 dias."})
    folder = firm.workspace.folder
    assert not (folder / "backups").exists()
    with database(folder) as db:
        db.executescript("DROP TABLE notes; DROP TABLE note_proposals")
        db.execute("DELETE FROM _sqlite_migrations WHERE name = 'm004_notes'")
    Workspace(folder).close()
    (backup,) = (folder / "backups").iterdir()
    for place, tables in ((backup, 0), (folder, 1)):
        with database(place) as db:
            assert db.execute("SELECT count(*) FROM sqlite_master WHERE name = 'notes'").fetchone() == (
                tables,
            )
            assert db.execute("SELECT path FROM documents").fetchall() == [("A/a.txt",)]


@pytest.mark.parametrize("part", ["database", "original"])
def test_the_copy_of_a_damaged_workspace_does_not_pass_for_a_sound_one(firm, part):
    load(firm, {"A/a.txt": "Em 10 dias."})
    folder = firm.workspace.folder
    if part == "original":
        next((folder / "originals").glob("*/*")).write_text("Em 90 dias.")
    else:
        with database(folder) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'pages'"
            page, size = db.execute(query).fetchone()
        firm.workspace.close()
        with (folder / "veredas.sqlite").open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    printed = firm.command("backup")
    (copy,) = (folder / "backups").iterdir()
    assert (printed.status, copy.name.endswith("-damaged")) == (2, True)
    assert str(copy) in printed.err
    assert ("veredas.sqlite" if part == "database" else "a.txt") in printed.err
