"""A worker's view of what is stopped. Healthy runs read it from memory, and write nothing."""

import math
import time
from datetime import datetime

from django.db import connection

from ledger.models import Participant
from ledger.policy.messages import Reply
from ledger.rules.evidence import is_outage
from ledger.rules.moves import Wait
from ledger.rules.terms import Terms
from ledger.stops import pauses, rates

# The longest that a run which is already under way can miss a pause.
FRESH_SECONDS = 0.5

_STOPPED = """
    SELECT ARRAY(SELECT name FROM ledger_workflow WHERE halted_at IS NOT NULL), ARRAY(
        SELECT name FROM ledger_participant
        WHERE paused_at IS NOT NULL OR busy_streak > 0 OR interval IS NOT NULL
    )
"""


class Gates:
    def __init__(self) -> None:
        self._halted: set[str] = set()
        self._watched: dict[str, Participant] = {}
        self._read_at = -math.inf

    def refresh(self) -> None:
        """Call it after each claim: a run that began after a stop must never slip past it."""
        began = time.monotonic()
        with connection.cursor() as cursor:
            cursor.execute(_STOPPED)
            halted, watched = cursor.fetchone()
        participants = Participant.objects.in_bulk(watched)
        if began >= self._read_at:  # A slow reading must not replace a later one.
            self._halted, self._watched, self._read_at = set(halted), participants, began

    def is_halted(self, workflow: str) -> bool:
        return workflow in self._halted

    def take_turn(self, terms: Terms, run_id: str, now: datetime) -> Wait | None:
        if time.monotonic() - self._read_at > FRESH_SECONDS:
            self._read_at = time.monotonic()  # One lane reads for them all.
            self.refresh()
        if not (participant := self._watched.get(terms.participant)):
            return None
        if participant.paused:
            probing = participant.probe_at and pauses.take_probe(participant.name, now)
            return None if probing else Wait(None, pauses.hold_of(participant.name))
        return rates.take_turn(participant, run_id, now) if participant.interval else None

    def observe(self, terms: Terms, reply: Reply) -> bool:
        """Count a reply toward its participant's pause, and say whether that is now paused."""
        name, known = terms.participant, self._watched.get(terms.participant)
        if name and is_outage(terms, reply):
            self._watched[name] = known = pauses.count_busy(name)
        elif known and known.busy_streak and not known.paused_by:
            got_through = reply.status is not None and reply.status < 500
            self._watched[name] = known = pauses.end_streak(name, got_through=got_through)
        return bool(known and known.paused)
