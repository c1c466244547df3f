"""People and their tokens."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.password_validation import validate_password
from django.contrib.postgres.forms import SimpleArrayField
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.db.models.functions import Now
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ledger.access import accounts, tokens
from ledger.access.gate import ActorRequest
from ledger.access.models import Token, User
from ledger.access.roles import Role
from ledger.paging import paginate
from review.views.account import word_password_fields
from review.views.guards import requires


class AccessForm(forms.Form):
    roles = forms.TypedMultipleChoiceField(
        choices=[(role.value, f"{role.label}: {role.duties[0].lower()}{role.duties[1:]}") for role in Role],
        coerce=Role,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one role."},
    )
    teams = SimpleArrayField(
        forms.CharField(max_length=100, required=False),
        required=False,
        max_length=50,
        help_text="Separated by commas, as policies name them in review.team.",
    )


class NewUserForm(AccessForm):
    username = forms.CharField(
        label="User name", max_length=150, widget=forms.TextInput({"autocomplete": "off"})
    )
    password = forms.CharField(
        required=False,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Leave it empty for a service that uses only tokens.",
    )
    field_order = ["username", "password"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it. The audit log shows this name.")
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
        coerce=int,
        initial=90,
    )


@requires(Role.ADMIN, Role.AUDITOR)
@require_safe
def people(request: ActorRequest) -> HttpResponse:
    return _people_page(request, NewUserForm())


@requires(Role.ADMIN)
@require_POST
def add(request: ActorRequest) -> HttpResponse:
    form = NewUserForm(request.POST)
    if form.is_valid():
        given = form.cleaned_data
        try:
            user = accounts.add_user(
                request.actor,
                given["username"],
                roles=given["roles"],
                teams=given["teams"],
                password=given["password"] or None,
            )
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            messages.success(request, f"Added {user}.")
            return redirect("person", user.pk)
    return _people_page(request, form)


@requires(Role.ADMIN, Role.AUDITOR)
@require_safe
def person(request: ActorRequest, pk: int) -> HttpResponse:
    return _person_page(request, get_object_or_404(User, pk=pk))


@requires(Role.ADMIN)
@require_POST
def set_access(request: ActorRequest, pk: int) -> HttpResponse:
    user, form = get_object_or_404(User, pk=pk), AccessForm(request.POST)
    if form.is_valid():
        try:
            with transaction.atomic():
                accounts.set_roles(request.actor, user, form.cleaned_data["roles"])
                accounts.set_teams(request.actor, user, form.cleaned_data["teams"])
        except ValidationError as refusal:
            form.add_error("roles", refusal)
        else:
            messages.success(request, f"Saved the roles and teams of {user}.")
            gave_up_admin = user == request.user and not user.has_role(Role.ADMIN)
            return redirect("home") if gave_up_admin else redirect("person", pk)
    return _person_page(request, user, status=422, access_form=form)


@requires(Role.ADMIN)
@require_POST
def set_active(request: ActorRequest, pk: int, active: bool) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    try:
        accounts.set_active(request.actor, user, active=active)
    except ValidationError as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, f"{'Reactivated' if active else 'Deactivated'} {user}.")
    return redirect("person", pk)


@requires(Role.ADMIN)
@require_POST
def set_password(request: ActorRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = SetPasswordForm(user, request.POST)
    if not form.is_valid():
        return _person_page(request, user, status=422, password_form=form)
    accounts.set_password(request.actor, user, form.cleaned_data["new_password1"])
    update_session_auth_hash(request, user)
    messages.success(request, f"Set a new password for {user}.")
    return redirect("person", pk)


@requires(Role.ADMIN)
@require_POST
def create_token(request: ActorRequest, pk: int) -> HttpResponse:
    user, form = get_object_or_404(User, pk=pk), TokenForm(request.POST)
    if form.is_valid():
        lifetime = timedelta(days=form.cleaned_data["days"]) or None
        try:
            secret = tokens.issue(request.actor, user, name=form.cleaned_data["name"], lifetime=lifetime)
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            # No redirect: the secret would have to wait in a session or a cookie.
            return _person_page(request, user, secret=secret)
    return _person_page(request, user, status=422, token_form=form)


@requires(Role.ADMIN)
@require_POST
def revoke_token(request: ActorRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk)
    tokens.revoke(request.actor, token)
    messages.success(request, f"Revoked the token {token.name}.")
    return redirect("person", token.user_id)


def _people_page(request: ActorRequest, form: NewUserForm) -> HttpResponse:
    live = Q(tokens__revoked_at=None) & (Q(tokens__expires_at=None) | Q(tokens__expires_at__gt=Now()))
    users = User.objects.annotate(live_tokens=Count("tokens", filter=live)).prefetch_related("groups")
    page = paginate(users.order_by("username"), cursor=request.GET.get("cursor", ""))
    return render(
        request, "people/people.html", {"page": page, "form": form}, status=422 if form.errors else 200
    )


def _person_page(request: ActorRequest, user: User, *, status: int = 200, **shown: Any) -> HttpResponse:
    context: dict[str, Any] = {
        "person": user,
        "tokens": user.tokens.all(),
        "access_form": AccessForm(initial={"roles": list(user.roles), "teams": user.teams}),
        "password_form": SetPasswordForm(user),
        "token_form": TokenForm(),
    } | shown
    word_password_fields(context["password_form"])
    return render(request, "people/person.html", context, status=status)
