"""What time does to cases and sessions."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore

from ledger import clock, store
from ledger.duties import duty
from ledger.rules import decisions
from ledger.rules.events import EventKind, Word
from review.models import Case
from review.models.case import CaseState

BATCH = 500


@duty(every=timedelta(seconds=2))
def escalate_overdue_cases() -> int:
    overdue = Case.objects.unresolved().filter(due_at__lte=clock.now(), escalated_at=None)
    cases = list(overdue[:BATCH])
    for case in cases:
        with store.editing(case.run_id) as run:
            if overdue.filter(id=case.id).exists():  # Another scheduler may have been first.
                run.snapshot.record(EventKind.ESCALATED, clock.now())
    return len(cases)


@duty(every=timedelta(seconds=5))
def lapse_idle_claims() -> int:
    """A case that waits for a lookup or an approval is not its owner's to move, so it is not idle."""
    idle_since = clock.now() - settings.SAGAOPS_CLAIM_IDLE
    idle = Case.objects.unresolved().filter(state=CaseState.CLAIMED, touched_at__lte=idle_since)
    cases = list(idle[:BATCH])
    for case in cases:
        with store.editing(case.run_id) as run:
            if idle.filter(id=case.id).exists():  # Its owner may just have come back.
                decisions.set_owner(run.snapshot, EventKind.RELEASED, "", Word(), clock.now())
    return len(cases)


@duty(every=timedelta(hours=1))
def forget_expired_sessions() -> None:
    SessionStore.clear_expired()
