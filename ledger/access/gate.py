"""The role check that the console and the API share."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import User
from ledger.access.roles import Role

# An address is the caller's to choose, and the log cannot be trimmed.
MAX_AUDITED_PATH = 300


class ActorRequest(HttpRequest):
    """The type of a request that has passed `admit`."""

    actor: Actor
    user: User
    htmx: HtmxDetails


def admit(request: HttpRequest, actor: Actor, roles: Collection[Role]) -> Actor:
    """Set `request.actor`, and refuse one who has none of the roles."""
    assert actor.user is not None
    vars(request).update(actor=actor, user=actor.user)
    if not actor.user.has_role(*roles):
        raise PermissionDenied(f"This needs the {' or '.join(roles)} role, which {actor.name} does not have.")
    return actor


def audit_denial(request: HttpRequest, why: str) -> None:
    """Called where a refusal becomes a response, after any transaction that it ended has rolled back."""
    if actor := getattr(request, "actor", None):
        audit.record(
            actor, "denied", target=f"{request.method} {request.path[:MAX_AUDITED_PATH]}", data={"why": why}
        )
