"""Every change to a signed workspace or to its dossier must show."""

import io
import json
import shutil
import sqlite3
import tempfile
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.custody import Forgery, canonical, database, load, members_of, sha256, zip_of
from tests.support.firm import Firm, pdf_of
from tests.support.model_server import ModelServer
from tests.support.signing import PREPARER, REVIEWER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.custody import keys
from veredas_desktop.workspace.standalone import verify_dossier

pytestmark = pytest.mark.slow

ERASURE = {"by": "Outra Pessoa", "at": "2030-01-01T00:00:00Z", "site": None, "documents": []}


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    """A folder with a workspace that has two signatures and an erasure, and the run's dossier."""
    root = tmp_path_factory.mktemp("signed")
    with pytest.MonkeyPatch.context() as patch, ModelServer() as server:
        patch.setattr(keys, "keys_folder", lambda: root / "keys")
        patch.setattr(keys, "SCRYPT_COST", 2**4)
        firm = Firm(root, server)
        load(firm, {"A/a.pdf": pdf_of("Laudo em 10 dias."), "A/b.txt": "Nada.", "B/c.txt": "Em 20 dias."})
        run = firm.ask(terms=("dias",))
        confirm_all(firm.workspace, run)
        sign(firm.workspace, run.id, PREPARER, "Com ressalva.")
        sign(firm.workspace, run.id, REVIEWER)
        firm.workspace.export(run.id, root / "run.zip")
        firm.workspace.custody.erase(firm.workspace.custody.plan_erasure(site="B"), by=REVIEWER)
        firm.workspace.close()
    return root


@contextmanager
def copy_of(signed):
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(signed / "workspace", Path(scratch) / "copy")
        with database(folder) as db:
            db.executescript("DROP TRIGGER journal_is_never_changed; DROP TRIGGER journal_is_never_shortened")
            yield folder, db


def problems(folder):
    with Workspace(folder) as workspace:
        return [problem.code for problem in workspace.verify().problems]


def dossier_problems(data):
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch) / "run.zip").write_bytes(data)
        return [problem.code for problem in verify_dossier(file).problems]


def changed(value, position):
    if isinstance(value, int | float) or not value:
        return value + 1 if isinstance(value, int | float) else b"\0" if value == b"" else "x"
    at = position % len(value)
    other = bytes([value[at] ^ 0x55]) if isinstance(value, bytes) else "0" if value[at] != "0" else "1"
    return value[:at] + other + value[at + 1 :]


def test_what_was_not_touched_verifies(signed):
    with copy_of(signed) as (folder, _):
        assert problems(folder) == []
    assert dossier_problems(zip_of(members_of(signed / "run.zip"))) == []


@pytest.mark.parametrize("statement", ["UPDATE journal SET at = ''", "DELETE FROM journal"])
def test_the_journal_is_append_only(signed, statement):
    with database(signed / "workspace") as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM journal WHERE kind = 'signed'",
        "DELETE FROM journal WHERE kind IN ('erased', 'files_erased')",
        "DELETE FROM journal WHERE chain != 'workspace'",
        "DELETE FROM journal WHERE chain = 'workspace'",
        "DELETE FROM journal WHERE id >= (SELECT max(id) FROM journal WHERE kind = 'signed')",
        "DELETE FROM journal",
        "UPDATE journal SET position = -position WHERE kind = 'step'",
        "UPDATE blobs SET deflated = :forged WHERE hash NOT IN (SELECT payload FROM journal)",
        "UPDATE pages SET text = replace(text, '10', '99')",
        "UPDATE pages SET cells = substr(words, 17), words = substr(words, 1, 16) WHERE length(words) > 16",
        "UPDATE files SET display_copy = (SELECT min(sha256) FROM files)",
        "UPDATE documents SET extraction = (SELECT min(id) FROM extractions)",
        "INSERT INTO remnants SELECT payload, '{}' FROM journal WHERE kind = 'run_started'",
    ],
)
def test_a_changed_store_is_caught(signed, statement):
    with copy_of(signed) as (folder, db):
        assert db.execute(statement, {"forged": zlib.compress(b"{}")}).rowcount
        assert problems(folder)


COLUMNS = {
    "journal": "chain position kind at payload previous hash",
    "blobs": "hash deflated",
    "remnants": "hash text",
    "extractions": "id sha256 reader format status reason origin pages unread_pages chars page_sizes",
    "pages": "extraction number origin warnings tables width height turn name text words cells",
    "documents": "id path sha256 extraction",
}


@settings(max_examples=4)
@pytest.mark.parametrize(("table", "column"), [(t, c) for t, names in COLUMNS.items() for c in names.split()])
@given(row=st.integers(0, 999), position=st.integers(0, 9999))
def test_any_changed_cell_is_caught(signed, table, column, row, position):
    with copy_of(signed) as (folder, db):
        rows = db.execute(f"SELECT rowid, {column} FROM {table}").fetchall()
        rowid, value = rows[row % len(rows)]
        assume(
            db.execute(
                f"UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid = ?",
                (changed(value, position), rowid),
            ).rowcount
        )
        assert problems(folder)


@settings(max_examples=30)
@given(table=st.sampled_from(["journal", "remnants", "extractions", "pages"]), row=st.integers(0, 999))
def test_any_removed_row_is_caught(signed, table, row):
    with copy_of(signed) as (folder, db):
        rows = db.execute(f"SELECT rowid FROM {table}").fetchall()
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", rows[row % len(rows)])
        assert problems(folder)


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(changed(path.read_bytes(), 3))])
@pytest.mark.parametrize("which", [0, 1])
def test_any_changed_or_missing_original_is_caught(signed, spoil, which):
    with copy_of(signed) as (folder, _):
        spoil(sorted((folder / "originals").glob("*/*"))[which])
        assert problems(folder) == ["problem.original"]


