import threading
import time
from datetime import datetime
from typing import Any
from uuid import UUID

import pydantic
from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from ledger import store
from ledger.access.gate import ActorRequest
from ledger.access.roles import EVERYONE, Role
from ledger.api.auth import allow
from ledger.api.fields import Reasoned
from ledger.api.paging import PageOf, Paging
from ledger.api.problems import ProblemDocument, problem_for
from ledger.commands import cancelling, starting
from ledger.database import release_connection
from ledger.filters import JournalFilter, RunFilter
from ledger.models import Run, Step
from ledger.paging import paginate
from ledger.policy.problems import dotted
from ledger.policy.values import BadInput, decode_input, flawless
from ledger.redaction import Redactor
from ledger.rules.states import ENDED, RunState, StepState
from ledger.story import tell

router = Router(tags=["runs"])

MAX_WAIT_SECONDS = 60
# Half of the web server's threads, so that callers who wait can never shut out callbacks or the console.
_may_wait = threading.BoundedSemaphore(32)
AT_REST = {*ENDED, RunState.NEEDS_REVIEW}


class Waiting(Schema):
    wait: float = Field(0, ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for an end or review.")


# A batch holds a thousand of these, and a plain model costs a fraction of a Schema.
class RunIn(pydantic.BaseModel, extra="forbid"):
    workflow: str
    key: str = Field(description="Your name for the run. It starts work once.")
    input: dict[str, Any] = {}

    def order(self) -> starting.Order:
        return starting.Order(self.workflow, self.key, self.input)


# A batch is read by hand, since a schema would refuse all of it for one bad item.
_RUNS = {"type": "array", "items": {"$ref": "#/components/schemas/RunIn"}, "maxItems": starting.MAX_BATCH}
_BATCH = {"type": "object", "properties": {"runs": _RUNS}, "required": ["runs"]}
BATCH_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _BATCH}}}}


class StepOut(pydantic.BaseModel):
    name: str
    state: StepState


class RunOut(pydantic.BaseModel):
    id: UUID
    workflow: str
    key: str
    state: RunState
    label: str
    output: Any
    steps: list[StepOut]
    case: UUID | None = Field(description="The open case, if there is one.")
    created_at: datetime
    ended_at: datetime | None


class BatchItem(pydantic.BaseModel):
    status: int = Field(description="What `POST /runs` would have answered.")
    run: RunOut | None = None
    problem: ProblemDocument | None = None


class BatchOut(Schema):
    items: list[BatchItem]


class EntryOut(Schema):
    seq: int
    at: datetime
    kind: str
    text: str
    step: str
    operation: str
    actor: str
    run_state: RunState
    step_state: str
    data: dict[str, Any]
    payload: dict[str, Any] | None = Field(description="The request, the answer, or what a person wrote.")
    erased: bool
    hash: str


@router.post("/runs", auth=allow(Role.SERVICE), response={200: RunOut, 201: RunOut})
def start_run(request: ActorRequest, body: RunIn, query: Query[Waiting]) -> Status[dict[str, Any]]:
    """Start a run: 201, or 200 if this key and input have already started it, or 409 if with other input."""
    started = starting.start(request.actor, body.order(), traceparent=request.headers.get("traceparent", ""))
    run = _awaited(started.run, query.wait)
    return Status(201 if started.created else 200, _shown(request, [run])[0])


@router.post(
    "/runs/batch", auth=allow(Role.SERVICE), response=BatchOut, exclude_unset=True, openapi_extra=BATCH_BODY
)
def start_runs(request: ActorRequest) -> dict[str, Any]:
    """Start up to 1,000 `runs`, each a RunIn, in one commit. One that is refused holds up no other."""
    asked = _orders_in(request.body)
    orders = [order for order in asked if isinstance(order, starting.Order)]
    tried = iter(
        starting.start_many(request.actor, orders, traceparent=request.headers.get("traceparent", ""))
    )
    results = [order if isinstance(order, BadInput) else next(tried) for order in asked]
    shown = iter(_shown(request, [result.run for result in results if isinstance(result, starting.Started)]))
    items = []
    for result in results:
        if isinstance(result, starting.Started):
            items.append({"status": 201 if result.created else 200, "run": next(shown)})
        elif problem := problem_for(request, result):
            items.append({"status": problem.status, "problem": problem.document()})
    return {"items": items}


