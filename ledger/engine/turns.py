"""Deciding and committing one turn of a run. As a rule that takes no lock, and one statement."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, NoReturn

from django.conf import settings
from django.db import IntegrityError, transaction

from ledger import identity, store
from ledger.holds.cache import HoldCache
from ledger.models import Run
from ledger.policy.limits import MEGABYTE
from ledger.rules.breakdown import break_down, keep_unjudged
from ledger.rules.declared import Declared
from ledger.rules.driver import CallResult, Driver, Turn
from ledger.rules.moves import Wait
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import RunState
from ledger.runtime import clock
from ledger.runtime.database import is_unavailable
from ledger.store import Change, Loaded
from ledger.store.outside import outside_of

logger = logging.getLogger(__name__)

# Asked before each call. Its last argument says whether it may ask the database.
TakeTurn = Callable[[Declared, datetime, bool], Wait | None]

# A turn makes no further move once it has this much to commit, so that a list holds up no other run.
TURN_EVENTS = 128
TURN_BYTES = 4 * MEGABYTE
# A locked turn may find a key taken: once if it did not check, and once more just after its check.
KEY_RACES = 2


class NeedsDatabase(Exception):
    """The rules have a question that cannot be answered on the event loop."""


def needs_database(*question: object) -> NoReturn:
    raise NeedsDatabase


def _is_long(run: Snapshot) -> bool:
    if (count := len(run.events)) < 4:  # As a chain's turns are.
        return False
    return (
        count >= TURN_EVENTS
        or sum(len(each.payload.body) for each in run.events if each.payload) > TURN_BYTES
    )


class Turns:
    """The turns of one worker's stay with one run. Only `decide` may be called on the event loop."""

    def __init__(self, run: Loaded, *, holds: HoldCache) -> None:
        self.run, self.id, self._lease = run, run.row.id, run.row.lease
        self._holds, self._is_halted = holds, partial(holds.is_halted, run.row.workflow_id)
        self._driver = Driver(
            leased_until=run.row.due_at, margin=settings.SAGAOPS_LEASE_MARGIN, is_long=_is_long
        )
        self._offered: tuple[Change, Turn] | None = None  # The last that was given to the database.
        self._last_entry: store.EntryId | None = None  # That this worker committed.
        self._is_spoilt = False  # The run in memory has changes that are not known to be committed.
        self.decided_at: datetime
        self.in_doubt = False  # About the database, at the last turn.

    @property
    def needs_a_thread(self) -> bool:
        """The next turn is too much for the event loop, or will ask who holds a resource (rule 9)."""
        run = self.run
        if run.is_long and not (self._last_entry and run.snapshot.worklist.count_unfinished() < TURN_EVENTS):
            return True
        is_undoing = run.row.state == RunState.COMPENSATING
        return is_undoing and any(step.resource for step in run.row.spec.steps)

    def decide(
        self,
        results: list[CallResult],
        take_turn: TakeTurn,
        *,
        may_ask: bool = False,
        check_keys: bool = False,
    ) -> tuple[Change, Turn]:
        """If this raises, or its change is not committed, the run is spoilt: go on `under_lock`."""
        run, answers, self._is_spoilt = self.run, dict[str, Any](), True
        if not check_keys:  # The commit itself refuses a key that is taken, so a healthy run need not ask.
            answers["key_is_taken"] = lambda participant, key: False
        if not may_ask:
            answers["other_holder"] = needs_database
        outside = outside_of(
            run.row,
            is_halted=self._is_halted,
            take_turn=lambda declared, now: take_turn(declared, now, may_ask),
            **answers,
        )
        now = self.decided_at = clock.now()
        turn = self._driver.decide(
            run.snapshot, run.policy, outside, results, now=now, stand_still=self.in_doubt
        )
        run.latest_policy = self._holds.latest_policy(run.row.workflow_id)
        self._offered = store.stage_turn(run, turn), turn
        return self._offered

    def follow(self, turn: Turn) -> None:
        """The turn that was last decided is committed."""
        assert self._offered
        self._last_entry = self._offered[0].last_entry or self._last_entry
        self._offered, self._is_spoilt = None, False
        self._driver.follow(turn)

    def under_lock(self, results: list[CallResult], take_turn: TakeTurn) -> Turn | None:
        """Reload the run, decide again and commit. None if the run is no longer this worker's."""
        try:
            for _ in range(KEY_RACES):
                with suppress(IntegrityError):  # Another run has taken a key. The next check says so.
                    return self._locked(results, take_turn)
            return self._locked(results, take_turn)
        except Exception as error:
            if is_unavailable(error):
                raise
            self._break_down(results, error)
            logger.exception("The engine failed on a run", extra=self.about)
            return None

    def record_late(self, result: CallResult) -> None:
        """The lease has passed to another worker: record the answer, and change nothing else (rule 8)."""
        with store.editing(self.id, often=True) as run:
            result.record_on(run.snapshot, run.policy, clock.now())

    @property
    def about(self) -> dict[str, object]:
        return {"run": self.id, "workflow": self.run.row.workflow_id}

    @transaction.atomic
    def _locked(self, results: list[CallResult], take_turn: TakeTurn) -> Turn | None:
        if self._last_entry and not store.has_landed(self._last_entry):
            with suppress(Run.DoesNotExist):
                store.load(self.id, lock=True)  # This fails on a standby, which may yet catch up.
            # `sagaops restored` takes the call for unknown, and it is then looked up or attested.
            logger.error("The ledger has lost the intent of a call that was made", extra=self.about)
            return None
        known, self._is_spoilt = None if self._is_spoilt else self.run, True
        self.run = store.reload(self.id, known)
        # A long run that has missed its fence once goes on under the lock, where it is not read again.
        self.run.is_contended |= self.run.is_long and bool(self._offered)
        self.in_doubt = bool(identity.doubt())
        if self._offered and (last := self._offered[0].last_entry) and store.has_landed(last):
            # Only its acknowledgement was lost. An intent in it is still ours to send, if in time.
            self.run = self._offered[0].run
            identity.remember(*last)
            return self._offered[1]
        if self.run.row.lease != self._lease:
            for result in results:
                self.record_late(result)
            return None
        change, turn = self.decide(results, take_turn, may_ask=True, check_keys=not known)
        if store.commit([change], if_sure=not self.in_doubt):
            return turn
        return self._locked(results, take_turn)  # The row is locked, so a doubt has only just been raised.

    @transaction.atomic
    def _break_down(self, results: list[CallResult], error: Exception) -> None:
        unjudged = []
        for result in results:
            try:
                self.record_late(result)
            except Exception as second:
                if is_unavailable(second):
                    raise
                unjudged.append(result)
        run, now = store.load(self.id, lock=True), clock.now()
        for result in unjudged:
            keep_unjudged(run.snapshot, result, now)
        if run.row.lease == self._lease:
            store.commit([store.stage(run, break_down(run.snapshot, type(error).__name__, now))])
        elif run.snapshot.events:  # Another worker may have a call in flight: keep the answer, and no more.
            store.commit([store.stage(run, None)])
