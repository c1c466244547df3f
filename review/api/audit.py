from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Field, Query, Router, Schema

from ledger import store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.gate import ActorRequest
from ledger.access.models import AuditEntry
from ledger.access.roles import Role
from ledger.api.auth import allow
from ledger.api.paging import PageOf, Paging
from ledger.api.problems import Problem
from ledger.filters import AuditFilter
from ledger.models import Run
from ledger.redaction import Redactor
from review import exports
from review.integrity import checkpoints, packets

router = Router(tags=["audit"])

# The log shows sign-ins and refusals, and all that each colleague did, which working a case does not need.
MAY_AUDIT = (Role.AUDITOR, Role.ADMIN)
# Runs that are loaded at once, each with its input.
REDACTED_AT_ONCE = 100


class AuditEntryOut(Schema):
    id: int
    at: datetime
    actor: str
    token: str = Field(description="The name of the token that was used, if one was.")
    kind: str
    target: str
    run: UUID | None
    reason: str
    reason_erased: bool
    data: dict[str, Any]
    hash: str


@router.get("/audit", auth=allow(*MAY_AUDIT), response=PageOf[AuditEntryOut])
def list_audit_entries(
    request: ActorRequest, filters: Query[AuditFilter], paging: Query[Paging]
) -> dict[str, Any]:
    """Everything that a person or a token did, or was refused. Newest first."""
    page = filters.page(cursor=paging.cursor, limit=paging.limit)
    return {"items": shown(page.items), "next": page.next}


@router.get("/runs/{id:run_id}/packet", auth=allow(*MAY_AUDIT), response=packets.Packet)
def get_packet(request: ActorRequest, run_id: UUID, payloads: bool = False) -> HttpResponse:
    """The run's evidence packet, which `sagaops verify --packet` checks with no database."""
    packet = packets.make(request.actor, run_id, payloads=payloads)
    # The API's own encoder cuts times to milliseconds, and the hashes cover microseconds.
    return HttpResponse(packet.model_dump_json(), content_type="application/json")


@router.get("/checkpoint", auth=allow(*MAY_AUDIT))
def get_checkpoint(request: ActorRequest) -> StreamingHttpResponse:
    """The checkpoint file, as JSON Lines. Keep it elsewhere, for `sagaops verify --against`."""
    return checkpoint_file(request.actor)


def checkpoint_file(actor: Actor) -> StreamingHttpResponse:
    checkpoints.seal_new_entries()
    if not (last := checkpoints.latest()):
        raise Problem(409, "Nothing could be sealed yet. Try again in a minute.")
    audit.record(actor, "export.checkpoint", target=str(last), data={"digest": last.digest})
    name = f"checkpoint-{last.number}-{last.at:%Y%m%d}.jsonl"
    return exports.download(checkpoints.lines(last), name, exports.MEDIA_TYPES["jsonl"])


def shown(entries: list[AuditEntry]) -> list[dict[str, Any]]:
    """A reason is masked as its run's own data is."""
    rows: list[dict[str, Any]] = [
        vars(entry) | {"run": entry.run_id, "reason_erased": entry.reason_erased} for entry in entries
    ]
    worded = [row for row in rows if row["run"] and row["reason"]]
    while batch := worded[:REDACTED_AT_ONCE]:
        del worded[:REDACTED_AT_ONCE]
        runs = Run.objects.filter(id__in=[row["run"] for row in batch]).select_related("workflow")
        redactors = {run.row.id: Redactor.of(run) for run in store.load_all(list(runs))}
        for row in batch:
            row["reason"] = redactors.get(row["run"], Redactor()).text(row["reason"])
    return rows
