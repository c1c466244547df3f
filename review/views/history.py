"""Run history."""

from django.http import Http404, HttpResponse
from django.views.decorators.http import require_safe

from ledger.access.gate import ActorRequest
from ledger.access.roles import STAFF
from review.views.guards import requires


@requires(*STAFF)
@require_safe
def runs(request: ActorRequest, **given: object) -> HttpResponse:
    raise Http404
