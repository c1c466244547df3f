"""All that is known about one run. The rules change a snapshot in memory; the store makes it durable."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import Any, Literal, TypeVar

from ledger.policy.messages import Request
from ledger.policy.schema import Kind
from ledger.rules.causes import Cause
from ledger.rules.events import Event, EventKind, Payload
from ledger.rules.states import RunState, Source, StepState, Verdict

DOUBTFUL = (None, Verdict.UNKNOWN, Verdict.PENDING)

T = TypeVar("T")


def _shallow(value: T) -> T:
    """A copy of a dataclass with slots, several times as fast as `replace`: previews make many."""
    kind: Any = type(value)
    return kind(*_fields_of(kind)(value))


@cache
def _fields_of(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*kind.__slots__)


@dataclass(slots=True)
class Attempt:
    started_at: datetime
    ends_at: datetime  # The worker's lease, until the answer is in.
    verdict: Verdict | None = None  # None while in flight. Later evidence may overwrite it.
    issue: int = 1
    presumed: bool = False  # Not in the journal, but could have been sent since a backup.


@dataclass(slots=True)
class Operation:
    kind: Kind
    key: str = ""
    request: Request | None = None  # None until it is first sent, and again after a reissue.
    manual: bool = False
    issue: int = 1
    attempts: list[Attempt] = field(default_factory=list)
    outcome: Literal["done", "failed"] | None = None
    source: Source | None = None
    settled_at: datetime | None = None
    renewed_at: datetime | None = None  # When a person last vouched for a hold that had lapsed.
    heard: str = ""  # The last thing heard about it, in plain words.
    retries_used: int = 0
    not_before: datetime | None = None
    resend_granted: bool = False
    was_pending: bool = False
    accepted: Any = None  # The body of the pending answer.
    looked_up_at: datetime | None = None
    early_lookups: int = 0  # Since the last attempt, before it was quiet.
    quiet_lookups: int = 0
    lookups_asked: int = 0  # Requests for a lookup that none has served yet.
    duplicate: bool = False  # It may have taken effect twice (rule 8).
    duplicate_waived_by: str = ""

    @property
    def done(self) -> bool:
        return self.outcome == "done"

    @property
    def failed(self) -> bool:
        return self.outcome == "failed"

    @property
    def unknown(self) -> bool:
        return self.outcome is None and any(each.verdict is Verdict.UNKNOWN for each in self.attempts)

    @property
    def in_doubt(self) -> bool:
        """It may or may not have taken effect: unknown, pending, in flight, or left to a person."""
        return self.outcome is None and (
            self.manual or any(each.verdict in DOUBTFUL for each in self.attempts)
        )

    @property
    def pending_since(self) -> datetime | None:
        return max((each.ends_at for each in self.attempts if each.verdict is Verdict.PENDING), default=None)

    @property
    def attempts_under_key(self) -> list[Attempt]:
        return [each for each in self.attempts if each.issue == self.issue]

    @property
    def arrivals(self) -> list[Attempt]:
        """The attempts under the present key that the participant can have acted on."""
        return [
            each for each in self.attempts_under_key if each.verdict not in (Verdict.BUSY, Verdict.ABSENT)
        ]

    @property
    def sent_once(self) -> bool:
        """Whether word that its key was refused can only be about one attempt (rule 6).

        An attempt that was found absent still counts, since a stalled worker may have sent it since; and a
        presumed one stands for any number.
        """
        sent = [each for each in self.attempts_under_key if each.verdict is not Verdict.BUSY]
        return len(sent) == 1 and not sent[0].presumed

    def copy(self) -> "Operation":
        twin = _shallow(self)
        twin.attempts = [_shallow(each) for each in self.attempts]
        return twin

    def settle(self, outcome: Literal["done", "failed"], source: Source | None, now: datetime) -> None:
        self.outcome, self.source, self.settled_at = outcome, source, now
        self.resend_granted = False

    def unsettle(self) -> None:
        self.outcome = self.source = self.settled_at = None

    def rule_out(self, verdict: Verdict) -> None:
        for attempt in self.attempts:
            if attempt.verdict in DOUBTFUL:
                attempt.verdict = verdict


@dataclass(slots=True)
class StepRecord:
    """A step that has started."""

    name: str
    do: Operation
    reverse: Operation | None = None  # Its undo or its correction, once begun.
    output: Any = None
    resource: str = ""
    waived_by: str = ""
    reverse_ruled_out: bool = False  # After a restore: its undo is known not to have been sent.

    @property
    def latest(self) -> Operation:
        return self.reverse or self.do

    @property
    def operations(self) -> tuple[Operation, ...]:
        return (self.do, self.reverse) if self.reverse else (self.do,)

    def copy(self) -> "StepRecord":
        twin = _shallow(self)
        twin.do, twin.reverse = self.do.copy(), self.reverse and self.reverse.copy()
        return twin

    def operation(self, kind: Kind) -> Operation | None:
        return next((each for each in self.operations if each.kind is kind), None)

    @property
    def state(self) -> StepState:
        if self.waived_by:
            return StepState.WAIVED
        if not (reverse := self.reverse):
            if self.do.outcome:
                return StepState.DONE if self.do.done else StepState.FAILED_KNOWN
            return StepState.UNKNOWN if self.do.unknown else StepState.REQUESTED
        if reverse.done:
            return StepState.CORRECTED if reverse.kind is Kind.CORRECT else StepState.COMPENSATED
        if reverse.failed:
            return StepState.COMPENSATION_FAILED
        return StepState.COMPENSATION_UNKNOWN if reverse.unknown else StepState.COMPENSATION_REQUESTED


@dataclass(slots=True)
class Progress:
    """What the rules remember about a run, beside its steps."""

    skipped: list[str] = field(default_factory=list)
    deadline_at: datetime | None = None
    cancelled_by: str = ""
    stop: Literal["cancel", "deadline"] | None = None  # Asked for, and not overridden.
    stop_reason: str = ""
    undoing: bool = False
    reason: str | None = None
    failed_step: str | None = None
    kept_by: str = ""  # Who stopped the run under `on_cancel: keep`.
    corrected_by: str = ""  # Who chose to compensate past an irreversible step.
    cause: Cause | None = None
    review_since: datetime | None = None
    claimed: bool = False
    decided: bool = False  # A person has attested or waived in this case, so only a person moves it.
    restored_at: datetime | None = None
    erased: bool = False


@dataclass(slots=True)
class Snapshot:
    id: str
    key: str
    input: Any
    state: RunState = RunState.QUEUED
    version: int = 0  # Of its case. It only ever rises, from one case to the next as well.
    progress: Progress = field(default_factory=Progress)
    steps: dict[str, StepRecord] = field(default_factory=dict)
    output: Any = None
    events: list[Event] = field(default_factory=list)  # Not yet committed.

    @property
    def in_review(self) -> bool:
        return self.state is RunState.NEEDS_REVIEW

    def copy(self) -> "Snapshot":
        """Without its events. Inputs, outputs and requests are shared: the rules replace them whole."""
        twin = _shallow(self)
        twin.steps, twin.events = {name: step.copy() for name, step in self.steps.items()}, []
        twin.progress = _shallow(self.progress)
        twin.progress.skipped = list(self.progress.skipped)
        return twin

    def operations(self) -> Iterator[tuple[StepRecord, Operation]]:
        for step in self.steps.values():
            for operation in step.operations:
                yield step, operation

    def record(
        self,
        kind: EventKind,
        now: datetime,
        *,
        step: str = "",
        operation: Kind | None = None,
        actor: str = "",
        payload: Payload | None = None,
        **data: Any,
    ) -> None:
        """Journal a change that has just been made. The store saves only the steps that an event names."""
        step_state = self.steps[step].state if step in self.steps else None
        self.events.append(Event(kind, now, self.state, step_state, step, operation, actor, data, payload))
