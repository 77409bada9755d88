"""Django's admin with a few users and groups, given a folder and a port. Everyone is signed in."""

import sys

from django.core.management import call_command

from benchmarks.real_apps.sites.django_settings import set_up


def signed_in(respond):
    def middleware(request):
        request.user = User.objects.get(username="root")
        return respond(request)

    return middleware


set_up(f"{sys.argv[1]}/admin.db", "django.middleware.locale.LocaleMiddleware", "__main__.signed_in")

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
