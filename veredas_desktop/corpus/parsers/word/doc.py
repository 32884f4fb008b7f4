"""Word 97-2003 documents, which LibreOffice converts where it is installed."""

import io
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import olefile
import psutil

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable, damaged
from veredas_desktop.corpus.parsers.office.protection import decrypted
from veredas_desktop.corpus.parsers.word.docx import parse_docx
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message

_ENCRYPTED, _SECOND_TABLE = 0x0100, 0x0200
_WORD_97 = 0xC1
_PIECE_TABLE_ENTRY = 0x1A2
# LibreOffice fetches linked pictures while it loads, whatever its security settings say.
# Left with only these ways to open an address, it cannot.
_LOCAL_PROVIDERS = {
    "file": "File", "vnd.sun.star.pkg": "Package", "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand", "vnd.sun.star.tdoc": "TransientDocuments",
    "vnd.sun.star.extension": "Extension", "vnd.libreoffice.image": "Image",
}  # fmt: skip
_PROVIDER = """<node oor:name="{scheme}" oor:op="replace">
<prop oor:name="ServiceName"><value>com.sun.star.ucb.{service}ContentProvider</value></prop>
<prop oor:name="URLTemplate"><value>{scheme}</value></prop>
<prop oor:name="Arguments"><value/></prop>
</node>"""
_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">
<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{providers}</node></node>
</item>
</oor:items>
"""


def parse_doc(data: bytes, options: ParseOptions) -> Extraction:
    version, flags = struct.unpack_from("<2xH6xH", _stream(data, "WordDocument"))
    if flags & _ENCRYPTED:
        data = decrypted(data, options.password)
    if version >= _WORD_97:
        _check_whole(
            _stream(data, "WordDocument"), _stream(data, "1Table" if flags & _SECOND_TABLE else "0Table")
        )
    program = find_libreoffice()
    if program is None:
        raise Unreadable(DocumentStatus.UNSUPPORTED, message("reason.needs_libreoffice"), provisional=True)
    try:
        converted = _convert(program, data, "MS Word 97" if version >= _WORD_97 else "MS Word 95", options)
    except OSError as error:
        # A full disk, or LibreOffice without Writer, fails in the same way as a broken file.
        reason = message("reason.libreoffice_failed")
        raise Unreadable(DocumentStatus.DAMAGED, reason, provisional=True) from error
    return replace(parse_docx(converted, options), format="doc")


def _stream(data: bytes, name: str) -> bytes:
    with olefile.OleFileIO(io.BytesIO(data)) as compound:
        content = compound.openstream(name).read()
        if len(content) < compound.get_size(name):
            raise damaged()
        return content


def _check_whole(document: bytes, table: bytes) -> None:
    """Without the table that orders the text, LibreOffice gives a blank or garbage, and no error."""
    start, size = struct.unpack_from("<II", document, _PIECE_TABLE_ENTRY)
    if not size or start + size > len(table) or table[start] not in (1, 2):
        raise damaged()


def find_libreoffice() -> str | None:
    # Its installers for Windows and macOS leave the search path alone.
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)")))
    folders = [Path(root, "LibreOffice", "program") for root in roots]
    if sys.platform == "darwin":
        folders += [root / "Applications/LibreOffice.app/Contents/MacOS" for root in (Path("/"), Path.home())]
    search = os.pathsep.join([*os.get_exec_path(), *map(str, folders)])
    return shutil.which("soffice", path=search) or shutil.which("libreoffice", path=search)


def _convert(program: str, data: bytes, input_filter: str, options: ParseOptions) -> bytes:
    with tempfile.TemporaryDirectory(prefix="veredas-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        source, profile = folder / "document.doc", folder / "profile"
        source.write_bytes(data)
        # With a profile of its own, it neither joins a window that is open nor waits for another load.
        (profile / "user").mkdir(parents=True)
        providers = (
            _PROVIDER.format(scheme=scheme, service=each) for scheme, each in _LOCAL_PROVIDERS.items()
        )
        settings = _SETTINGS.format(providers="".join(providers))
        (profile / "user" / "registrymodifications.xcu").write_text(settings, "utf-8")
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
        command += [f"--infilter={input_filter}", "--convert-to", "docx", "--outdir", name, str(source)]
        _run(command, options)
        return source.with_suffix(".docx").read_bytes()


def _run(command: list[str], options: ParseOptions) -> None:
    quiet = subprocess.DEVNULL
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    deadline = time.monotonic() + limits.CONVERSION_SECONDS
    process = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=no_console, env=_system_environment()
    )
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


def _system_environment() -> dict[str, str]:
    """A bundle's own libraries would take the place of those that LibreOffice was built with."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    return {name: value for name, value in environment.items() if value}


def _kill_tree(pid: int) -> None:
    """The command is only a launcher; its child does the work."""
    with suppress(psutil.Error):
        launcher = psutil.Process(pid)
        for process in (*launcher.children(recursive=True), launcher):
            with suppress(psutil.Error):
                process.kill()
