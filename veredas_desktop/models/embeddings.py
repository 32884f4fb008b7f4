"""Turns texts into vectors: on the firm's server if one is set, or else with the embedded model."""

from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.settings import EmbeddingSettings, Settings
from veredas_desktop.models.destination import api_key, destination_of, trusted_authorities
from veredas_desktop.models.embedded import encoder
from veredas_desktop.models.embedded.encoder import Floats
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.text.folding import one_line

# The most that Text Embeddings Inference takes by default.
_TEXTS_PER_REQUEST = 32
_PAUSES_SECONDS = (1, 5, 30)
# A person is waiting for these, and ranking can go on without them.
_QUESTION_SECONDS = 5
_LOADING = Lock()


class Embedder:
    """Making one loads nothing and sends nothing. Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.server = settings.models.embedding
        self.name = self.server.name if self.server else encoder.NAME

    @property
    def key(self) -> str:
        """Differs between any two set-ups whose vectors cannot be compared."""
        server = self.server
        named = (server.base_url, server.name, server.passage_prefix) if server else encoder.path().name
        return text_hash(canonical_json(named))[:16]

    @property
    def needs_download(self) -> bool:
        return self.server is None and not encoder.path().exists()

    def of_passages(self, texts: Sequence[str], cancel: CancelToken) -> Floats:
        """One vector of length 1 for each text."""
        if self.server is None:
            return _embed_here(texts, cancel)
        prefixed = [self.server.passage_prefix + text for text in texts]
        batches = (prefixed[at : at + _TEXTS_PER_REQUEST] for at in range(0, len(texts), _TEXTS_PER_REQUEST))
        return _unit([vector for batch in batches for vector in _ask_patiently(self.server, batch, cancel)])

    def of_question(self, text: str, cancel: CancelToken) -> Floats:
        if (server := self.server) is None:
            vectors = _embed_here([text], cancel)
        else:
            seconds = min(server.timeout_seconds, _QUESTION_SECONDS)
            vectors = _unit(_ask(server, [server.query_prefix + text], seconds, cancel))
        return vectors.reshape(-1)


@lru_cache(maxsize=1)
def _loaded(file: Path) -> encoder.Encoder:
    return encoder.Encoder(file)


def _embed_here(texts: Sequence[str], cancel: CancelToken) -> Floats:
    if not encoder.path().exists():
        raise VeredasError("index.no_model")
    with _LOADING:
        model = _loaded(encoder.path())
    vectors = []
    for text in texts:
        cancel.check()
        vectors.append(model.embed(text))
    return _unit(vectors)


def _unit(rows: Sequence[Floats | Sequence[float]]) -> Floats:
    if len(set(map(len, rows))) > 1:
        raise VeredasError("index.other_size")
    vectors = np.array(rows, np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


class _Vector(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Vectors(BaseModel):
    data: list[_Vector]


class _Busy(VeredasError):
    """A failure of the server that may pass."""


def _ask_patiently(server: EmbeddingSettings, texts: Sequence[str], cancel: CancelToken) -> list[list[float]]:
    for pause in _PAUSES_SECONDS:
        with suppress(_Busy):
            return _ask(server, texts, server.timeout_seconds, cancel)
        cancel.sleep(pause)
    return _ask(server, texts, server.timeout_seconds, cancel)


def _ask(
    server: EmbeddingSettings, texts: Sequence[str], seconds: float, cancel: CancelToken
) -> list[list[float]]:
    """One request to an OpenAI-compatible `/embeddings`, under the rule on destinations."""
    import anyio
    import httpx2
    from anyio.from_thread import start_blocking_portal

    destination = destination_of(server.base_url, server.allow_external)
    host = destination.host
    if not destination.allowed:
        raise VeredasError("index.outside", host=host)
    key = api_key(server)

    async def post() -> httpx2.Response:
        # A proxy from the environment, or a redirect, would take the text somewhere other than `host`.
        options: dict[str, Any] = {
            "follow_redirects": False,
            "trust_env": destination.outside,
            "timeout": None,
            "verify": trusted_authorities(server),
        }
        async with httpx2.AsyncClient(**options) as http:
            with anyio.fail_after(seconds):
                return await http.post(
                    f"{server.base_url}/embeddings",
                    json={"model": server.name, "input": texts},
                    headers={"Authorization": f"Bearer {key}"} if key else None,
                )

    with start_blocking_portal() as portal:
        request = portal.start_task_soon(post)
        try:
            while not wait([request], POLL_SECONDS).done:
                cancel.check()
            response = request.result()
        except (httpx2.HTTPError, TimeoutError) as error:
            failure = VeredasError if isinstance(error, httpx2.ConnectError) else _Busy
            raise failure("index.server_failed", host=host, detail=type(error).__name__) from error
        finally:
            request.cancel()
    with suppress(ValidationError):
        vectors = sorted(_Vectors.model_validate_json(response.content).data, key=lambda vector: vector.index)
        if response.is_success and len(vectors) == len(texts):
            return [vector.embedding for vector in vectors]
    said = one_line(response.text.replace(key, "***") if key else response.text)[:200]
    failure = _Busy if response.status_code == 429 or response.is_server_error else VeredasError
    raise failure("index.server_failed", host=host, detail=f"HTTP {response.status_code}: {said}")
