"""Fold what a person says into a snapshot. `allowed` has already said that they may."""

from datetime import datetime
from typing import Any

from ledger.policy.schema import Kind, Policy
from ledger.rules import restore
from ledger.rules.advance import end, start_undoing
from ledger.rules.causes import CauseKind
from ledger.rules.events import EventKind, Word
from ledger.rules.reviews import facts_changed, leave_review
from ledger.rules.scope import resource_of
from ledger.rules.snapshot import Operation, Snapshot, StepRecord
from ledger.rules.standing import point_of_no_return
from ledger.rules.states import ENDED, RunState, Source, Verdict
from ledger.rules.subjects import Subject, in_doubt


class NotAllowed(Exception):
    """An action cannot be taken as the run now stands. The message says why."""


def cancel(run: Snapshot, policy: Policy, word: Word, now: datetime) -> None:
    """Rule 11. This records the wish; whoever drives the run acts on it once nothing is in doubt."""
    progress = run.progress
    if progress.cancelled_by:
        return
    if run.state in ENDED:
        raise NotAllowed(f"The run has already ended {run.state}.")
    progress.cancelled_by, progress.stop = word.by or "the caller", "cancel"
    progress.stop_reason = word.reason or "The run was cancelled."
    facts_changed(run)
    run.record(EventKind.CANCELLED, now, actor=word.by, payload=word.payload())
    if run.state is RunState.QUEUED:
        start_undoing(run, progress.stop_reason, None)
        end(run, policy, RunState.COMPENSATED, now)


def set_owner(run: Snapshot, kind: EventKind, owner: str, word: Word, now: datetime) -> None:
    run.progress.claimed = bool(owner)
    facts_changed(run)
    run.record(kind, now, actor=word.by, payload=word.payload(), owner=owner)


def ask_lookup(run: Snapshot, policy: Policy, word: Word, now: datetime) -> None:
    for terms, operation in in_doubt(run, policy):
        if terms.call.lookup:
            operation.lookups_asked += 1
            run.record(
                EventKind.LOOKUP_ASKED,
                now,
                step=terms.step.name,
                operation=terms.kind,
                actor=word.by,
                payload=word.payload(),
            )


def attest(
    run: Snapshot,
    policy: Policy,
    subject: Subject,
    word: Word,
    now: datetime,
    *,
    happened: bool,
    evidence: str,
    output: Any,
) -> None:
    record, terms = run.steps[subject.step], subject.terms
    operation = record.operation(terms.kind)
    if operation is None:  # Undone by hand, before the engine sent anything.
        operation = record.reverse = Operation(terms.kind, manual=True)

    if subject.duplicate:
        operation.duplicate = happened
    elif happened:
        _vouch(run, record, operation, output, now)
        record.resource = resource_of(run, terms.step)
        if terms.kind is Kind.CORRECT:
            run.progress.corrected_by = run.progress.corrected_by or word.by
    else:
        operation.rule_out(Verdict.ABSENT)
        operation.settle("failed", Source.ATTESTATION, now)
        operation.heard = f"{word.by} attested that it did not happen"
        if terms.kind is Kind.DO:
            record.output, record.resource = None, ""

    payload = word.payload(evidence=evidence, output=output)
    _decided(run, policy, EventKind.ATTESTED, subject, word.by, now, payload=payload, happened=happened)


def _vouch(run: Snapshot, record: StepRecord, operation: Operation, output: Any, now: datetime) -> None:
    cause = run.progress.cause
    if not operation.done:
        operation.settle("done", Source.ATTESTATION, now)
    elif cause and cause.kind is CauseKind.EXPIRED and cause.step == record.name:
        operation.renewed_at = now
    if operation.kind is Kind.DO and output is not None:
        mergeable = isinstance(record.output, dict) and isinstance(output, dict)
        record.output = record.output | output if mergeable else output


def waive(run: Snapshot, policy: Policy, subject: Subject, word: Word, now: datetime) -> None:
    record = run.steps[subject.step]
    if subject.duplicate and (operation := record.operation(subject.terms.kind)):
        operation.duplicate, operation.duplicate_waived_by = False, word.by
    else:
        record.waived_by = word.by
    _decided(run, policy, EventKind.WAIVED, subject, word.by, now, payload=word.payload())


def reissue(run: Snapshot, policy: Policy, subject: Subject, word: Word, now: datetime) -> None:
    """It is rendered when it is next sent, so a repin may come before or after."""
    operation = run.steps[subject.step].latest
    operation.issue += 1
    operation.request, operation.accepted, operation.was_pending = None, None, False
    _decided(
        run, policy, EventKind.REISSUED, subject, word.by, now, payload=word.payload(), issue=operation.issue
    )


def _decided(
    run: Snapshot, policy: Policy, kind: EventKind, subject: Subject, by: str, now: datetime, **more: Any
) -> None:
    run.progress.decided = True
    facts_changed(run)
    if subject.duplicate:
        more["duplicate"] = True
    terms = subject.terms
    run.record(
        kind, now, step=subject.step, operation=terms.kind, actor=by, participant=terms.participant, **more
    )
    restore.widen(run, policy, now)


def repin(run: Snapshot, word: Word, now: datetime, *, was: int, to: int) -> None:
    facts_changed(run)
    run.record(EventKind.REPINNED, now, actor=word.by, payload=word.payload(), was=was, version=to)


def resume(run: Snapshot, policy: Policy, word: Word, now: datetime) -> None:
    progress = run.progress
    overridden = progress.stop if point_of_no_return(run, policy) else None  # Rule 10.
    if overridden:
        progress.stop, progress.stop_reason, progress.kept_by = None, "", ""
    progress.undoing, progress.reason, progress.failed_step = False, None, None
    leave_review(run, now)
    run.record(EventKind.RESUMED, now, actor=word.by, payload=word.payload(), overrides=overridden)
    if not progress.stop:
        _try_again(run, [(record, record.do) for record in run.steps.values()], word, now)
    _grant_resends(run, policy, word, now)


def compensate(run: Snapshot, policy: Policy, word: Word, now: datetime) -> None:
    progress = run.progress
    if not progress.undoing:
        failed = next((record.name for record in run.steps.values() if record.do.failed), None)
        start_undoing(run, progress.stop_reason or word.reason or "A person chose to compensate.", failed)
    progress.kept_by = ""
    if point_of_no_return(run, policy):
        progress.corrected_by = progress.corrected_by or word.by
    leave_review(run, now)
    run.record(EventKind.COMPENSATE_ASKED, now, actor=word.by, payload=word.payload())
    _try_again(run, [(record, record.reverse) for record in run.steps.values() if record.reverse], word, now)
    _grant_resends(run, policy, word, now)


def _try_again(
    run: Snapshot, operations: list[tuple[StepRecord, Operation]], word: Word, now: datetime
) -> None:
    """What is known to have failed goes again under its key, with its retries anew."""
    for record, operation in operations:
        if operation.failed and not record.waived_by:
            operation.unsettle()
            operation.retries_used, operation.not_before, operation.manual = 0, None, False
            run.record(EventKind.RETRY_ASKED, now, step=record.name, operation=operation.kind, actor=word.by)


def _grant_resends(run: Snapshot, policy: Policy, word: Word, now: datetime) -> None:
    for terms, operation in in_doubt(run, policy):
        if operation.unknown:
            operation.resend_granted = True
            run.record(EventKind.RETRY_ASKED, now, step=terms.step.name, operation=terms.kind, actor=word.by)
