from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from ledger.access.gate import ActorRequest
from ledger.access.roles import STAFF
from review.views.guards import requires


@requires(*STAFF)
@require_safe
def queue(request: ActorRequest) -> HttpResponse:
    return render(request, "base.html")
