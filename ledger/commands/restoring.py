"""After a restore the ledger may be behind the world, so nothing may move until someone has looked."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection, transaction

from ledger import clock, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.models import Run, Workflow
from ledger.rules import restore
from ledger.rules.moves import Wait
from ledger.rules.states import ENDED, RunState
from ledger.stops import halts

# Runs in one transaction: memory stays flat, and an interruption loses little.
BATCH = 200
HALT_REASON = (
    "The ledger was restored from a backup, and has forgotten the keys of runs started since. "
    "A repeated start would do its work again."
)

# Heartbeats come back with the backup, and an idle worker makes none, but every worker holds a connection.
_WORKERS = """
    SELECT EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE '% worker'
    )
"""


class WorkersAlive(Exception):
    pass


@dataclass(frozen=True)
class Quarantined:
    runs: int
    workflows: int
    last_start: datetime | None


def quarantine_all(actor: Actor, *, reason: str = "") -> Quarantined:
    """A run that is in quarantine already is doubted afresh: this backup may be of that very state."""
    _refuse_workers()
    workflows = list(Workflow.objects.order_by("name").values_list("name", flat=True))
    with transaction.atomic():
        audit.record(actor, "ledger.restore", reason=reason)
        for name in workflows:
            halts.halt(actor, name, reason=HALT_REASON)

    unfinished = Run.objects.filter(state__in=set(RunState) - set(ENDED)).order_by("id")
    ids = list(unfinished.values_list("id", flat=True))
    for start in range(0, len(ids), BATCH):
        _quarantine(actor, ids[start : start + BATCH])
        _refuse_workers()
    last_start = Run.objects.order_by("-id").values_list("created_at", flat=True).first()
    return Quarantined(len(ids), len(workflows), last_start)


@transaction.atomic
def _quarantine(actor: Actor, ids: list[UUID]) -> None:
    rows = Run.objects.filter(id__in=ids).order_by("id").select_for_update(no_key=True)
    changes, now = [], clock.now()
    for run in store.load_all(list(rows)):
        restore.quarantine(run.snapshot, run.policy, now)
        # This drops any lease and hold. A worker looks once, for a recheck or a lookup that was asked for.
        changes.append(store.stage(run, Wait(now)))
        audit.record(actor, "run.quarantine", target=str(run.row), run_id=run.row.id)
    written = store.commit(changes)
    assert len(written) == len(changes), "the rows are locked, so their fences hold"


def _refuse_workers() -> None:
    with connection.cursor() as cursor:
        cursor.execute(_WORKERS)
        if cursor.fetchone()[0]:
            raise WorkersAlive(
                "A worker is connected to this database, and may repeat what was sent after the backup. "
                "Stop every worker, and then run this again."
            )