@router.get("/runs", auth=allow(*EVERYONE), response=PageOf[RunOut])
def list_runs(request: ActorRequest, filters: Query[RunFilter], paging: Query[Paging]) -> dict[str, Any]:
    """Newest first."""
    page = filters.page(cursor=paging.cursor, limit=paging.limit)
    return {"items": _shown(request, page.items), "next": page.next}


@router.get("/runs/{id:run_id}", auth=allow(*EVERYONE), response=RunOut)
def get_run(request: ActorRequest, run_id: UUID, query: Query[Waiting]) -> dict[str, Any]:
    return _shown(request, [_awaited(get_object_or_404(Run, id=run_id), query.wait)])[0]


@router.get("/runs/{id:run_id}/journal", auth=allow(*EVERYONE), response=PageOf[EntryOut])
def get_journal(
    request: ActorRequest, run_id: UUID, filters: Query[JournalFilter], paging: Query[Paging]
) -> dict[str, Any]:
    """Oldest first. Redacted fields are masked for every role but service."""
    run = get_object_or_404(Run, id=run_id)
    redactor = Redactor() if _sees_all(request) else Redactor.of(store.load_all([run])[0])
    page = paginate(filters.entries_of(run), cursor=paging.cursor, limit=paging.limit)
    items = [
        vars(entry)
        | {
            "text": tell(entry),
            "data": redactor.value(entry.data),
            "payload": entry.payload and redactor.payload(entry.payload),
            "erased": entry.erased,
            "hash": entry.hash.hex(),
        }
        for entry in page.items
    ]
    return {"items": items, "next": page.next}


@router.post("/runs/{id:run_id}/cancel", auth=allow(*cancelling.MAY_CANCEL), response=RunOut)
def cancel_run(request: ActorRequest, run_id: UUID, body: Reasoned) -> dict[str, Any]:
    """The call in flight is settled first. A second cancel changes nothing; on an ended run, 409."""
    run = get_object_or_404(Run, id=run_id)
    return _shown(request, [cancelling.cancel(request.actor, run.id, reason=body.reason)])[0]


def _orders_in(batch: bytes) -> list[starting.Order | BadInput]:
    match decode_input(batch):
        case {"runs": list(items), **others} if not others and len(items) <= starting.MAX_BATCH:
            return [_order_in(item) for item in items]
    raise BadInput(
        [("runs", f"Must be the body's only field, and a list of up to {starting.MAX_BATCH:,} runs.")]
    )


def _order_in(item: Any) -> starting.Order | BadInput:
    if not isinstance(item, dict):
        return BadInput([("", "Must be a JSON object.")])
    try:
        return RunIn.model_validate(flawless(item)).order()
    except BadInput as refusal:
        return refusal
    except pydantic.ValidationError as error:
        return BadInput([(dotted(fault["loc"]), fault["msg"]) for fault in error.errors()])


def _awaited(run: Run, seconds: float) -> Run:
    if not seconds or run.state in AT_REST or not _may_wait.acquire(blocking=False):
        return run
    try:
        began = time.monotonic()
        while run.state not in AT_REST and (waited := time.monotonic() - began) < seconds:
            release_connection()
            time.sleep(min(max(waited / 5, 0.004), 0.25))  # So the answer is at most a fifth late.
            run = Run.objects.get(id=run.id)
        return run
    finally:
        _may_wait.release()


def _sees_all(request: ActorRequest) -> bool:
    return request.user.has_role(Role.SERVICE)


def _shown(request: ActorRequest, runs: list[Run]) -> list[dict[str, Any]]:
    outputs = {run.id: run.output for run in runs}
    begun = [run for run in runs if run.state != RunState.QUEUED]
    if not _sees_all(request):
        prefetch_related_objects(begun, "workflow")
        for loaded in store.load_all([run for run in begun if outputs[run.id] is not None]):
            outputs[loaded.row.id] = Redactor.of(loaded).value(loaded.row.output)
    steps: dict[UUID, list[object]] = {run.id: [] for run in runs}
    for step in Step.objects.filter(run__in=begun).values("run", "name", "state"):
        steps[step["run"]].append(step)
    return [
        {
            "id": run.id,
            "workflow": run.workflow_id,
            "key": run.key,
            "state": run.state,
            "label": run.label,
            "output": outputs[run.id],
            "steps": steps[run.id],
            "case": run.case_id,
            "created_at": run.created_at,
            "ended_at": run.ended_at,
        }
        for run in runs
    ]
