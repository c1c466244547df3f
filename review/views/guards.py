from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.http import HttpRequest, HttpResponseBase

from ledger.access.audit import Actor
from ledger.access.gate import admit
from ledger.access.models import User
from ledger.access.roles import Role

View = Callable[..., HttpResponseBase]


def requires(role: Role, /, *others: Role) -> Callable[[View], View]:
    """Admit only users with one of these roles, and set `request.actor`. The view's `roles` names them."""
    roles = (role, *others)

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            # SignInMiddleware has already turned away anyone who is not signed in.
            admit(request, Actor.of(cast(User, request.user)), roles)
            return view(request, *args, **kwargs)

        vars(guarded)["roles"] = frozenset(roles)
        return guarded

    return guard
