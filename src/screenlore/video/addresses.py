"""Removing secrets from an address before it is shown."""

import re

_SECRETS = re.compile(
    r"""
    (?<=//) [^/:@\[]* : (?!\d+/) .* @   # a user and a password, which may hold a slash; not a host and a port
    | (?<=//) [^/]* @                   # any other login
    | \? .*                             # the query
    """,
    re.VERBOSE,
)


def without_login(url: str) -> str:
    """A stream's address often holds a password or a token."""
    return _SECRETS.sub("", url)
