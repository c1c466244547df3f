"""Audits signing in and out, by password or by single sign-on alike."""

from typing import Any

from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest

from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import User


@receiver(user_logged_in)
def audit_sign_in(user: User, **kwargs: Any) -> None:
    audit.record(Actor.of(user), "session.sign_in")


@receiver(user_logged_out)
def audit_sign_out(user: User | None, **kwargs: Any) -> None:
    if user:
        audit.record(Actor.of(user), "session.sign_out")


@receiver(user_login_failed)
def audit_failed_sign_in(
    credentials: dict[str, str], request: HttpRequest | None = None, **kwargs: Any
) -> None:
    try:
        actor = Actor.of(User.objects.get_by_natural_key(credentials.get("username")))
    except User.DoesNotExist:
        # What was typed is not kept: it is often a password in the wrong box.
        actor = Actor("(unknown)")
    audit.record(
        actor, "session.failed", data={"locked_out": bool(getattr(request, "axes_locked_out", False))}
    )
