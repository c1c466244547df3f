from uuid import UUID

from ledger import clock, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.roles import Role
from ledger.models import Run
from ledger.rules import decisions
from ledger.rules.events import Word

MAY_CANCEL = (Role.SERVICE, Role.OPERATOR)


def cancel(actor: Actor, run_id: UUID, *, reason: str) -> Run:
    """Rule 11. A second cancel changes nothing; a first one on an ended run raises NotAllowed."""
    with store.editing(run_id) as run:
        decisions.cancel(run.snapshot, run.policy, Word(actor.name, reason), clock.now())
        if run.snapshot.events and actor.user and actor.user.has_role(Role.OPERATOR):
            run.row.attended = True
        audit.record(actor, "run.cancel", target=str(run.row), reason=reason, run_id=run_id)
    return run.row
