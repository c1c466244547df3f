"""What is holding runs back, for the banners on every page: a few queries, none of which grows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db import connection

from ledger.access import visibility
from ledger.access.models import User
from ledger.background import heartbeats
from ledger.holds import pauses, rates
from ledger.models import Participant, Workflow
from ledger.redaction import masked
from ledger.rules.outside import HALT
from ledger.runtime import clock

# Past this, a banner says "more than". Counting a whole backlog would slow every page when it matters most.
MAX_COUNTED = 1000
# A queue behind a rate that clears sooner than this is just the rate at work.
NOTABLE_BACKLOG = timedelta(seconds=10)


def _waiting(condition: str) -> str:
    """The partial index `run_held` is used only if its predicate is spelled out, and its order asked for."""
    return f"""LATERAL (
        SELECT count(*), min(created_at) AS oldest FROM (
            SELECT created_at FROM ledger_run WHERE held_by <> '' AND {condition}
            ORDER BY workflow_id, id LIMIT {MAX_COUNTED + 1}
        ) capped
    ) waiting"""


def _holdups(*, seen: str) -> str:
    """`seen` is a condition on a run's `workflow_id`."""
    return f"""
        SELECT 'halt' AS kind, name, halted_at AS since, halted_by, halt_reason, count, NULL::timestamptz
        FROM ledger_workflow, {_waiting(f"held_by = '{HALT}' AND workflow_id = name")}
        WHERE halted_at IS NOT NULL AND name <> ALL(%(hidden)s::text[])
        UNION ALL
        SELECT 'pause', name, paused_at, paused_by, pause_reason, count, NULL
        FROM ledger_participant, {_waiting(f"held_by = '{pauses.hold_of('')}' || name AND {seen}")}
        WHERE paused_at IS NOT NULL
        UNION ALL
        SELECT 'rate', name, oldest, '', '', count, last.at
        FROM ledger_participant, {_waiting(f"held_by = '{rates.hold_of('')}' || name AND {seen}")},
            LATERAL (SELECT max(at) AS at FROM ledger_rateslot WHERE participant_id = name) last
        WHERE "interval" IS NOT NULL AND paused_at IS NULL AND count > 0 AND last.at > %(soon)s
        UNION ALL
        SELECT 'due', '', NULL, '', '', count(*), NULL FROM (
            SELECT FROM ledger_workflow, LATERAL (
                SELECT FROM ledger_run WHERE workflow_id = name AND due_at <= %(now)s
                ORDER BY due_at LIMIT {MAX_COUNTED + 1}
            ) due WHERE name <> ALL(%(hidden)s::text[]) LIMIT {MAX_COUNTED + 1}
        ) capped
        ORDER BY kind, since
    """


_OF_ALL = _holdups(seen="true")
_SEEN = "SELECT name FROM ledger_workflow WHERE name <> ALL(%(hidden)s::text[])"
_OF_SOME = _holdups(seen=f"workflow_id = ANY(ARRAY({_SEEN}))")


@dataclass(frozen=True)
class Holdup:
    kind: str  # halt, pause, rate; or due, for runs that wait only for a worker.
    name: str
    since: datetime | None  # For a rate: when the oldest waiting run started.
    by: str  # Empty if it stopped itself.
    reason: str
    count: int
    clears_at: datetime | None  # Only a rate knows.
    is_shared: bool = False  # A pause that holds up another team too, which the reader may not lift.

    @property
    def waiting(self) -> str:
        if self.count > MAX_COUNTED:
            return f"More than {MAX_COUNTED:,} runs wait"
        return {0: "No run waits", 1: "1 run waits"}.get(self.count, f"{self.count:,} runs wait")

    @property
    def workflow(self) -> Workflow:
        """Enough of it for its control."""
        return Workflow(name=self.name, halted_at=self.since)

    @property
    def participant(self) -> Participant:
        return Participant(name=self.name, paused_at=self.since, paused_by=self.by, pause_reason=self.reason)


@dataclass(frozen=True)
class Holdups:
    liveness: heartbeats.Liveness
    due: Holdup
    stops: list[Holdup]


def read(user: User | None, liveness: heartbeats.Liveness | None = None) -> Holdups:
    """`liveness` is for a page that has read it already."""
    now, hidden = clock.now(), sorted(visibility.hidden_from(user))
    with connection.cursor() as cursor:
        cursor.execute(
            _OF_SOME if hidden else _OF_ALL, {"now": now, "soon": now + NOTABLE_BACKLOG, "hidden": hidden}
        )
        rows = [Holdup(*row) for row in cursor.fetchall()]
    if any(each.kind == "pause" for each in rows):
        rows = list(_as_seen_by(user, rows))
    reasons = masked([each.reason for each in rows])
    due, *stops = (replace(each, reason=reason) for each, reason in zip(rows, reasons, strict=True))
    return Holdups(liveness or heartbeats.read(), due, stops)


def _as_seen_by(user: User | None, rows: list[Holdup]) -> Iterator[Holdup]:
    others, shared = visibility.participants(user), pauses.not_for(user)
    for each in rows:
        if each.kind != "pause":
            yield each
        elif each.name not in others.hidden:
            reason = pauses.reason_for(user, each.participant, others)
            yield replace(each, reason=reason, is_shared=each.name in shared)
