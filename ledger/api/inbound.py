"""The two addresses that participants call. A signature takes the place of a token."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from ledger import callback_urls
from ledger.api.problems import Problem
from ledger.calls import secrets, webhooks
from ledger.commands import inbound
from ledger.models import Run, Workflow
from ledger.policy.limits import MAX_REPLY_BYTES
from ledger.policy.values import parse_answer


def _signed(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    return login_not_required(csrf_exempt(require_POST(view)))


@_signed
def callback(request: HttpRequest, token: str) -> HttpResponse:
    to = callback_urls.read(token)
    if not to or not Run.objects.filter(id=to.run_id).exists():
        raise Http404("This is not a callback address that was given out here.")
    message = _read(request.body)
    outcome = str(message.get("outcome")).strip().lower()
    if outcome not in ("done", "refused"):
        raise Problem.invalid(("outcome", "Must be done or refused"))
    try:
        inbound.callback(to, done=outcome == "done", output=message.get("output"), body=request.body)
    except inbound.Expired as refusal:
        raise Problem(410, str(refusal)) from None
    return JsonResponse({"recorded": True})


@_signed
def webhook(request: HttpRequest, workflow: str, participant: str) -> HttpResponse:
    found = Workflow.objects.filter(name=workflow).first()
    contract = found.spec.participants.get(participant) if found else None
    if not contract or not contract.webhook:
        raise Http404("No policy declares a webhook at this address.")
    try:
        webhooks.verify(contract.webhook, request.headers, request.body)
    except webhooks.BadSignature as error:
        raise Problem(400, str(error)) from None
    except secrets.MissingSecret as error:  # Our fault, so the provider should try again.
        raise Problem(503, f"The webhook cannot be verified: {error}.") from None
    led_to_lookup = inbound.webhook(participant, contract.webhook, request.headers, _read(request.body))
    return JsonResponse({"lookup": led_to_lookup})


def _read(body: bytes) -> dict[str, Any]:
    if len(body) > MAX_REPLY_BYTES:
        raise Problem(413, "The body is larger than 1 MB.")
    try:
        message = parse_answer(body)
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Problem(400, "The body must be a JSON object.")
    return message


urlpatterns = [
    path("callbacks/<token>", callback, name="callback"),
    path("hooks/<workflow>/<participant>", webhook, name="webhook"),
]
