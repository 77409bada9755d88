"""Addresses, as they may be shown."""

import re


def without_login(url: str) -> str:
    """A stream's address often holds a password or a token."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", url)
