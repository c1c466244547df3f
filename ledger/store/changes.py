"""From a snapshot's events to the rows that record them. Each state passes through its model's transition."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from ledger.calls import python
from ledger.formats import PROGRESS, STEP_RECORD
from ledger.journal import chain
from ledger.models import OperationKey, Step
from ledger.policy.schema import Policy
from ledger.policy.values import to_json
from ledger.redaction import listing
from ledger.rules.driver import Turn
from ledger.rules.events import Event, EventKind, Payload
from ledger.rules.moves import Wait
from ledger.rules.records import Awaited
from ledger.rules.reviews import counts_toward_halt
from ledger.rules.states import ENDED, RunState, StepState
from ledger.runtime import clock
from ledger.store import parts
from ledger.store.loading import Loaded, StepRow
from ledger.store.waiting import AT_REST

Row = dict[str, Any]
NOTEWORTHY = frozenset({EventKind.WITHHELD, EventKind.CANCELLED, EventKind.ERASED})


@dataclass(frozen=True, slots=True)
class Lease:
    """The worker keeps the run until then."""

    until: datetime


@dataclass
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


class EntryId(NamedTuple):
    run_id: UUID
    seq: int
    hash: bytes


@dataclass(slots=True)
class Change:
    run: Loaded  # As it is after the change.
    events: list[Event]
    # The fence: the change is written only if the stored run still has both.
    after_seq: int
    under_lease: UUID | None
    state_before: str
    case_before: UUID | None
    progress_before: str
    output_before: str
    entries: list[NewEntry] = field(default_factory=list)
    steps: dict[str, StepRow] = field(default_factory=dict)
    keys: list[Row] = field(default_factory=list)
    redacted: list[Row] = field(default_factory=list)
    # Whether anything outside the run may have to change with it: a case, an approval, a halt or a message.
    noteworthy: bool = False

    @property
    def comes_to_rest(self) -> bool:
        """It ends, needs review, or begins a wait."""
        if self.run.row.state in AT_REST:
            return self.state_before not in AT_REST
        return any(event.kind is EventKind.WAIT_BEGAN for event in self.events)

    @property
    def approvals(self) -> dict[str, Awaited | None]:
        """Those that it touches, each with what it asks for as long as it is waiting."""
        records = (self.run.snapshot.steps[name] for name in self.steps)
        return {
            record.name: record.awaited if record.state is StepState.WAITING else None
            for record in records
            if self.run.policy.step_of(record.name).approval
        }

    @property
    def last_entry(self) -> EntryId | None:
        return (
            EntryId(last.run_id, last.seq, last.hash) if self.entries and (last := self.entries[-1]) else None
        )


def stage(run: Loaded, then: Wait | Lease | None) -> Change:
    """Apply the snapshot's events to the loaded rows. With no `then`, its lease and due time are kept.

    If the change is not committed, `run` is spoilt and must be loaded again.
    """
    row, snapshot, policy = run.row, run.snapshot, run.row.spec
    change = Change(
        run, snapshot.events, row.seq, row.lease, row.state, row.case_id, row.progress, row.output_json
    )
    snapshot.events = []
    kinds = {event.kind for event in change.events}
    erasing = EventKind.ERASED in kinds
    if erasing or (kinds and not row.salt):  # Either takes a new salt, and so touches every step.
        change.steps = dict(run.steps)
    before = run.stored | {name: step.part for name, step in change.steps.items()}
    state, redact = row.state, policy.redacted_under(run.latest_policy or policy)
    for event in change.events:
        if event.run_state != state:
            row.become(state := event.run_state)
        _apply_to_run(change, event)
        if event.step_state:
            if event.step in run.steps and event.step not in change.steps:
                before[event.step] = run.steps[event.step].part
            _apply_to_step(change, policy, event, event.step_state)
        if event.payload and redact:
            change.redacted += listing.rows_of(row.id, redact, event.kind, event.payload)
    assert state == snapshot.state, "a run's state changes only with an event"

    for name, step in change.steps.items():
        record = snapshot.steps[name]
        assert step.state == record.state, "a step's state changes only with an event"
        step.resource = Step.storable(record.resource)
        text = STEP_RECORD.write(record)
        run.size += len(text) - len(step.record)
        step.record = text
        change.noteworthy |= bool(record.awaited and record.awaited.approval)
    row.progress = PROGRESS.write(snapshot.progress)
    row.output_json = "null" if snapshot.output is None else to_json(snapshot.output)
    row.case_version = snapshot.version
    _vouch(change, before, new_salt=erasing)
    change.entries = [_chained(run, policy, event) for event in change.events]
    change.noteworthy |= bool(
        (kinds and change.case_before)
        or not NOTEWORTHY.isdisjoint(kinds)
        or (EventKind.ENDED in kinds and (policy.notify or python.handlers("run.ended")))
    )

    match then:
        case Lease(until):
            row.due_at = until
        case Wait(until, held_by):
            row.lease, row.due_at, row.held_by = None, until, held_by
    return change


def stage_turn(run: Loaded, turn: Turn) -> Change:
    if turn.lets_go:
        return stage(run, turn.wait)
    assert turn.leased_until, "a call or a wait for a slot has its lease"
    return stage(run, Lease(turn.leased_until))


def _vouch(change: Change, before: parts.Parts, *, new_salt: bool) -> None:
    """Note on the last event what the change read and what it writes."""
    run, old_salt = change.run, bytes(change.run.row.salt)
    run.stored = parts.of_run(vars(run.row))
    if not change.events:
        assert run.stored == before or not old_salt, "stored state changes only with an event"
        return
    if new_salt or not old_salt:
        run.row.salt = chain.salt()
    after = run.stored | {name: step.part for name, step in change.steps.items()}
    if note := parts.note(before, old_salt, after, bytes(run.row.salt), run.digests):
        change.events[-1].data[parts.NOTE] = note


def _apply_to_run(change: Change, event: Event) -> None:
    row = change.run.row
    row.ended_at = (row.ended_at or event.at) if event.run_state in ENDED else None
    if event.kind is EventKind.ERASED:
        row.erased_at = event.at
    elif event.payload:  # Late evidence brings data anew, which has to be erased in its turn.
        row.erased_at = None
    if event.kind is EventKind.LISTED and event.payload:
        change.run.size += len(event.payload.body)
    elif event.kind is EventKind.CASE_OPENED:
        row.case_id = clock.id_at(event.at)
        event.data["case"] = str(row.case_id)
        if counts_toward_halt(event):
            row.unknown_at = event.at
    if event.run_state is RunState.NEEDS_REVIEW:
        change.noteworthy = True
    else:
        row.case_id = None


def _apply_to_step(change: Change, policy: Policy, event: Event, state: str) -> None:
    run, name = change.run, event.step
    if name not in run.steps:
        participant = policy.step_of(name).participant or ""
        run.steps[name] = StepRow(run.row.id, name, len(run.steps), participant)
    step = change.steps[name] = run.steps[name]
    Step.permit(step.state, state)
    step.state = state
    if event.data.get("new_key"):
        key = event.data.get("key") or (event.payload or Payload()).head["key"]
        identity = OperationKey.identity(step.participant, key)
        change.keys.append({**identity, "run_id": run.row.id, "step": name, "operation": event.operation})


def _chained(run: Loaded, policy: Policy, event: Event) -> NewEntry:
    row = run.row
    row.seq += 1
    data, payload = _erasable_key(policy, event) if "key" in event.data else (event.data, event.payload)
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


def _erasable_key(policy: Policy, event: Event) -> tuple[dict[str, Any], Payload | None]:
    """A key that the policy builds itself may hold customer data, so it moves into the payload."""
    call = event.operation and policy.step_of(event.step).call(event.operation)
    if not (call and call.key):
        return event.data, event.payload
    data, payload = dict(event.data), event.payload or Payload()
    return data, Payload(payload.head | {"key": data.pop("key")}, payload.body)
