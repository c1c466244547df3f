"""A participant's `rate`, across all workers: time is cut into slots, and each slot admits one call."""

from datetime import datetime, timedelta
from typing import Any

from django.db import connection

from ledger import clock
from ledger.duties import duty
from ledger.models import Participant, RateSlot
from ledger.rules.moves import Wait

# A run that comes later than this for its slot books another, or a stall would end in a burst.
GRACE = timedelta(milliseconds=500)

# Two callers that choose the same slot meet on its primary key, and the loser chooses again.
_BOOK = """
    INSERT INTO ledger_rateslot (participant_id, at, waiting)
    SELECT %(name)s, at, CASE WHEN at > %(now)s THEN %(run)s::uuid END
    FROM (
        SELECT date_bin(%(interval)s, greatest(%(now)s, max(at) + %(interval)s), 'epoch') AS at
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


@duty(every=timedelta(seconds=10))
def forget_old_slots() -> int:
    now = clock.now()
    return sum(
        RateSlot.objects.filter(
            participant=each, at__lt=now - (each.interval or GRACE) - 10 * GRACE
        ).delete()[0]
        for each in Participant.objects.all()
    )
