"""Django's stock admin of users and groups. Makes its database in the current folder, and serves it."""

import sys

from django.core.management import call_command
from django_settings import set_up

FIRST = ("Ada", "Bruno", "Carla", "Dmitri", "Elena", "Farid")
LAST = ("Abbott", "Berg", "Costa", "Dunn", "Evans", "Fox", "Gray", "Holm")

set_up("site.db")

from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import Group, User  # noqa: E402
from django.urls import path  # noqa: E402

urlpatterns = [path("admin/", admin.site.urls)]

call_command("migrate", verbosity=0)
User.objects.create_superuser("admin", "admin@example.com", "plum-tree-42")
User.objects.bulk_create(
    User(
        username=(name := f"{first}.{last}".lower()),
        email=f"{name}@example.com",
        first_name=first,
        last_name=last,
    )
    for first in FIRST
    for last in LAST
)
User.objects.bulk_create(User(username=name) for name in ("temp1", "templ", "temp10", "tempO2"))
Group.objects.bulk_create(Group(name=name) for name in ("Editors", "Senior editors", "Support"))
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", "--noreload", "--skip-checks")
