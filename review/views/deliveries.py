"""Notifications that have not got through."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from ledger import pulse
from ledger.access.gate import ActorRequest
from ledger.access.roles import MAY_STOP, STAFF
from ledger.notify import courier, failures
from ledger.paging import paginate
from review.views.guards import requires
from review.views.reasons import Question, ask_reason

GONE = "That notification has since been delivered or discarded."
DISCARD = Question(
    "Discard the notification", "It will never be sent, so its receiver will not hear of this event."
)


@requires(*STAFF)
@require_safe
def deliveries(request: ActorRequest) -> HttpResponse:
    given_up = request.GET.get("tab") == "given_up"
    rows = failures.failing().defer("body")
    context = {
        "page": paginate(
            rows.filter(due_at=None) if given_up else rows, cursor=request.GET.get("cursor", "")
        ),
        "given_up": given_up,
        "workers_silent": pulse.read().workers_silent,
        "max_attempts": courier.MAX_ATTEMPTS,
    }
    page = "overview/deliveries.html"
    return render(request, f"{page}#rows" if request.htmx else page, context)


@requires(*MAY_STOP)
@require_POST
def retry(request: ActorRequest, id: UUID) -> HttpResponse:
    try:
        courier.retry(request.actor, id)
        messages.success(request, "It is being sent again, and leaves this list once it is delivered.")
    except Http404:
        messages.info(request, GONE)
    return HttpResponseClientRefresh()


@requires(*MAY_STOP)
@require_POST
def retry_all(request: ActorRequest) -> HttpResponse:
    count = failures.retry_all(request.actor)
    messages.success(request, f"Sending {count:,} again. Each leaves this list once it is delivered.")
    return redirect("deliveries")


@requires(*MAY_STOP)
@require_http_methods(["GET", "POST"])
def discard(request: ActorRequest, id: UUID) -> HttpResponse:
    def act(reason: str) -> None:
        try:
            courier.discard(request.actor, id, reason=reason)
            messages.success(request, "The notification was discarded.")
        except Http404:
            messages.info(request, GONE)

    return ask_reason(request, DISCARD, act)
