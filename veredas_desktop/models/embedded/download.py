"""Fetches one file over HTTP, picking up where an earlier try stopped, and checks its hash."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx2

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.models.embedded.catalogue import RemoteFile

_TRIES = 3


def download(
    url: str, expected: RemoteFile, target: Path, on_bytes: Callable[[int], None], cancel: CancelToken
) -> None:
    """`on_bytes` gets the number of bytes of this file that are on disk so far."""
    for tries_left in reversed(range(_TRIES)):
        if _size(target) >= expected.size:
            break
        try:
            _append_the_rest(url, target, on_bytes, cancel)
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.HTTPStatusError) or not tries_left:
                detail = str(error).partition("\n")[0] or type(error).__name__
                raise VeredasError("error.model_download", file=expected.name, detail=detail) from error
            cancel.sleep(1)
    if _sha256(target, cancel) != expected.sha256:
        target.unlink()
        raise VeredasError("error.model_corrupt", file=expected.name)


def _append_the_rest(url: str, target: Path, on_bytes: Callable[[int], None], cancel: CancelToken) -> None:
    held = _size(target)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    timeout = httpx2.Timeout(300, connect=20)
    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=timeout) as response:
        response.raise_for_status()
        resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
        with target.open("ab" if resumed else "wb") as file:
            for block in response.iter_bytes():
                cancel.check()
                file.write(block)
                on_bytes(file.tell())


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _sha256(path: Path, cancel: CancelToken) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            cancel.check()
            digest.update(block)
    return digest.hexdigest()
