"""A worker's lanes, and the dispatcher that keeps them in work.

A run is claimed only for a lane that is free, so no intent is ever committed ahead of its call.
"""

import logging
import math
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, InterfaceError

from ledger import bell, clock, pulse, store
from ledger.database import release_connection
from ledger.engine.driver import Driver, Equipment
from ledger.engine.writer import Writer
from ledger.models import Heartbeat
from ledger.store import Loaded
from ledger.sweep import EVERY, LOOK_AHEAD

logger = logging.getLogger(__name__)

NEVER = math.inf
# The most of the lanes that one workflow can hold. Two can hang, and a third still gets all of its share.
WORKFLOW_SHARE = 1 / 4
# Under a backlog, lanes that come free are refilled together: when this share is free, or after this long.
REFILL_SHARE = WORKFLOW_SHARE / 4
REFILL_SECONDS = 0.05
# A backlog is announced to other workers no more often than this.
RECRUIT_SECONDS = 0.5


class Crew:
    def __init__(self, lanes: int) -> None:
        self._size = lanes
        self._lanes = ThreadPoolExecutor(lanes, thread_name_prefix="lane")
        self.equipment = Equipment(commit=Writer(self._busy_lanes).commit)

        self._changed = threading.Condition()  # Guards what follows.
        self._busy: Counter[str] = Counter()  # Lanes, by workflow.
        self._dispatching = False
        self._look_at = NEVER  # When to look for due runs, on the monotonic clock.
        self._crowded = False  # Some due runs were left for want of a lane.
        self._freed = 0  # Lanes that have come free since the last look.

        self._beat_at = self._recruited_at = -NEVER

    def answer_bell(self) -> None:
        """Work until nothing is due or under way. If a thread already is, only tell it to look again."""
        with self._changed:
            self._look_in(0)
            if self._dispatching:
                return
            self._dispatching = True
        while self._wait_for_work():
            try:
                self._dispatch()
            except Exception as error:
                known = isinstance(error, DatabaseError | InterfaceError)
                logger.error("Cannot claim runs (%s)", type(error).__name__, exc_info=not known)
            finally:
                release_connection()

    def stop(self) -> None:
        """Start no more calls. `answer_bell` returns once those in flight are recorded."""
        self.equipment.stopping.set()

    def _busy_lanes(self) -> int:
        with self._changed:
            return self._busy.total()

    def _look_in(self, seconds: float) -> None:
        if (at := time.monotonic() + seconds) < self._look_at:
            self._look_at = at
            self._changed.notify()

    def _wait_for_work(self) -> bool:
        with self._changed:
            while True:
                if self.equipment.stopping.is_set():
                    self._look_at = NEVER
                wait = self._look_at - time.monotonic()
                if wait <= 0:
                    self._look_at, self._freed = NEVER, 0
                    return True
                if wait == NEVER and not self._busy.total():
                    self._dispatching = False
                    return False
                self._changed.wait(min(wait, EVERY.total_seconds()))

    def _dispatch(self) -> None:
        ticks = time.monotonic()
        if ticks - self._beat_at >= pulse.BEAT_EVERY.total_seconds() / 2:
            self._beat_at = ticks
            pulse.beat(Heartbeat.Role.WORKER)

        with self._changed:
            free = self._size - self._busy.total()
            limit = self._room(0, free)
            quotas = {name: self._room(held, free) for name, held in self._busy.items() if held}
            self._crowded = True  # A lane that comes free during the claim must not go unnoticed.
        now = clock.now()
        runs = store.claim(limit, until=now + settings.SAGAOPS_LEASE_MARGIN, quotas=quotas) if limit else []
        if runs:
            self.equipment.gates.refresh()
        taken = Counter(run.row.workflow_id for run in runs)
        full = len(runs) == limit
        crowded = full or any(taken[name] >= quota for name, quota in quotas.items())
        with self._changed:
            self._busy += taken
            self._crowded = crowded
            if full and runs:  # Another workflow may have room yet.
                self._look_in(0)
        for run in runs:
            self._lanes.submit(self._drive, run)

        if crowded and runs and ticks - self._recruited_at >= RECRUIT_SECONDS:
            self._recruited_at = ticks
            bell.ring()
        if not full and (due_at := store.next_due_at(after=now)):
            self._expect(due_at - clock.now())

    def _room(self, held: int, free: int) -> int:
        """The lanes that a workflow may add. It never holds more than it leaves free, so some always are."""
        share = math.ceil(self._size * WORKFLOW_SHARE)
        return max(min(share - held, (free - held + 1) // 2), 0)

    def _expect(self, wait: timedelta) -> None:
        if wait <= LOOK_AHEAD:
            with self._changed:
                self._look_in(wait.total_seconds())

    def _drive(self, run: Loaded) -> None:
        try:
            if until := Driver(run, self.equipment).drive().until:
                self._expect(until - clock.now())
        except Exception:
            logger.exception("A run was left for its lease to expire", extra={"run": run.row.id})
        finally:
            release_connection()
            with self._changed:
                self._busy[run.row.workflow_id] -= 1
                self._freed += 1
                if self._crowded:
                    self._look_in(0 if self._freed >= self._size * REFILL_SHARE else REFILL_SECONDS)
                if not self._busy.total():
                    self._changed.notify()
