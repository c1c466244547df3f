"""Who may call a route: `@router.post("/runs", auth=allow(Role.SERVICE))`."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja.security.base import AuthBase
from ninja.utils import check_csrf

from ledger.access import tokens
from ledger.access.audit import Actor
from ledger.access.gate import admit
from ledger.access.models import User
from ledger.access.roles import Role
from ledger.api.problems import Problem


class BearerToken(AuthBase):
    """Admits a bearer token, or the console's session, whose user has one of the roles.

    The OpenAPI document calls its security scheme by this class's name.
    """

    openapi_type = "http"
    openapi_scheme = "bearer"

    def __init__(self, roles: frozenset[Role]) -> None:
        super().__init__()
        self.roles = roles

    def __call__(self, request: HttpRequest) -> Actor:
        actor = _by_token(request) if "HTTP_AUTHORIZATION" in request.META else _by_session(request)
        return admit(request, actor, sorted(self.roles))


def allow(role: Role, /, *others: Role) -> BearerToken:
    return BearerToken(frozenset((role, *others)))


def undeclared(request: HttpRequest) -> None:
    """The API's default, so that a route which forgets to name its roles is closed rather than open."""
    raise PermissionDenied("This route names no role that may call it.")


def _by_token(request: HttpRequest) -> Actor:
    match request.META["HTTP_AUTHORIZATION"].split():
        case [scheme, secret] if scheme.lower() == "bearer":
            if actor := tokens.authenticate(secret):
                return actor
            raise Problem(401, "The token is unknown, expired or revoked, or its user is deactivated.")
    raise Problem(401, "The Authorization header must read: Bearer TOKEN.")


def _by_session(request: HttpRequest) -> Actor:
    if settings.SESSION_COOKIE_NAME not in request.COOKIES or not isinstance(request.user, User):
        raise Problem(401, "Send a token in the header Authorization: Bearer TOKEN.")
    if check_csrf(request):
        raise Problem(403, "A change made with a session needs its X-CSRFToken header. A token needs none.")
    return Actor.of(request.user)
