"""Rings for whatever has come due, so that no run depends on any one message."""

from datetime import timedelta

from ledger import bell, clock, pulse, store
from ledger.duties import duty
from ledger.models import Heartbeat

EVERY = timedelta(seconds=1)
# A woken worker waits for what is due this soon, which times retries more finely than a sweep could.
LOOK_AHEAD = 1.5 * EVERY


@duty(every=EVERY)
def run_once() -> None:
    pulse.beat(Heartbeat.Role.SCHEDULER)
    now, due_at = clock.now(), store.next_due_at()
    answered = Heartbeat.objects.filter(role=Heartbeat.Role.WORKER, at__gt=now - pulse.BEAT_EVERY)
    if (due_at and due_at <= now + LOOK_AHEAD) or not answered.exists():
        bell.ring()
