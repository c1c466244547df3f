"""The one place that chooses what a run does next."""

from datetime import datetime

from ledger.policy.durations import humanize
from ledger.policy.expressions import MissingValue, evaluate
from ledger.policy.schema import Kind, Policy, Step
from ledger.rules import wording
from ledger.rules.causes import UNKNOWNS, Cause, CauseKind
from ledger.rules.moves import (
    Abandon,
    AskPerson,
    Begin,
    DeclareLost,
    End,
    Keep,
    Lapse,
    LookUp,
    Move,
    MoveOn,
    PassDeadline,
    Send,
    SetTask,
    Skip,
    StartUndoing,
    Wait,
)
from ledger.rules.scope import scope_of
from ledger.rules.snapshot import Operation, Snapshot, StepRecord
from ledger.rules.standing import accepted_effects, owes_reversal, point_of_no_return
from ledger.rules.states import ENDED, RunState, Verdict
from ledger.rules.terms import Terms, reverse_kind


def next_move(run: Snapshot, policy: Policy, *, now: datetime) -> Move:
    """For whoever holds the run's lease, with no call of their own in flight."""
    for record, operation in run.operations():
        if operation.attempts and operation.attempts[-1].verdict is None:
            return DeclareLost(Terms.of(policy, record.name, operation.kind))
        if operation.lookups_asked:
            return LookUp(Terms.of(policy, record.name, operation.kind))

    if run.state in ENDED:
        return Wait(None)
    if run.state is RunState.QUEUED:
        return Begin()
    if run.in_review:
        return _recheck(run, policy, now)
    if run.progress.undoing:
        return _backward(run, policy, now)
    return _forward(run, policy, now)


def _forward(run: Snapshot, policy: Policy, now: datetime) -> Move:
    progress = run.progress
    if progress.deadline_at and now >= progress.deadline_at and not progress.stop:
        return PassDeadline()

    # Rules 5 and 11: nothing else moves, not even a cancel, until what may have happened is settled.
    for record in run.steps.values():
        if record.do.in_doubt and not record.waived_by:
            return _settle(Terms.of(policy, record.name, Kind.DO), record.do, now)

    step = next((step for step in policy.steps if not _is_behind(run, step)), None)
    started = run.steps.get(step.name) if step else None
    if progress.stop:
        if started and not started.do.failed:
            return Abandon(Terms.of(policy, started.name, Kind.DO))
        return _stop(run, policy)
    if not step:
        return _end(run, policy, RunState.COMPLETED)

    terms = Terms.of(policy, step.name, Kind.DO)
    if started and started.do.failed:
        return _after_failure(run, policy, terms, started.do)
    if not started and step.when:
        match applies(run, step):
            case False:
                return Skip(step.name)
            case None:
                summary = (
                    f"The condition on {terms.noun} ({step.when}) is neither true nor false. It was not sent."
                )
                return AskPerson(terms.cause(CauseKind.MISSING_VALUE, summary))
    if cause := _lapsed_hold(run, policy, now):
        return AskPerson(cause)
    return _start(terms, started.do if started else None, now)


def _is_behind(run: Snapshot, step: Step) -> bool:
    record = run.steps.get(step.name)
    return bool(record.do.done or record.waived_by) if record else step.name in run.progress.skipped


def applies(run: Snapshot, step: Step) -> bool | None:
    """The step's `when`; None if that is not a boolean (rule 15)."""
    try:
        value = evaluate(step.when, scope_of(run)) if step.when else True
    except MissingValue:
        return None
    return value if isinstance(value, bool) else None


def _lapsed_hold(run: Snapshot, policy: Policy, now: datetime) -> Cause | None:
    for record in run.steps.values():
        life = policy.by_name[record.name].expires_after
        if life and record.do.done and not record.waived_by and now >= _held_since(record) + life:
            summary = f"The {record.name} step lapsed after {humanize(life)}. Nothing more was sent."
            return Terms.of(policy, record.name, Kind.DO).cause(CauseKind.EXPIRED, summary)
    return None


def _held_since(record: StepRecord) -> datetime:
    """The earliest that the participant can have started its own clock."""
    do = record.do
    started = next(
        (attempt.started_at for attempt in do.arrivals if attempt.verdict is not Verdict.REFUSED), None
    )
    since = do.renewed_at or started or do.settled_at
    assert since is not None, "an operation that is done has been settled"
    return since


def _after_failure(run: Snapshot, policy: Policy, terms: Terms, operation: Operation) -> Move:
    failure = wording.failed(terms, operation)
    if past := point_of_no_return(run, policy):
        summary = f"{failure} {wording.no_return(past)}"
        return AskPerson(terms.cause(CauseKind.IRREVERSIBLE, summary))
    if terms.step.on_failure == "review":
        return AskPerson(
            terms.cause(
                CauseKind.FAILED, f"{failure} Nothing was undone: the policy leaves that to a person."
            )
        )
    return StartUndoing(failure, terms.step.name)


def _stop(run: Snapshot, policy: Policy) -> Move:
    if past := point_of_no_return(run, policy):
        event = "was cancelled" if run.progress.stop == "cancel" else "passed its deadline"
        summary = f"The run {event}. {wording.no_return(past)}"
        return AskPerson(Terms.of(policy, past.name, Kind.DO).cause(CauseKind.IRREVERSIBLE, summary))
    if policy.on_cancel == "keep":
        return _end(run, policy, RunState.COMPENSATED) if run.progress.kept_by else Keep()
    return StartUndoing(run.progress.stop_reason)


