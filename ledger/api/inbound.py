"""The two addresses that participants call. A signature takes the place of a token."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from ledger.commands import inbound


def _signed(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    return login_not_required(csrf_exempt(require_POST(view)))


@_signed
def callback(request: HttpRequest, token: str) -> HttpResponse:
    inbound.callback(token, request.body)
    return JsonResponse({"recorded": True})


@_signed
def webhook(request: HttpRequest, workflow: str, participant: str) -> HttpResponse:
    return JsonResponse({"lookup": inbound.webhook(workflow, participant, request.headers, request.body)})


urlpatterns = [
    path("callbacks/<token>", callback, name="callback"),
    path("hooks/<workflow>/<participant>", webhook, name="webhook"),
]
