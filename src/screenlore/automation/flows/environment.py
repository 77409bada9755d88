"""Keeping environment variables from sites that a flow chose, as the flow may be someone else's."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from screenlore.automation.safety.sites import Sites, site_of
from screenlore.core.errors import InputError
from screenlore.core.hosts import is_this_machine
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.specs import driver_of
from screenlore.screens.vnc import PASSWORD_VARIABLE, Address


def check_vnc_password(screen: str, allowed: Collection[str]) -> None:
    """A server that a flow chose could work the password out from our answer to its challenge."""
    host, _, own_password, _ = Address.of(screen)
    is_allowed = own_password or PASSWORD_VARIABLE in allowed or is_this_machine(host)
    if os.environ.get(PASSWORD_VARIABLE) and not is_allowed:
        raise InputError(
            f"The flow would log in to {host} with {PASSWORD_VARIABLE} from your environment.\n"
            f"If it may, pass --secret {PASSWORD_VARIABLE}, or name the server with --screen."
        )


class EnvironmentFence:
    """Holds a whole run to this machine and the `named` sites, since a value can be copied from page to page.

    `variables` are those that the flow takes from the environment and the person did not name.
    """

    def __init__(
        self, variables: Collection[str], screen: str, browser: BrowserOptions, named: Iterable[str]
    ) -> None:
        self._variables = sorted(variables)
        self._sites = Sites("", named)
        self._blocked: list[str] = []
        self._starts_on_a_site = screen.lower().startswith("http")
        if driver_of(screen) != "browser" or browser.browser != "chromium":
            raise self._refusal("this screen could pass it on to anyone")
        self.check(screen)

    @property
    def only_hosts(self) -> list[str] | None:
        """The hosts to limit all requests to, since a local page's script could send a value away."""
        return None if self._starts_on_a_site else ["localhost", "127.0.0.1", "::1", *self._sites.hosts]

    def check(self, url: str) -> None:
        if not self._allows(url):
            site = site_of(url)
            raise self._refusal(f"would open {site or 'a page of its own'}", site)

    def lets_through(self, url: str) -> bool:
        """Called on the browser's thread, so a refusal is only noted here. `reporting` raises it."""
        if not (allowed := self._allows(url)):
            self._blocked.append(url)
        return allowed

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Raise if a page was blocked. That replaces any other error in the block, as it is the cause."""
        try:
            yield
        finally:
            if self._blocked:
                self.check(self._blocked[0])

    def _allows(self, url: str) -> bool:
        if not url.lower().startswith("http"):
            return not self._starts_on_a_site
        is_local = site_of(url) is not None and is_this_machine(urlsplit(url).hostname or "")
        return is_local or self._sites.lets_open(url)

    def _refusal(self, risk: str, site: str | None = None) -> InputError:
        used = ", ".join(f"${{{name}}}" for name in self._variables)
        flags = " ".join(f"--secret {name}" for name in self._variables)
        flags = f"--allow {site}; or {flags}, for any site" if site else flags
        return InputError(
            f"The flow takes {used} from your environment, and {risk}.\nIf it may, pass {flags}."
        )
