"""The sites that a model may open."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from screenlore.core.errors import InputError

_USUAL_PORTS = (None, 80, 443)
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:]+")


@dataclass(frozen=True)
class _Site:
    """`port` is None for 80 and 443, so a site that moves from http to https stays the same site."""

    host: str
    port: int | None

    @classmethod
    def of(cls, url: str) -> _Site | None:
        """None for whatever is not plainly a web address."""
        # A browser reads a backslash as a slash and drops white space, where Python would see another host.
        if re.search(r"[\\\s]", re.split(r"[?#]", url)[0].replace(" ", "%20")):
            return None
        try:
            parts = urlsplit(url)
            host, port = (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.port
        except ValueError:
            return None
        if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
            return None
        bare = host.removeprefix("www.")
        return cls(bare if "." in bare else host, None if port in _USUAL_PORTS else port)

    def holds(self, other: _Site) -> bool:
        return other.port == self.port and f".{other.host}".endswith(f".{self.host}")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host


class Sites:
    """The site of `start` and those in `allow`, each with its subdomains. "*" is the whole web."""

    def __init__(self, start: str, allow: Iterable[str]) -> None:
        names = [name.strip() for entry in allow for name in entry.split(",")]
        self._start = _document(start)
        self._anywhere = "*" in names
        self._sites = [site for site in (_Site.of(start), *(_named(n) for n in names if n != "*")) if site]

    def __str__(self) -> str:
        return ", ".join(map(str, self._sites)) or "the starting page"

    @property
    def hosts(self) -> list[str]:
        """The allowed hosts, as patterns with wildcards."""
        named = [pattern for site in self._sites for pattern in (site.host, f"*.{site.host}")]
        return ["*"] if self._anywhere else named

    def lets_open(self, url: str) -> bool:
        """Whether a model may open `url`."""
        site = _Site.of(url)
        return site is not None and (self._anywhere or any(own.holds(site) for own in self._sites))

    def lets_show(self, url: str) -> bool:
        """Whether a page may lead to `url`. A run that began in a file may reload that file."""
        return self.lets_open(url.removeprefix("blob:")) or _document(url) == self._start


def site_of(url: str) -> str | None:
    """The site of `url`, in the form that `allow` takes."""
    site = _Site.of(url)
    return str(site) if site else None


def _document(url: str) -> str:
    return re.split(r"[?#]", url)[0]


def _named(name: str) -> _Site:
    if site := _Site.of(name if "://" in name else f"http://{name.removeprefix('*.')}"):
        return site
    raise InputError(f"{name!r} is not a site that can be allowed. Write example.com, localhost:8080 or *.")
