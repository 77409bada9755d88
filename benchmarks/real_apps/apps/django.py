"""Django's admin: edit a user far down the list, and delete one of two look-alikes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import PYTHON, SITES, server
from tests.support.browser import closed_port

WANTED = {
    "staff": [("admin", "admin@example.com", 1), ("farid.gray", "farid@example.org", 0)],
    "members": [("farid.gray", "Editors")],
    "temporary": [("temp10",), ("tempO2",), ("templ",)],
    "active": [(52,)],
    "edits": [("farid.gray",), ("temp1",)],
}
_QUERIES = {
    "staff": "select username, email, is_superuser from auth_user where is_staff order by 1",
    "members": "select username, name from auth_user_groups"
    " join auth_user on auth_user.id = user_id join auth_group on auth_group.id = group_id",
    "temporary": "select username from auth_user where username like 'temp%' order by 1",
    "active": "select count(*) from auth_user where is_active",
    "edits": "select object_repr from django_admin_log order by id",
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    port = closed_port()
    with server(folder, port, PYTHON, SITES / "django_site.py", port) as address:
        yield f"{address}/admin/"


def stored(folder: Path) -> dict[str, object]:
    with closing(sqlite3.connect(folder / "site.db")) as database:
        return {key: database.execute(query).fetchall() for key, query in _QUERIES.items()}
