from django.http import HttpResponse
from django.shortcuts import render

from ledger.access.gate import ActorRequest
from ledger.access.roles import STAFF
from review.views.guards import requires


@requires(*STAFF)
def drills(request: ActorRequest, name: str, version: int) -> HttpResponse:
    return render(request, "base.html")


@requires(*STAFF)
def decision_record(request: ActorRequest, name: str, version: int) -> HttpResponse:
    return render(request, "base.html")
