"""A worker's copy of what holds runs back. Healthy runs read it from memory, and write nothing."""

import math
import time
from contextlib import suppress
from datetime import datetime

from django.db import connection

from ledger.formats import Unparseable
from ledger.holds import pauses, rates
from ledger.models import Participant
from ledger.models.workflow import spec_of
from ledger.policy.messages import Reply
from ledger.policy.schema import Policy
from ledger.rules.declared import Declared
from ledger.rules.evidence import is_outage
from ledger.rules.moves import Wait

# The longest that a run which is already under way can miss a pause.
FRESH_SECONDS = 0.5

_HELD = """
    SELECT ARRAY(SELECT name FROM ledger_workflow WHERE halted_at IS NOT NULL), ARRAY(
        SELECT name FROM ledger_participant
        WHERE paused_at IS NOT NULL OR busy_streak > 0 OR interval IS NOT NULL
    ), (SELECT json_object_agg(name, concurrency) FROM ledger_participant WHERE concurrency IS NOT NULL),
    ARRAY(SELECT policy_id FROM ledger_workflow WHERE policy_id IS NOT NULL)
"""


class HoldCache:
    def __init__(self) -> None:
        self._halted: set[str] = set()
        self._watched: dict[str, Participant] = {}
        self._read_at = -math.inf
        self.concurrency: dict[str, int] = {}  # By participant.
        self._latest: dict[str, Policy] = {}  # By workflow.
        self.extra_calls: dict[str, int] = {}  # By workflow: the sum of that of its participants.

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self._read_at > FRESH_SECONDS

    def refresh(self) -> None:
        """Call it after each claim: a run that began after a stop must never slip past it."""
        began = time.monotonic()
        with connection.cursor() as cursor:
            cursor.execute(_HELD)
            halted, watched, concurrency, current = cursor.fetchone()
        participants = Participant.objects.in_bulk(watched)
        latest = {}
        for policy_id in current:
            with suppress(Unparseable):  # One that is damaged must not stop the other workflows.
                policy = spec_of(policy_id)
                latest[policy.workflow] = policy
        extra = {
            workflow: sum(concurrency.get(name, 0) for name in policy.participants)
            for workflow, policy in (latest.items() if concurrency else ())
        }
        if began >= self._read_at:  # A slow reading must not replace a later one.
            self._halted, self._watched, self._read_at = set(halted), participants, began
            self.concurrency, self.extra_calls, self._latest = concurrency or {}, extra, latest

    def latest_policy(self, workflow: str) -> Policy | None:
        return self._latest.get(workflow)

    def is_halted(self, workflow: str) -> bool:
        return workflow in self._halted

    def takes_turns(self, participant: str) -> bool:
        """Whether `take_turn` would ask the database."""
        watched = self._watched.get(participant)
        return bool(watched and (watched.probe_at if watched.paused else watched.interval))

    def any_takes_turns(self, policy: Policy) -> bool:
        return bool(self._watched) and any(map(self.takes_turns, policy.participants))

    def take_turn(self, declared: Declared, run_id: str, now: datetime) -> Wait | None:
        if not (participant := self._watched.get(declared.participant)):
            return None
        if participant.paused:
            probing = participant.probe_at and pauses.take_probe(participant.name, now)
            return None if probing else Wait(None, pauses.hold_of(participant.name))
        return rates.take_turn(participant, run_id, now) if participant.interval else None

    def is_paused(self, participant: str) -> bool:
        return participant in self._watched and self._watched[participant].paused

    def counts(self, declared: Declared, reply: Reply) -> bool:
        """Whether a reply adds to a streak of busy answers, or ends one."""
        known = self._watched.get(declared.participant)
        on_a_streak = known and known.busy_streak and not known.paused_by
        return bool(on_a_streak or (declared.participant and is_outage(declared, reply)))

    def count(self, declared: Declared, reply: Reply) -> None:
        """For one that `counts`."""
        name = declared.participant
        if is_outage(declared, reply):
            self._watched[name] = pauses.count_busy(name)
        else:
            self._watched[name] = pauses.end_streak(
                name, got_through=reply.status is not None and reply.status < 500
            )
