"""A participant's `rate`, across all workers: each call books a slot, one interval after the last."""

from datetime import datetime, timedelta
from typing import Any

from django.db import connection

from ledger import clock, store
from ledger.duties import duty
from ledger.models import Participant, RateSlot, Run
from ledger.rules.moves import Wait
from ledger.stops.halts import WAKE_BATCH

# A run that comes later than this for its slot books another, or a stall would end in a burst.
GRACE = timedelta(milliseconds=500)

# Two callers that follow the same slot meet on a unique constraint, and the loser chooses again.
_BOOK = """
    INSERT INTO ledger_rateslot (participant_id, at, after, waiting)
    SELECT %(name)s, at, after, CASE WHEN at > %(now)s THEN %(run)s::uuid END
    FROM (
        SELECT greatest(%(now)s, max(at) + %(interval)s) AS at, coalesce(max(at), 'epoch') AS after
        FROM ledger_rateslot WHERE participant_id = %(name)s
    ) AS first_free
    ON CONFLICT DO NOTHING
    RETURNING at
"""


def hold_of(name: str) -> str:
    return f"rate:{name}"


def take_turn(participant: Participant, run_id: str, now: datetime) -> Wait | None:
    """None if the run may call now; otherwise the wait for the slot that is booked for it."""
    booked = RateSlot.objects.filter(participant=participant, waiting=run_id, at__gt=now - GRACE)
    at = booked.values_list("at", flat=True).first()
    if at and at <= now:
        booked.update(waiting=None)
    params: dict[str, Any] = {
        "name": participant.name,
        "interval": participant.interval,
        "run": run_id,
        "now": now,
    }
    with connection.cursor() as cursor:
        while not at:
            cursor.execute(_BOOK, params)
            (at,) = cursor.fetchone() or (None,)
    return Wait(at, hold_of(participant.name)) if at > now else None


def book_afresh(name: str) -> None:
    """After a change of rate. A backlog would otherwise keep the old pace, with every new call behind it."""
    now = clock.now()
    RateSlot.objects.filter(participant=name, at__gt=now).delete()
    waiting = Run.objects.filter(held_by=hold_of(name), due_at__gt=now)
    for _ in range(0, waiting.count(), WAKE_BATCH):
        store.wake(waiting, limit=WAKE_BATCH)


@duty(every=timedelta(seconds=10))
def forget_old_slots() -> int:
    now = clock.now()
    return sum(
        RateSlot.objects.filter(
            participant=each, at__lt=now - (each.interval or GRACE) - 10 * GRACE
        ).delete()[0]
        for each in Participant.objects.all()
    )
