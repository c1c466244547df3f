"""From a snapshot's events to the rows that record them. Each state passes through its model's transition."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from ledger import chain, clock
from ledger.calls import python
from ledger.models import OperationKey, Step
from ledger.policy.values import to_json
from ledger.rules.causes import UNKNOWNS
from ledger.rules.events import Event, EventKind, Payload
from ledger.rules.moves import Wait
from ledger.rules.snapshot import Progress
from ledger.rules.states import ENDED, RunState
from ledger.store.loading import PROGRESS, STEP_RECORD, Loaded, StepRow

Row = dict[str, Any]
UNEVENTFUL = Progress()


@dataclass(frozen=True, slots=True)
class Lease:
    """The worker keeps the run until then."""

    until: datetime


@dataclass(slots=True)
class NewEntry:
    """An Entry's columns, at a tenth of the cost of a model."""

    run_id: UUID
    seq: int
    at: datetime
    kind: str
    step: str
    operation: str
    actor: str
    run_state: str
    step_state: str
    data: dict[str, Any]
    sealed: bytes | None
    digest: bytes | None
    hash: bytes = b""


@dataclass(slots=True)
class Change:
    run: Loaded  # As it is after the change.
    events: list[Event]
    # The fence: the change is written only if the stored run still has both.
    after_seq: int
    under_lease: UUID | None
    case_before: UUID | None
    entries: list[NewEntry] = field(default_factory=list)
    steps: dict[str, StepRow] = field(default_factory=dict)
    keys: list[Row] = field(default_factory=list)

    @property
    def noteworthy(self) -> bool:
        """Whether anything outside the run may have to change with it: a case, a halt or a notification."""
        return any(
            self.case_before
            or event.run_state is RunState.NEEDS_REVIEW
            or event.kind in (EventKind.WITHHELD, EventKind.CANCELLED, EventKind.ERASED)
            or (event.kind is EventKind.ENDED and (self.run.policy.notify or python.handlers("run.ended")))
            for event in self.events
        )


def stage(run: Loaded, then: Wait | Lease | None) -> Change:
    """Apply the snapshot's events to the loaded rows. With no `then`, its lease and due time are kept.

    If the change is not committed, `run` is spoilt and must be loaded again.
    """
    row, snapshot = run.row, run.snapshot
    change = Change(run, snapshot.events, row.seq, row.lease, row.case_id)
    snapshot.events = []
    for event in change.events:
        _apply_to_run(run, event)
        if event.step_state:
            _apply_to_step(change, event, event.step_state)
        change.entries.append(_chained(run, event))
    assert row.state == snapshot.state, "a run's state changes only with an event"

    for name, step in change.steps.items():
        record = snapshot.steps[name]
        assert step.state == record.state, "a step's state changes only with an event"
        step.resource = Step.storable(record.resource)
        step.record = STEP_RECORD.dump_json(record, exclude_defaults=True).decode()
    if snapshot.progress != UNEVENTFUL or row.progress != "{}":
        row.progress = PROGRESS.dump_json(snapshot.progress, exclude_defaults=True).decode()
    row.output_json = "null" if snapshot.output is None else to_json(snapshot.output)
    row.case_version = snapshot.version

    match then:
        case Lease(until):
            row.due_at = until
        case Wait(until, held_by):
            row.lease, row.due_at, row.held_by = None, until, held_by
    return change


def _apply_to_run(run: Loaded, event: Event) -> None:
    row = run.row
    row.become(event.run_state)
    row.ended_at = (row.ended_at or event.at) if event.run_state in ENDED else None
    if event.kind is EventKind.ERASED:
        row.erased_at = event.at
    elif event.payload:  # Late evidence brings data anew, which has to be erased in its turn.
        row.erased_at = None
    if event.kind is EventKind.CASE_OPENED:
        row.case_id = clock.id_at(event.at)
        event.data["case"] = str(row.case_id)
        if event.data["cause"] in UNKNOWNS:
            row.unknown_at = event.at
    elif event.run_state is not RunState.NEEDS_REVIEW:
        row.case_id = None


def _apply_to_step(change: Change, event: Event, state: str) -> None:
    run, name = change.run, event.step
    if name not in run.steps:
        participant = run.policy.by_name[name].participant or ""
        run.steps[name] = StepRow(run.row.id, name, len(run.steps), participant)
    step = change.steps[name] = run.steps[name]
    Step.permit(step.state, state)
    step.state = state
    if event.data.get("new_key"):
        identity = OperationKey.identity(step.participant, event.data["key"])
        change.keys.append({**identity, "run_id": run.row.id, "step": name, "operation": event.operation})


def _chained(run: Loaded, event: Event) -> NewEntry:
    row = run.row
    row.seq += 1
    data, payload = _erasable_key(run, event) if "key" in event.data else (event.data, event.payload)
    sealed = chain.seal(payload) if payload else None
    entry = NewEntry(
        run_id=row.id,
        seq=row.seq,
        at=event.at,
        kind=event.kind,
        step=event.step,
        operation=event.operation or "",
        actor=event.actor,
        run_state=event.run_state,
        step_state=event.step_state or "",
        data=data,
        sealed=sealed,
        digest=chain.digest(sealed) if sealed else None,
    )
    entry.hash = row.head = chain.hash_after(bytes(row.head), entry)
    return entry


def _erasable_key(run: Loaded, event: Event) -> tuple[dict[str, Any], Payload | None]:
    """A key that the policy builds itself may hold customer data, so it moves into the payload."""
    call = event.operation and run.policy.by_name[event.step].call(event.operation)
    if not (call and call.key):
        return event.data, event.payload
    data, payload = dict(event.data), event.payload or Payload()
    return data, Payload(payload.head | {"key": data.pop("key")}, payload.body)
