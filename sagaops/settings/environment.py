"""Reading the environment, so that a value that cannot be used is named in one sentence."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import conninfo_to_dict
from pydantic import TypeAdapter, ValidationError


def text(name: str, default: str = "") -> str:
    """A blank variable counts as unset, as unit files and compose files often leave one."""
    return os.environ.get(name, "").strip() or default


def words(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def parsed(name: str, kind: Any, default: Any) -> Any:
    if not (value := text(name)):
        return default
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input", "it", 1)
        raise ImproperlyConfigured(f"{name} is {value!r}, but {reason}.") from None


def address(name: str, default: str) -> str:
    """A site's origin, spelled as a browser spells it."""
    with suppress(ValueError):
        url = urlsplit(text(name, default).lower().rstrip("/"))
        extras = url.path or url.query or url.fragment or url.username
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not extras:
            return url.geturl().removesuffix(":443" if url.scheme == "https" else ":80")
    raise ImproperlyConfigured(
        f"{name} must be an address with no path, such as https://sagaops.example.com."
    )


def database(url: str) -> dict[str, Any]:
    """Django's form of a PostgreSQL URL. libpq reads it, so it means here what it means to psql."""
    try:
        options = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        options = {}  # Its message may quote the password.
    # A bare @ or / in a password spills the rest of it into the host or the database's name.
    if not options.get("dbname") or any("@" in str(options.get(part)) for part in ("host", "port", "dbname")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/NAME?sslmode=require, "
            "with any @, / or % in the password written as %40, %2F or %25."
        )
    return {
        "ENGINE": "sagaops.database",
        "NAME": options.pop("dbname"),
        **{part.upper(): options.pop(part, "") for part in ("user", "password", "host", "port")},
        "OPTIONS": options,
    }


def stored_secret(path: Path) -> str:
    """The secret kept at `path`, made on first use."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                # Of two processes starting together, one links a whole file and both read it.
                with suppress(FileExistsError):
                    path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot keep files in {path.parent} ({error.strerror}): set SAGAOPS_HOME to another folder."
        ) from None
