"""Cases and proposals follow their run's journal, in the transaction that writes it."""

from datetime import datetime
from typing import Any

from django.dispatch import receiver

from ledger import notify
from ledger.policy.schema import EventName
from ledger.rules.events import Event, EventKind
from ledger.rules.states import RunState
from ledger.signals import run_changed
from ledger.store import Change, Loaded
from review.models import Case, Proposal
from review.models.case import CaseState

OWNERSHIP = (EventKind.CLAIMED, EventKind.RELEASED, EventKind.ASSIGNED)


@receiver(run_changed)
def follow_run(change: Change, **kwargs: Any) -> None:
    run = change.run
    case = Case.objects.get(id=change.case_before) if change.case_before else None
    for event, entry in zip(change.events, change.entries, strict=True):
        if event.kind is EventKind.CASE_OPENED:
            case = _open(run, event)
        elif case and event.run_state is RunState.NEEDS_REVIEW:
            _follow(case, run, event, entry.seq)
        elif case:
            _resolve(case, run, event)
            case = None
    if case:
        _bring_up_to_date(case, run, change.events[-1].at)


def _open(run: Loaded, event: Event) -> Case:
    row, review = run.row, run.policy.review
    case = Case(
        id=event.data["case"],
        run_id=row.id,
        version=row.case_version,
        workflow=row.workflow_id,
        key=row.key,
        team=review.team.strip().lower(),
        opened_at=event.at,
        due_at=event.at + review.due,
        touched_at=event.at,
    )
    _set_cause(case, event)
    case.save(force_insert=True)
    _announce("case.opened", case, run, f"{case.cause.question} {case.summary}")
    return case


def _follow(case: Case, run: Loaded, event: Event, seq: int) -> None:
    match event.kind:
        case EventKind.CASE_UPDATED:
            _set_cause(case, event)
        case EventKind.ESCALATED:
            case.escalated_at = event.at
            owner = f"with {case.owner}" if case.owner else "and nobody has claimed it"
            _announce("case.overdue", case, run, f"The case is overdue, {owner}. {case.cause.question}")
        case EventKind.PROPOSED:
            case.proposals.create(
                seq=seq,
                version=run.row.case_version,
                action=event.data["action"],
                step=event.step,
                proposer=event.actor,
                proposed_at=event.at,
            )
        case EventKind.APPROVED:
            _close_proposal(case, Proposal.Outcome.APPROVED, event.at, by=event.actor)
        case EventKind.REJECTED:
            own = event.actor == event.data["proposer"]
            outcome = Proposal.Outcome.WITHDRAWN if own else Proposal.Outcome.REJECTED
            _close_proposal(case, outcome, event.at, by=event.actor)
        case kind if kind in OWNERSHIP:
            case.owner = event.data["owner"]
    if event.actor == case.owner or event.kind in (*OWNERSHIP, EventKind.REJECTED):
        case.touched_at = event.at


def _bring_up_to_date(case: Case, run: Loaded, now: datetime) -> None:
    case.version = run.row.case_version
    proposal = (
        case.proposals.filter(outcome="").first() if case.owner or case.state != CaseState.OPEN else None
    )
    if proposal and proposal.version != case.version:
        _close_proposal(case, Proposal.Outcome.VOIDED, now)
        proposal, case.touched_at = None, now

    if not case.owner:
        case.become(CaseState.OPEN)
    elif proposal:
        case.become(CaseState.AWAITING_APPROVAL)
    elif any(operation.lookups_asked for _, operation in run.snapshot.operations()):
        case.become(CaseState.ACTING)
    else:
        case.become(CaseState.CLAIMED)
    case.save()


def _resolve(case: Case, run: Loaded, event: Event) -> None:
    case.resolve()
    case.version = run.row.case_version
    case.resolved_at, case.resolved_by, case.resolution = event.at, event.actor, event.kind
    case.save()
    _announce("case.resolved", case, run, f"The case was resolved by {event.actor or 'a recheck'}.")


def _set_cause(case: Case, event: Event) -> None:
    case.kind, case.summary = event.data["cause"], event.data["summary"]
    case.step, case.operation, case.participant = event.step, event.operation or "", event.data["participant"]


def _close_proposal(case: Case, outcome: Proposal.Outcome, now: datetime, *, by: str = "") -> None:
    case.proposals.filter(outcome="").update(outcome=outcome, closed_by=by, closed_at=now)


def _announce(event: EventName, case: Case, run: Loaded, text: str) -> None:
    notify.about_case(
        event,
        run.row,
        case.id,
        text,
        cause=case.kind,
        question=case.cause.question,
        summary=case.summary,
        step=case.step,
        participant=case.participant,
        owner=case.owner or None,
        due_at=case.due_at.isoformat(),
    )
