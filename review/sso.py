"""Single sign-on. django-allauth speaks OpenID Connect; the account and its roles are decided here.

Imported only when an issuer is configured, since allauth is an extra.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import re_path

from ledger.access import accounts, audit
from ledger.access.audit import Actor
from ledger.access.models import User
from ledger.access.roles import Role

logger = logging.getLogger(__name__)

PROVIDER = Actor("sso:provider")


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Signs the person in here, so that none of allauth's sign-up and e-mail flows is ever reached."""
        said = sociallogin.account.extra_data
        claims = said.get("id_token", {}) | said.get("userinfo", {})
        name = str(claims.get("preferred_username") or claims.get("email") or claims["sub"])
        try:
            user = _user_for(sociallogin, name, _roles_in(claims))
        except ValidationError as refusal:
            why = " ".join(refusal.messages)
            audit.record(PROVIDER, "session.failed", target=name, data={"why": why})
            raise ImmediateHttpResponse(_turn_back(request, f"{name} cannot sign in. {why}")) from None
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "home"))

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> NoReturn:
        logger.warning(
            "Single sign-on failed: %s, %s", details.get("error"), type(details.get("exception")).__name__
        )
        why = (
            "Single sign-on did not finish: it was cancelled, took too long, or the provider is unreachable."
        )
        raise ImmediateHttpResponse(_turn_back(request, why))


def _roles_in(claims: dict[str, Any]) -> set[Role]:
    groups = claims.get(settings.SAGAOPS_OIDC_GROUPS_CLAIM) or []
    held = [groups] if isinstance(groups, str) else groups
    return {
        Role(role)
        for role, granting in settings.SAGAOPS_OIDC_GROUPS.items()
        if any(g in held for g in granting)
    }


def _user_for(sociallogin: SocialLogin, name: str, roles: set[Role]) -> User:
    """Matched by the provider's subject, never by name: a name there may be anyone's to choose."""
    if sociallogin.is_existing:
        # The provider's word stands even against the last admin, or leaving its group would revoke nothing.
        accounts.set_roles(PROVIDER, sociallogin.user, roles, keep_an_admin=False)
    if not roles:
        raise ValidationError("None of their groups has a role here.")
    if not sociallogin.is_existing:
        with transaction.atomic():
            sociallogin.account.user = accounts.add_user(PROVIDER, name, roles=roles)
            sociallogin.account.save()
    user: User = sociallogin.account.user
    if not user.is_active:
        raise ValidationError("The account is deactivated.")
    return user


def _turn_back(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect("login")


@login_not_required
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return oidc.login(request, provider_id)
    except OSError:  # Reading the provider's configuration; allauth catches this only on the way back.
        return _turn_back(request, "The single sign-on provider is unreachable.")


urlpatterns = [
    re_path(r"^(?P<provider_id>sso)/login$", start, name="openid_connect_login"),
    re_path(r"^(?P<provider_id>sso)/callback$", oidc.callback, name="openid_connect_callback"),
]