def _backward(run: Snapshot, policy: Policy, now: datetime) -> Move:
    """Rule 4: every undo that waits for no other goes first, then the waiting, and only then a case."""
    for record in run.steps.values():
        if not (record.do.outcome or record.waived_by):  # Only what is known to be done is undone.
            terms = Terms.of(policy, record.name, Kind.DO)
            return _settle(terms, record.do, now) if record.do.in_doubt else Abandon(terms)

    owed = {step.name: step for step in reversed(policy.steps) if owes_reversal(run, step)}
    waits: list[datetime] = []
    asks: list[AskPerson] = []
    for step in owed.values():
        operation = run.steps[step.name].reverse
        held_back = any(name in owed for name in policy.undo_waits_for(step))
        if held_back and not (operation and operation.in_doubt):
            continue
        match move := _reverse(Terms.of(policy, step.name, reverse_kind(step)), operation, now):
            case Wait(until) if until:
                waits.append(until)
            case Send() if held_back:  # A later step has turned out to be done since the first attempt.
                continue
            case AskPerson():
                asks.append(move)
            case _:
                return move
    if waits:
        return Wait(min(waits))
    return asks[0] if asks else _end(run, policy, RunState.COMPENSATED)


def _reverse(terms: Terms, operation: Operation | None, now: datetime) -> Move:
    if operation and operation.in_doubt:
        return _settle(terms, operation, now)
    if operation and operation.failed:
        if not operation.source:  # Nobody refused it: it was withheld under rule 9.
            summary = wording.sentence(f"{terms.noun} was not sent: {operation.heard}")
            return AskPerson(terms.cause(CauseKind.RESOURCE_CONFLICT, summary))
        summary = f"{wording.failed(terms, operation)} The {terms.step.name} step still stands."
        return AskPerson(terms.cause(CauseKind.UNDO_FAILED, summary))
    if not terms.step.call(terms.kind):
        summary = f"The {terms.step.name} step cannot be undone and has no correction, so it needs a waiver."
        return AskPerson(terms.cause(CauseKind.IRREVERSIBLE, summary))
    return _start(terms, operation, now)


def _start(terms: Terms, operation: Operation | None, now: datetime) -> Move:
    """Send what is known to have done nothing so far."""
    if terms.call.manual:
        return SetTask(terms)
    return _when(operation.not_before if operation else None, Send(terms), now)


def _settle(terms: Terms, operation: Operation, now: datetime) -> Move:
    """Find out whether an operation took effect, by the ways that the policy allows (rule 5)."""
    if operation.manual:
        return AskPerson(
            terms.cause(CauseKind.MANUAL, terms.call.manual or f"Carry out {terms.title} by hand.")
        )

    lookup_at = terms.next_lookup_at(operation)
    if since := operation.pending_since:
        lapses_at = since + terms.confirm_within
        if lookup_at and max(lookup_at, now) < lapses_at:
            return _when(lookup_at, LookUp(terms), now)
        return _when(lapses_at, Lapse(terms), now)

    if operation.resend_granted and terms.can_resend(operation, now):
        return Send(terms)
    for way in terms.ways:
        if way == "lookup" and lookup_at:
            return _when(lookup_at, LookUp(terms), now)
        if way == "resend" and _may_resend(terms, operation, now):
            return _when(operation.not_before, Send(terms), now)

    kind = CauseKind.UNKNOWN if terms.kind is Kind.DO else CauseKind.UNDO_UNKNOWN
    return AskPerson(terms.cause(kind, wording.unknown(terms, operation)))


def _may_resend(terms: Terms, operation: Operation, now: datetime) -> bool:
    return (
        operation.retries_used < terms.retries
        and operation.attempts[-1].verdict is not Verdict.REFUSED
        and terms.can_resend(operation, max(now, operation.not_before or now))
    )


def _recheck(run: Snapshot, policy: Policy, now: datetime) -> Move:
    """A run in review moves only at its owner's command, or by `review.recheck` while it has no owner."""
    progress, every = run.progress, policy.review.recheck
    if not every or progress.claimed or not progress.cause or not progress.review_since:
        return Wait(None)

    doubts = [(record, op) for record, op in run.operations() if op.in_doubt and not record.waived_by]
    if not doubts and progress.cause.kind in UNKNOWNS and not progress.decided:
        return MoveOn()

    rechecks = [
        (max(progress.review_since, operation.looked_up_at or progress.review_since) + every, terms)
        for record, operation in doubts
        if (terms := Terms.of(policy, record.name, operation.kind)).call.lookup
    ]
    if not rechecks:
        return Wait(None)
    at, terms = min(rechecks, key=lambda recheck: recheck[0])
    return _when(at, LookUp(terms), now)


def _end(run: Snapshot, policy: Policy, clean: RunState) -> Move:
    for record, operation in run.operations():
        if operation.duplicate:
            terms = Terms.of(policy, record.name, operation.kind)
            summary = f"{wording.doubled(terms)} All else is settled."
            return AskPerson(terms.cause(CauseKind.LATE_EVIDENCE, summary))
    return End(RunState.ACCEPTED if accepted_effects(run, policy) else clean)


def _when(at: datetime | None, move: Move, now: datetime) -> Move:
    return Wait(at) if at and at > now else move
