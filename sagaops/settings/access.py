"""Sign-in, sessions, and what the browser is allowed to load."""

from sagaops.settings import core

INSTALLED_APPS = [*core.INSTALLED_APPS, "django.contrib.auth", "axes", "ledger.access"]
AUTH_USER_MODEL = "access.User"
