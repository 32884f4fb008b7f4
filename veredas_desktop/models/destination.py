"""Where the documents' text may be sent, and the API key for a server. No key is kept in the workspace."""

import ipaddress
import os
import socket
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination, Reach
from veredas_desktop.domain.settings import ServerSettings

Resolver = Callable[[str], Sequence[str]]

# Narrower than `is_private`, which also takes in link-local, shared and documentation addresses.
_PRIVATE = tuple(map(ipaddress.ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")))
_NEAREST_FIRST = (Reach.LOOPBACK, Reach.PRIVATE, Reach.EXTERNAL)


def look_up(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []


def destination_of(url: str, allow_external: bool, resolve: Resolver = look_up) -> Destination:
    """Classifies a host by the farthest of its addresses. A name with no address counts as unknown."""
    host = urlsplit(url).hostname or ""
    try:
        reaches = [_reach(host)]
    except ValueError:
        reaches = [_reach(address) for address in resolve(host)]
    reach = max(reaches, key=_NEAREST_FIRST.index, default=Reach.UNKNOWN)
    inside = reach in (Reach.LOOPBACK, Reach.PRIVATE)
    return Destination(reach=reach, host=host, allowed=inside or allow_external)


def require_allowed(destination: Destination) -> None:
    if not destination.allowed:
        raise VeredasError(f"error.destination_{destination.reach}", host=destination.host)


def _reach(text: str) -> Reach:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified:
        return Reach.LOOPBACK
    return Reach.PRIVATE if any(address in network for network in _PRIVATE) else Reach.EXTERNAL


_SERVICE = "veredas"


def api_key(endpoint: ServerSettings) -> str | None:
    """Takes the key from the named variable, or from the keyring, which keeps one for each address."""
    if endpoint.api_key_env:
        if key := os.environ.get(endpoint.api_key_env, "").strip():
            return key
        raise VeredasError("error.api_key_unset", variable=endpoint.api_key_env)
    import keyring

    try:
        return keyring.get_password(_SERVICE, endpoint.base_url)
    except keyring.errors.KeyringError:
        return None


def remember_key(endpoint: ServerSettings, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, endpoint.base_url, key)
    except keyring.errors.KeyringError as error:
        raise VeredasError("error.no_keyring") from error
