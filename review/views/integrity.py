"""What an auditor checks and takes away."""

from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from ledger import clock
from ledger.access.gate import ActorRequest
from ledger.filters import AuditFilter
from ledger.models import Entry
from review import exports
from review.api.audit import MAY_AUDIT, checkpoint_file
from review.integrity import checkpoints, packets
from review.models import Verification
from review.views.guards import requires

RECENT = 10


@requires(*MAY_AUDIT)
@require_safe
def integrity(request: ActorRequest) -> HttpResponse:
    last, verifications = checkpoints.latest(), list(Verification.objects.order_by("-id")[:RECENT])
    unsealed = Entry.objects.filter(id__gt=last.entry_id if last else 0).order_by("id")
    waiting_since = unsealed.values_list("at", flat=True).first()
    context = {
        "checkpoint": last,
        "behind_since": waiting_since
        if waiting_since and clock.now() - waiting_since > 5 * checkpoints.PERIOD
        else None,
        "download": next(iter(AuditFilter(kind="export.checkpoint").page(limit=1).items), None),
        "verifications": verifications,
        "latest": next(iter(verifications), None),
    }
    return render(request, "audit/integrity.html", context)


@requires(*MAY_AUDIT)
@require_safe
def checkpoint(request: ActorRequest) -> StreamingHttpResponse:
    return checkpoint_file(request.actor)


@requires(*MAY_AUDIT)
@require_safe
def packet(
    request: ActorRequest, run_id: UUID, *, as_json: bool = False
) -> HttpResponse | StreamingHttpResponse:
    payloads = request.GET.get("payloads", "").lower() in ("1", "true")
    made = packets.make(request.actor, run_id, payloads=payloads)
    if as_json:
        return exports.download([made.model_dump_json(indent=2)], f"packet-{run_id}.json", "application/json")
    decided = {decision.seq for decision in made.decisions}
    context = {
        "packet": made,
        "run": made.run,
        "payloads": payloads,
        "findings": packets.check(made),
        "decisions": [entry for entry in made.journal if entry.seq in decided],
    }
    return render(request, "audit/packet.html", context)
