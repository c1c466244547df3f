"""Notifications that have not got through."""

from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from ledger.access.gate import ActorRequest
from ledger.access.roles import MAY_STOP, STAFF
from ledger.api.paging import paginate
from ledger.models import Delivery
from ledger.notify import courier
from review.views.guards import requires
from review.views.stops import ReasonForm

GONE = "That notification has since been delivered or discarded."


@requires(*STAFF)
@require_safe
def deliveries(request: ActorRequest) -> HttpResponse:
    return render(request, "overview/deliveries.html")
