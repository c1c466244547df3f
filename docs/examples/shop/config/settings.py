"""The shop of docs/start/tutorial.md. It uses PostgreSQL if PGDATABASE is set, and otherwise SQLite."""

import os
from pathlib import Path

SECRET_KEY = "only-an-example"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "config.urls"
INSTALLED_APPS = ["sagaops_kit.django", "store"]
MIDDLEWARE = ["django.middleware.common.CommonMiddleware", "django.middleware.csrf.CsrfViewMiddleware"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
    if "PGDATABASE" in os.environ
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(__file__).parents[1] / "db.sqlite3"}
}

SAGAOPS = {
    "URL": os.environ.get("SAGAOPS_URL", "http://127.0.0.1:8000"),
    "TOKEN": os.environ["SHOP_TOKEN"],
    "BARRIER_TOKEN": os.environ["SAGAOPS_SECRET_SHOP_BARRIER"],
    "EVENTS_SECRET": os.environ["SAGAOPS_SECRET_SHOP_EVENTS"],
}
