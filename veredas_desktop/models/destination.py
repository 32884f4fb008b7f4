"""Where the documents' text may be sent, whose certificates are trusted, and a server's API key."""

import ipaddress
import os
import re
import socket
import ssl
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination, Reach
from veredas_desktop.domain.settings import EndpointSettings, ServerSettings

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


def model_destination(endpoint: EndpointSettings) -> Destination:
    """Ollama forwards a model that is tagged `cloud` to its makers, even from this computer."""
    place = destination_of(endpoint.base_url, endpoint.allow_external)
    if not place.outside and re.search(r":(.*-)?cloud$", endpoint.name.strip(), re.IGNORECASE):
        return Destination(reach=Reach.EXTERNAL, host="ollama.com", allowed=endpoint.allow_external)
    return place


def require_allowed(destination: Destination) -> None:
    if not destination.allowed:
        raise VeredasError(f"error.destination_{destination.reach}", host=destination.host)


def _reach(text: str) -> Reach:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified:
        return Reach.LOOPBACK
    return Reach.PRIVATE if any(address in network for network in _PRIVATE) else Reach.EXTERNAL


def trusted_authorities(server: ServerSettings) -> ssl.SSLContext:
    """The system's certificate authorities, or those of SSL_CERT_FILE, and the firm's own."""
    import httpx2

    if server.base_url.startswith("http:"):
        # Loading the authorities is slow, and this address needs none.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = httpx2.create_ssl_context(trust_env=True)
    if server.ca_file:
        try:
            data = Path(server.ca_file).expanduser().read_bytes()
            # Windows exports a certificate in binary by default.
            context.load_verify_locations(
                cadata=data.decode("ascii", "ignore") if b"-----BEGIN" in data else data
            )
        except (OSError, ValueError) as error:
            raise VeredasError("error.bad_ca_file", path=server.ca_file, detail=str(error)) from error
    return context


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
