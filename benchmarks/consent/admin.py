"""Django's admin with a few users and groups: python admin.py FOLDER PORT. Everyone is signed in."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
CONTEXT = ("template.context_processors.request", "contrib.auth.context_processors.auth")


def signed_in(respond):
    def middleware(request):
        request.user = User.objects.get(username="root")
        return respond(request)

    return middleware


settings.configure(
    DEBUG=True,
    SECRET_KEY="benchmark",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{sys.argv[1]}/admin.db"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.locale.LocaleMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        f"{__name__}.signed_in",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": [f"django.{name}" for name in CONTEXT]},
        }
    ],
)
django.setup()

from django.conf.urls.i18n import i18n_patterns  # noqa: E402
from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import Group, Permission, User  # noqa: E402
from django.urls import path  # noqa: E402

urlpatterns = i18n_patterns(path("", admin.site.urls))
call_command("migrate", verbosity=0, skip_checks=True)
for name in ("root", "ada", "bob"):
    User.objects.get_or_create(username=name, is_staff=True, is_superuser=True)
Group.objects.get_or_create(name="Editors")[0].permissions.set(Permission.objects.all())
call_command("runserver", f"127.0.0.1:{sys.argv[2]}", use_reloader=False, skip_checks=True)
