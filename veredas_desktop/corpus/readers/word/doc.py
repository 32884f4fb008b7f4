"""Word 97-2003 documents, which LibreOffice converts where it is installed."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import olefile
import psutil

from veredas_desktop.corpus.readers import limits
from veredas_desktop.corpus.readers.base import ReadOptions, Unreadable
from veredas_desktop.corpus.readers.office.protection import decrypted
from veredas_desktop.corpus.readers.word.docx import read_docx
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message

_ENCRYPTED_FLAG = 0x0100
_WORD_97 = 0xC1
# No macro runs, and nothing that the document links to is fetched.
_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
</item>
</oor:items>
"""


def read_doc(data: bytes, options: ReadOptions) -> Extraction:
    with olefile.OleFileIO(io.BytesIO(data)) as compound:
        header = compound.openstream("WordDocument").read(12)
    if int.from_bytes(header[10:12], "little") & _ENCRYPTED_FLAG:
        data = decrypted(data, options.password)
    program = find_libreoffice()
    if program is None:
        raise Unreadable(DocumentStatus.UNSUPPORTED, message("reason.needs_libreoffice"), provisional=True)
    is_recent = int.from_bytes(header[2:4], "little") >= _WORD_97
    converted = _convert(program, data, "MS Word 97" if is_recent else "MS Word 95", options)
    return replace(read_docx(converted, options), format="doc")


def find_libreoffice() -> str | None:
    # Its installers for Windows and macOS leave the search path alone.
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)")))
    folders = [Path(root, "LibreOffice", "program") for root in roots]
    if sys.platform == "darwin":
        folders += [root / "Applications/LibreOffice.app/Contents/MacOS" for root in (Path("/"), Path.home())]
    search = os.pathsep.join([*os.get_exec_path(), *map(str, folders)])
    return shutil.which("soffice", path=search) or shutil.which("libreoffice", path=search)


def _convert(program: str, data: bytes, input_filter: str, options: ReadOptions) -> bytes:
    with tempfile.TemporaryDirectory(prefix="veredas-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        source, profile = folder / "document.doc", folder / "profile"
        source.write_bytes(data)
        # With a profile of its own, it neither joins a window that is open nor waits for another load.
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS, "utf-8")
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
        command += [f"--infilter={input_filter}", "--convert-to", "docx", "--outdir", name, str(source)]
        _run(command, options)
        if not source.with_suffix(".docx").exists():
            # LibreOffice without Writer fails in the same way as with a broken file.
            reason = message("reason.libreoffice_failed")
            raise Unreadable(DocumentStatus.DAMAGED, reason, provisional=True)
        return source.with_suffix(".docx").read_bytes()


def _run(command: list[str], options: ReadOptions) -> None:
    quiet = subprocess.DEVNULL
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    deadline = time.monotonic() + limits.CONVERSION_SECONDS
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=no_console)
    try:
        while time.monotonic() < deadline:
            options.on_page(0, 1)
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
                return
        reason = message("reason.libreoffice_too_slow", seconds=limits.CONVERSION_SECONDS)
        raise Unreadable(DocumentStatus.TOO_LARGE, reason, provisional=True)
    finally:
        if process.poll() is None:
            _kill_tree(process.pid)
            process.wait()


def _kill_tree(pid: int) -> None:
    """The command is only a launcher; its child does the work."""
    with suppress(psutil.Error):
        launcher = psutil.Process(pid)
        for process in (*launcher.children(recursive=True), launcher):
            with suppress(psutil.Error):
                process.kill()
