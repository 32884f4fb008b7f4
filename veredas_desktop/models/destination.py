"""The rule on where the documents' text may go."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination, Reach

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
    """A name is as far away as its farthest address. One that has no address may be anywhere."""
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