def test_an_altered_run_is_neither_signed_nor_handed_over(signed, tmp_path):
    with copy_of(signed) as (folder, db), Workspace(folder) as workspace:
        db.execute("UPDATE pages SET text = replace(text, '10', '99')")
        run = workspace.run(workspace.runs()[0].id)
        workspace.review.note(run.id, run.findings[0].id, "Depois.", by=PREPARER)
        for act in (
            lambda: sign(workspace, run.id, PREPARER, "R."),
            lambda: workspace.export(run.id, tmp_path / "r.zip"),
        ):
            with pytest.raises(VeredasError, match=r"pages of A/a\.pdf"):
                act()


def test_every_member_of_a_dossier_is_needed_just_as_it_is(signed):
    members = members_of(signed / "run.zip")
    for name, data in members.items():
        assert dossier_problems(zip_of({key: value for key, value in members.items() if key != name})), name
        assert dossier_problems(zip_of({**members, name: data + b"\n"})), name
    assert dossier_problems(zip_of({**members, f"records/{sha256('x')}.txt": "x"})) == [
        "problem.extra_member"
    ]


@settings(max_examples=60)
@given(which=st.integers(0, 999) | st.integers(0, 1), position=st.integers(0, 99_999))
def test_any_changed_byte_of_a_member_is_caught(signed, which, position):
    members = members_of(signed / "run.zip")
    name = list(members)[which % len(members)]
    assert dossier_problems(zip_of({**members, name: changed(members[name], position)}))


@settings(max_examples=60)
@given(position=st.integers(0, 99_999))
def test_a_changed_byte_of_the_zip_is_caught_or_changes_no_member(signed, position):
    data = changed((signed / "run.zip").read_bytes(), position)
    try:
        is_caught = bool(dossier_problems(data))
    except VeredasError:
        is_caught = True
    assert is_caught or members_of(io.BytesIO(data)) == members_of(signed / "run.zip")


def reject_instead(forged):
    forged.edit("decided", lambda event: event["decision"].update(verdict="reject"))


def point_the_signature_at_the_new_chain(forged):
    reject_instead(forged)
    del forged.entries[-1]
    with tempfile.TemporaryDirectory() as scratch:
        forged.write(Path(scratch) / "rehashed.zip")
    head = forged.entries[-1]["previous"]

    def repoint(event):
        signature = event["signature"]
        signature.update(head=head, manifest=forged.put({**forged.take(signature["manifest"]), "head": head}))

    forged.edit("signed", repoint)


def swap(forged):
    forged.entries[2], forged.entries[3] = forged.entries[3], forged.entries[2]


def in_the_last_signature(**changes):
    def change(forged):
        event = forged.take(forged.entries[-1]["payload"])
        forged.entries[-1]["payload"] = forged.put({"signature": event["signature"] | changes})

    return change


def erase_a_decision_into_another(forged):
    payload = forged.first("decided")["payload"]
    event = forged.take(payload)
    event["decision"]["verdict"] = "reject"
    forged.append("erased", {"erasure": ERASURE, "remnants": {payload: canonical(event)}})


@pytest.mark.parametrize(
    ("forge", "problem"),
    [
        (reject_instead, "signature_fails"),
        (point_the_signature_at_the_new_chain, "signature_fails"),
        (swap, "signature_fails"),
        (lambda forged: forged.entries.remove(forged.first("found")), "signature_fails"),
        (lambda forged: forged.entries.remove(forged.first("signed")), "signature_fails"),
        (
            lambda forged: forged.edit("run_started", lambda e: e["model"].update(input_price="0")),
            "signature_fails",
        ),
        (in_the_last_signature(by="Outra Pessoa"), "signature_fails"),
        (in_the_last_signature(registration="CREA 1"), "signature_fails"),
        (in_the_last_signature(reservation="Não concordo."), "signature_fails"),
        (in_the_last_signature(at="2020-01-01T00:00:00Z"), "signature_fails"),
        (in_the_last_signature(role="addendum"), "signature_fails"),
        (in_the_last_signature(key="1" * 64), "signature_fails"),
        (lambda forged: forged.append("withdrawn", {"findings": []}), "work_after_signature"),
        (erase_a_decision_into_another, "false_erasure"),
    ],
)
def test_a_chain_rebuilt_with_fresh_hashes_is_caught(signed, tmp_path, forge, problem):
    forge(forged := Forgery(signed / "run.zip"))
    assert dossier_problems(forged.write(tmp_path / "forged.zip").read_bytes())[0] == f"problem.{problem}"


def test_what_needs_no_key_is_reported_for_what_it_is(signed, tmp_path):
    forged = Forgery(signed / "run.zip")
    payload = forged.first("run_started")["payload"]
    signature = json.loads(forged.members[f"records/{forged.first('signed')['payload']}.txt"])["signature"]
    outline = json.loads(forged.members[f"records/{signature['outline']}.txt"])
    forged.take(payload)
    forged.append("erased", {"erasure": ERASURE, "remnants": {payload: outline[payload]}})
    decided = json.loads(forged.members[f"records/{forged.first('decided')['payload']}.txt"])
    forged.append("decided", {"decision": decided["decision"] | {"verdict": "reject"}})
    result = verify_dossier(forged.write(tmp_path / "forged.zip"))
    assert (result.problems, [erasure.by for erasure in result.erasures]) == ((), ["Outra Pessoa"])
    assert (result.runs[0].erased, result.runs[0].unsigned) == (1, 1)
