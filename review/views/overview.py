from django.http import HttpResponse
from django.shortcuts import render

from ledger.access.gate import ActorRequest
from ledger.access.roles import STAFF
from review.views.guards import requires


@requires(*STAFF)
def overview(request: ActorRequest) -> HttpResponse:
    return render(request, "base.html")
