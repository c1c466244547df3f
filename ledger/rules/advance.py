"""Carry the chosen moves out on a snapshot, up to the next call or wait."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, assert_never

from ledger.policy.durations import humanize
from ledger.policy.expressions import MissingValue, fill, fill_text
from ledger.policy.messages import Request
from ledger.policy.schema import Kind, Policy
from ledger.rules import moves
from ledger.rules.causes import Cause, CauseKind
from ledger.rules.events import EventKind, Payload
from ledger.rules.moves import Wait
from ledger.rules.next_move import next_move
from ledger.rules.reviews import ask_person, facts_changed, leave_review
from ledger.rules.scope import key_for, scope_of
from ledger.rules.snapshot import Attempt, Operation, Snapshot, StepRecord
from ledger.rules.standing import accepted_effects, breach
from ledger.rules.states import RunState, Source, Verdict
from ledger.rules.surroundings import HALT, Surroundings
from ledger.rules.terms import Terms


class BrokenInvariant(Exception):
    """The rules chose an end that the run has not earned. This is a bug, and becomes a case."""


@dataclass(frozen=True, slots=True)
class Errand:
    """A call to make, once the snapshot that asks for it is committed (rule 1)."""

    terms: Terms
    request: Request
    timeout: timedelta
    start_by: datetime  # Any later, and the lease or the key might not outlast the call.
    issue: int
    attempt: int | None  # Its place among the operation's attempts; None for a lookup.
    serves: int = 0  # For a lookup: how many had been asked for when it was chosen.


def advance(run: Snapshot, policy: Policy, around: Surroundings, *, now: datetime) -> Errand | Wait:
    was_queued = run.state is RunState.QUEUED
    while True:
        result: Errand | Wait | None = None
        match move := next_move(run, policy, now=now):
            case moves.Send(terms):
                result = _send(run, policy, terms, around, now)
            case moves.LookUp(terms):
                result = _look_up(run, terms, around, now)
            case Wait():
                result = move
            case moves.AskPerson(cause):
                ask_person(run, cause, now)
            case moves.End(state):
                end(run, policy, state, now)
            case moves.Begin() if around.is_halted():
                result = Wait(None, HALT)
            case _:
                _do_chore(run, policy, move, now)
        if isinstance(result, Errand):
            return result
        if result:
            if was_queued and run.state is RunState.RUNNING and not run.events:
                run.record(EventKind.BEGAN, now)
            return _minding_deadline(run, result, now)


def _minding_deadline(run: Snapshot, wait: Wait, now: datetime) -> Wait:
    deadline = run.progress.deadline_at
    if deadline and deadline > now and run.state is RunState.RUNNING and not run.progress.stop:
        return replace(wait, until=min(wait.until or deadline, deadline))
    return wait


def _send(
    run: Snapshot, policy: Policy, terms: Terms, around: Surroundings, now: datetime
) -> Errand | Wait | None:
    """Record the intent to send, unless something stands in the way; then nothing has been sent."""
    record = run.steps.get(terms.step.name)
    operation = (record and record.operation(terms.kind)) or Operation(terms.kind)
    frozen = _freeze(run, policy, terms, operation, around)
    if isinstance(frozen, Cause):
        ask_person(run, frozen, now)
        return None
    if record and _withhold(run, terms, record, operation, around, now):
        return None
    if wait := around.take_turn(terms, now):
        return wait

    new_key, resend = operation.request is None, operation.in_doubt
    lease = around.lease_for(terms.timeout, now)
    start_by = lease - terms.timeout
    if resend:
        start_by = min(start_by, terms.resend_until(operation) or start_by)
        operation.retries_used += not operation.resend_granted
    operation.key, operation.request = frozen
    operation.attempts.append(Attempt(now, lease, issue=operation.issue))
    operation.resend_granted, operation.not_before, operation.looked_up_at = False, None, None
    operation.early_lookups = operation.quiet_lookups = 0
    _attach(run, terms, operation)
    _journal(
        run,
        EventKind.SENT,
        terms,
        now,
        payload=Payload.of_request(operation.request),
        key=operation.key,
        attempt=len(operation.attempts),
        **{flag: True for flag, on in (("new_key", new_key), ("resend", resend)) if on},
    )
    return Errand(
        terms, operation.request, terms.timeout, start_by, operation.issue, len(operation.attempts) - 1
    )


def _freeze(
    run: Snapshot, policy: Policy, terms: Terms, operation: Operation, around: Surroundings
) -> tuple[str, Request] | Cause:
    """The key and request, rendered once and then never again (rule 2); or why a person is needed first."""
    key, request = operation.key, operation.request
    if run.progress.erased:
        return terms.cause(
            CauseKind.CANNOT_SEND, f"The run's data was erased, so {terms.noun} cannot be sent."
        )
    if request is None:
        try:
            key = key_for(run, policy, terms, issue=operation.issue, env=around.env)
            scope = scope_of(run, operation, around.env)
            scope["operation"] |= {"key": key, "callback_url": around.callback_url(terms, operation.issue)}
            if terms.kind is not Kind.DO and terms.step.resource and not run.steps[terms.step.name].resource:
                fill_text(terms.step.resource, scope)  # Raises what is missing: rule 9 needs it.
            result = scope["steps"].get(terms.step.name)
            request = around.render(terms.call, terms.contract, scope, key=key, result=result)
        except MissingValue as missing:
            return terms.cause(CauseKind.MISSING_VALUE, f"Nothing was sent for {terms.noun}: {missing}")
        if around.key_is_taken(terms.participant, key):
            summary = f"The key for {terms.noun} has already been used at {terms.system}. Nothing was sent."
            return terms.cause(CauseKind.KEY_CLASH, summary)
    if obstacle := around.obstacle(request, terms.contract):
        return terms.cause(CauseKind.CANNOT_SEND, f"Nothing was sent for {terms.noun}. {obstacle}")
    return key, request


def _withhold(
    run: Snapshot, terms: Terms, record: StepRecord, operation: Operation, around: Surroundings, now: datetime
) -> bool:
    """Rule 9: undo only what is ours."""
    if terms.kind is Kind.DO or not record.resource:
        return False
    if not (holder := around.other_holder(terms.participant, record.resource)):
        return False
    operation.heard = f"run {holder} holds the same resource"
    if operation.in_doubt:  # An earlier attempt may have gone through, so this is no failure.
        operation.resend_granted, operation.retries_used = False, terms.retries
    else:
        operation.settle("failed", None, now)
    _attach(run, terms, operation)
    _journal(run, EventKind.WITHHELD, terms, now, holder=holder)
    return True


def _look_up(run: Snapshot, terms: Terms, around: Surroundings, now: datetime) -> Errand | Wait | None:
    record = run.steps[terms.step.name]
    operation, lookup = record.operation(terms.kind), terms.call.lookup
    assert operation is not None, "only an operation that has begun is looked up"
    if not lookup:  # It was asked for, and then a repin took it away.
        operation.lookups_asked = 0
        heard = "not sent. The policy no longer declares a lookup."
        _journal(run, EventKind.LOOKED_UP, terms, now, verdict=Verdict.UNKNOWN, heard=heard)
        return None
    try:
        scope = scope_of(run, operation, around.env)
        request = around.render(lookup, terms.contract, scope, key=None, result=record.output)
        obstacle = around.obstacle(request, terms.contract)
    except MissingValue as missing:
        obstacle = str(missing)
    if obstacle:
        operation.lookups_asked, operation.quiet_lookups, operation.looked_up_at = 0, lookup.tries, now
        _journal(run, EventKind.LOOKED_UP, terms, now, verdict=Verdict.UNKNOWN, heard=f"not sent. {obstacle}")
        return None
    if wait := around.take_turn(terms, now):
        return wait
    timeout = lookup.timeout or terms.contract.timeout
    start_by = around.lease_for(timeout, now) - timeout
    return Errand(terms, request, timeout, start_by, operation.issue, None, serves=operation.lookups_asked)


def end(run: Snapshot, policy: Policy, state: RunState, now: datetime) -> None:
    if reason := breach(run, policy, state):
        raise BrokenInvariant(f"The run cannot end {state}: {reason}.")
    went_through = not (run.progress.undoing or run.progress.stop)
    # Late evidence may reopen the run, long after a deadline that it met.
    run.state, run.progress.deadline_at = state, None
    run.output = fill(policy.output, scope_of(run), strict=False) if went_through else None
    accepted: dict[str, Any] = (
        {"accepted": accepted_effects(run, policy)} if state is RunState.ACCEPTED else {}
    )
    run.record(EventKind.ENDED, now, **accepted)


def start_undoing(run: Snapshot, reason: str, failed_step: str | None) -> None:
    run.progress.undoing, run.progress.reason, run.progress.failed_step = True, reason, failed_step


def _do_chore(run: Snapshot, policy: Policy, chore: moves.Chore, now: datetime) -> None:
    progress = run.progress
    match chore:
        case moves.Begin():
            run.state = RunState.RUNNING  # Its first intent says so, which saves most runs an entry.
            progress.deadline_at = now + policy.deadline if policy.deadline else None
        case moves.Skip(step):
            progress.skipped.append(step)
            run.record(EventKind.SKIPPED, now, step=step)
        case moves.SetTask(terms):
            _attach(run, terms, Operation(terms.kind, manual=True))
            _journal(run, EventKind.TASK_SET, terms, now, task=terms.call.manual)
        case moves.DeclareLost(terms):
            operation = _operation(run, terms)
            operation.attempts[-1].verdict = Verdict.UNKNOWN
            if not operation.outcome:
                operation.heard = f"the worker stopped during its call to {terms.system}"
            facts_changed(run)
            _journal(run, EventKind.LOST, terms, now, attempt=len(operation.attempts))
        case moves.Lapse(terms):
            operation = _operation(run, terms)
            operation.rule_out(Verdict.UNKNOWN)
            operation.heard = (
                f"{terms.system} accepted it, but did not confirm it within {humanize(terms.confirm_within)}"
            )
            _journal(run, EventKind.LAPSED, terms, now, heard=operation.heard)
        case moves.Abandon(terms):
            _operation(run, terms).settle("failed", Source.ANSWER, now)
            _journal(run, EventKind.ABANDONED, terms, now)
        case moves.PassDeadline():
            progress.stop, progress.stop_reason = "deadline", "The deadline passed."
            progress.deadline_at = None
            run.record(EventKind.DEADLINE_PASSED, now)
        case moves.StartUndoing(reason, failed_step):
            start_undoing(run, reason, failed_step)
            run.state = RunState.COMPENSATING
            run.record(
                EventKind.UNDOING,
                now,
                because="failure" if failed_step else progress.stop,
                failed=failed_step,
            )
        case moves.Keep():
            progress.kept_by = progress.cancelled_by if progress.stop == "cancel" else "the policy's deadline"
        case moves.MoveOn():
            leave_review(run, now)
            run.record(EventKind.MOVED_ON, now)
            _retry_the_absent(run, policy, now)
        case _:
            assert_never(chore)


def _retry_the_absent(run: Snapshot, policy: Policy, now: datetime) -> None:
    """What a recheck found absent gets the retries that it would have had outside review (rule 3)."""
    for record in run.steps.values():
        operation = record.latest
        terms = Terms.of(policy, record.name, operation.kind)
        absent = operation.failed and operation.attempts and operation.attempts[-1].verdict is Verdict.ABSENT
        wanted = not record.waived_by and (operation.kind is Kind.DO) != run.progress.undoing
        if absent and wanted and operation.source is Source.LOOKUP and operation.retries_used < terms.retries:
            operation.unsettle()
            operation.retries_used += 1
            _journal(run, EventKind.RETRY_ASKED, terms, now)


def _attach(run: Snapshot, terms: Terms, operation: Operation) -> None:
    name = terms.step.name
    if terms.kind is Kind.DO:
        run.steps.setdefault(name, StepRecord(name, operation)).do = operation
    else:
        run.steps[name].reverse = operation


def _operation(run: Snapshot, terms: Terms) -> Operation:
    operation = run.steps[terms.step.name].operation(terms.kind)
    assert operation is not None, "this chore is chosen only for an operation that has begun"
    return operation


def _journal(run: Snapshot, kind: EventKind, terms: Terms, now: datetime, **more: Any) -> None:
    run.record(kind, now, step=terms.step.name, operation=terms.kind, participant=terms.participant, **more)
