"""Telling a server of the user's own from one that a stranger could run."""

from __future__ import annotations

import re
from ipaddress import ip_address, ip_network

# Loopback, the private ranges, and the one that overlay networks such as Tailscale use.
_OWN_NETWORKS = "0.0.0.0/32 127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 ::1 fc00::/7"
# Nobody can register these names. One that begins with a digit may be an address written as a number.
_OWN_NAME = re.compile(r"[a-z][a-z0-9_-]*|[a-z0-9_.-]+\.(?:localhost|local|lan|internal|home\.arpa)")


def without_query(spelled: str) -> str:
    """Some gateways take a key in the query string, and a model's name goes into files that are shared."""
    return re.sub(r"(@https?://[^?#]*)\?[^#]*", r"\1", spelled, flags=re.IGNORECASE)


def host_of(url: str) -> str:
    from screenlore.models.runtimes.endpoint import base_url

    return base_url(url).raw_host.decode().lower()


def outside_host(url: str) -> str | None:
    """The URL's host, unless it is this machine or on a private network. No name is looked up."""
    host = host_of(url)
    try:
        address = ip_address(host)
    except ValueError:
        return None if _OWN_NAME.fullmatch(host) else host
    return None if any(address in ip_network(own) for own in _OWN_NETWORKS.split()) else host
