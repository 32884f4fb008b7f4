"""Tries each part. It needs no open workspace, since the workspace may be what is wrong."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

from veredas_desktop.diagnosis.desktop import require_desktop
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import Settings
from veredas_desktop.freecode.sandbox.protocol import Kind, Setup
from veredas_desktop.freecode.sandbox.session import open_sandbox
from veredas_desktop.i18n.doctor_report import Check, State
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.runs.connection_check import check_connection
from veredas_desktop.search import meaning
from veredas_desktop.store import Store
from veredas_desktop.store.settings_file import SettingsFile

_LITTLE_ROOM_MB = 200
_SERVER_SECONDS, _EMBEDDED_SECONDS = 30, 180


def examine(folder: Path, cancel: CancelToken) -> Iterator[Check]:
    store = settings = None
    with ExitStack() as stack:
        try:
            store = stack.enter_context(closing(Store(folder)))
            yield _workspace(store)
        except VeredasError as error:
            yield Check("workspace", "broken", error.message)
        try:
            settings = (file := SettingsFile(folder)).read()
            yield _found("settings", file.path)
        except VeredasError as error:
            yield Check("settings", "broken", error.message)
        if store and settings:
            reader = ReaderModel(settings, store)
            yield _model("reader", reader, cancel)
            if settings.models.root:
                yield _model("root", reader.root, cancel)
            yield _embedding(settings, cancel)
        else:
            yield _lacking("reader", "doctor.not_tried", "doctor.mend_first")
    yield from _readers()
    yield from (_sandbox(kind, settings or Settings(), cancel) for kind in ("embedded", "docker"))
    yield from _the_rest()


def _found(part: str, where: object = None) -> Check:
    return Check(
        part, "ok", message("doctor.found", where=str(where)) if where else message("doctor.present")
    )


def _lacking(part: str, found: str, remedy: str, state: State = "missing") -> Check:
    return Check(part, state, message(found), message(remedy))


def _workspace(store: Store) -> Check:
    store.audit.require_undamaged()
    path, free = str(store.folder), shutil.disk_usage(store.folder).free // 10**6
    if free < _LITTLE_ROOM_MB:
        found = message("doctor.little_room", path=path, megabytes=free)
        return Check("workspace", "broken", found, message("doctor.make_room"))
    return Check("workspace", "ok", message("doctor.room", path=path, megabytes=free))


def _model(part: str, model: ReaderModel, cancel: CancelToken) -> Check:
    if model.to_download:
        return _lacking(part, "doctor.no_model", "doctor.get_model")
    seconds = _SERVER_SECONDS if model.endpoint else _EMBEDDED_SECONDS
    remedy = message("doctor.mend_server" if model.endpoint else "doctor.get_model")
    try:
        return Check(
            part, "ok", check_connection(model, None, CancelToken(cancel, seconds), probe=False).summary
        )
    except Cancelled:
        cancel.check()
        return Check(part, "broken", message("doctor.no_answer", seconds=seconds), remedy)
    except VeredasError as error:
        return Check(part, "broken", error.message, remedy)


def _embedding(settings: Settings, cancel: CancelToken) -> Check:
    try:
        name = meaning.try_model(settings, cancel)
    except VeredasError as error:
        cancel.check()
        return Check("embedding", "broken", error.message)
    if name is None:
        return _lacking("embedding", "doctor.no_embedding", "doctor.get_embedding")
    return _found("embedding", name)


def _readers() -> Iterator[Check]:
    from veredas_desktop.corpus.ocr import rapid, tesseract
    from veredas_desktop.corpus.parsers.word.doc import find_libreoffice

    # It may have been installed since the last look.
    tesseract.available.cache_clear()
    if tesseract.available():
        yield _found("tesseract", tesseract.find_program())
    else:
        yield _lacking("tesseract", "doctor.no_tesseract", "doctor.get_tesseract")
    if rapid.available():
        yield _found("rapidocr")
    else:
        yield _lacking("rapidocr", "doctor.no_rapidocr", "doctor.reinstall", "broken")
    if program := find_libreoffice():
        yield _found("libreoffice", program)
    else:
        yield _lacking("libreoffice", "doctor.no_libreoffice", "doctor.get_libreoffice")


def _sandbox(kind: Kind, settings: Settings, cancel: CancelToken) -> Check:
    part = "docker" if kind == "docker" else "sandbox"
    is_needed = kind == ("docker" if settings.sandbox.kind == "docker" else "embedded")
    state: State = "broken" if is_needed else "missing"
    try:
        with open_sandbox(kind, Setup({"trial": "text"}, {}, {}, step_seconds=20), cancel) as sandbox:
            result = sandbox.run("print(len(context['trial']))", cancel)
    except VeredasError as error:
        cancel.check()
        if error.message.code == "error.sandbox_image_absent":
            return _lacking(part, "doctor.no_image", "doctor.get_image", state)
        if error.message.code == "error.sandbox_docker_absent" and not is_needed:
            return _lacking(part, "doctor.no_docker", "doctor.get_docker")
        return Check(part, state, error.message)
    if result.output.strip() == "4":
        return _found(part)
    return _lacking(part, "error.sandbox_stopped_loading", "doctor.reinstall", "broken")


def _the_rest() -> Iterator[Check]:
    import keyring

    try:
        require_desktop()
        yield _found("window")
    except VeredasError as error:
        yield Check("window", "missing", error.message)
    if keyring.get_keyring().priority > 0:
        yield _found("keyring")
    else:
        yield _lacking("keyring", "doctor.no_keyring", "doctor.use_variable")
    if find_spec("distributed"):
        yield _found("cluster")
    else:
        yield _lacking("cluster", "doctor.no_cluster", "cluster.not_installed")
