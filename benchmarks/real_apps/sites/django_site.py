"""Django's stock admin of users and groups. Makes its database in the current folder, and serves it."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
CONTEXT = (
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
)
FIRST = ("Ada", "Bruno", "Carla", "Dmitri", "Elena", "Farid")
LAST = ("Abbott", "Berg", "Costa", "Dunn", "Evans", "Fox", "Gray", "Holm")

settings.configure(
    DEBUG=True,
    SECRET_KEY="made-up",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    INSTALLED_APPS=[f"django.contrib.{name}" for name in CONTRIB],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
)
django.setup()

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
