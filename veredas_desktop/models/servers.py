"""Asks a model server about itself: its models, the window that it runs one with, and where it sends text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.models.replies import CallFailed

if TYPE_CHECKING:
    from veredas_desktop.models.client import ChatClient

_LISTING_SECONDS, _ASIDE_SECONDS = 20, 5


def model_names(client: "ChatClient", cancel: CancelToken) -> list[str]:
    """Raises `CallFailed`."""
    listed = _entries(client.get("/models", _LISTING_SECONDS, cancel))
    return sorted({entry["id"] for entry in listed if isinstance(entry.get("id"), str)})


def declared_window(client: "ChatClient", endpoint: EndpointSettings, cancel: CancelToken) -> int | None:
    """The window that the model is loaded with, which is often far less than it was trained for."""
    places = (
        (f"{endpoint.base_url}/models", "max_model_len"),  # vLLM
        (_native(endpoint, "api/ps"), "context_length"),  # Ollama
        (_native(endpoint, "api/v0/models"), "loaded_context_length"),  # LM Studio
    )
    for url, field in places:
        if isinstance(window := _entry(client, url, endpoint.name, cancel).get(field), int) and window > 0:
            return window
    with suppress(CallFailed, KeyError, TypeError, ValueError):
        described = client.get(_native(endpoint, "props"), _ASIDE_SECONDS, cancel)  # llama.cpp
        return int(described["default_generation_settings"]["n_ctx"]) or None
    return None


def forwards_to(client: "ChatClient", endpoint: EndpointSettings, cancel: CancelToken) -> str | None:
    """Where Ollama passes this model's prompts on to. A copy of a cloud model can have any name."""
    return _entry(client, _native(endpoint, "api/tags"), endpoint.name, cancel).get("remote_host") or None


def _native(endpoint: EndpointSettings, path: str) -> str:
    return f"{endpoint.base_url.removesuffix('/v1')}/{path}"


def _entry(client: "ChatClient", url: str, name: str, cancel: CancelToken) -> dict[str, Any]:
    """What a listing says of one model. Empty if this server has no such listing."""
    names = (name.lower(), f"{name.lower()}:latest")
    with suppress(CallFailed):
        for entry in _entries(client.get(url, _ASIDE_SECONDS, cancel)):
            if str(entry.get("id") or entry.get("name")).lower() in names:
                return entry
    return {}


def _entries(listing: object) -> Iterator[dict[str, Any]]:
    entries = listing.get("data") or listing.get("models") if isinstance(listing, dict) else listing
    return (entry for entry in (entries if isinstance(entries, list) else ()) if isinstance(entry, dict))
