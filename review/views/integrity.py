"""What an auditor takes away, and the admin's erasure."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ledger import clock
from ledger.access.gate import ActorRequest
from ledger.access.roles import Role
from ledger.commands import erasing
from ledger.filters import AuditFilter
from ledger.models import Entry, Run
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


@requires(Role.ADMIN)
@require_POST
def erase(request: ActorRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, id=run_id)
    erasing.erase(request.actor, run.id, reason=request.POST.get("reason", ""))
    messages.success(request, "The run's customer data has been erased.")
    return redirect("run", run.id)
