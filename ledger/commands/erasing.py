"""Erasing a run's customer data: at a person's word, or once the retention period is over."""

import time
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction

from ledger import clock, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.duties import duty
from ledger.models import Delivery, Run
from ledger.policy.limits import MAX_REASON_CHARS
from ledger.policy.values import BadInput
from ledger.rules.decisions import NotAllowed
from ledger.rules.events import Word

# Each is loaded whole, and stays locked until the batch commits.
BATCH = 100
# Keeps up with hundreds of runs a second, yet lets the scheduler stop promptly.
SHIFT_SECONDS = 5
# No user name has a colon.
RETENTION = Actor("scheduler:retention")


@transaction.atomic
def erase(actor: Actor, run_id: UUID, *, reason: str) -> Run:
    """Raises NotAllowed for a run that has not ended."""
    if not 0 < len(reason := reason.strip()) <= MAX_REASON_CHARS:
        raise BadInput([("reason", f"Say why the run is erased, in up to {MAX_REASON_CHARS:,} characters.")])
    run = store.load(run_id, lock=True)
    if not run.row.has_ended:
        state = run.row.state.replace("_", " ")
        raise NotAllowed(f"{run.row} has not ended ({state}), and needs its data until it has.")
    _erase([run], Word(actor.name, reason))
    audit.record(actor, "run.erase", target=str(run.row), reason=reason, run_id=run_id)
    return run.row


@duty(every=timedelta(seconds=5))
def erase_expired() -> int:
    erased, stop_at = 0, time.monotonic() + SHIFT_SECONDS
    retention = settings.SAGAOPS_RETENTION
    while retention and time.monotonic() < stop_at and (count := _erase_batch(clock.now() - retention)):
        erased += count
    return erased


@transaction.atomic
def _erase_batch(ended_before: datetime) -> int:
    expired = Run.objects.filter(erased_at=None, ended_at__lt=ended_before)
    rows = list(expired.select_for_update(no_key=True, skip_locked=True).order_by("ended_at")[:BATCH])
    if rows:  # Each run's own journal records its erasure.
        _erase(store.load_all(rows), Word())
        workflows = ", ".join(sorted({row.workflow_id for row in rows}))
        audit.record(RETENTION, "run.erase", target=workflows, data={"runs": len(rows)})
    return len(rows)


def _erase(runs: list[store.Loaded], word: Word) -> None:
    ids = [run.row.id for run in runs]
    store.erase(runs, word, clock.now())
    audit.erase_reasons(*ids)
    Delivery.objects.filter(run_id__in=ids).delete()
