"""The inbox of actions that wait for a second operator."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from ledger.access.gate import ActorRequest
from ledger.access.roles import STAFF
from ledger.paging import paginate
from review.models import Proposal
from review.views.guards import requires

# Older decisions are in the audit log, and in each run's journal.
RECENT = 20


@requires(*STAFF)
@require_safe
def approvals(request: ActorRequest) -> HttpResponse:
    proposals = Proposal.objects.select_related("case")
    context = {
        "page": paginate(
            proposals.filter(closed_at=None).order_by("id"), cursor=request.GET.get("cursor", "")
        ),
        "recent": list(proposals.filter(closed_at__isnull=False).order_by("-closed_at")[:RECENT]),
    }
    return render(request, "case/approvals.html#inbox" if request.htmx else "case/approvals.html", context)
