"""One worker's hold on one run: commit an intent, make the call, commit the answer with the next intent."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db import IntegrityError, transaction

from ledger import calls, clock, store
from ledger.database import is_unavailable, release_connection
from ledger.policy.messages import Reply
from ledger.rules.advance import Errand, advance
from ledger.rules.breakdown import break_down
from ledger.rules.events import EventKind, Payload
from ledger.rules.evidence import hear
from ledger.rules.moves import Wait
from ledger.rules.states import Verdict
from ledger.rules.surroundings import Surroundings
from ledger.rules.terms import Terms
from ledger.stops.gates import Gates
from ledger.store import Change, Lease, Loaded
from ledger.surroundings import surroundings_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

# An answer is kept in memory this long for the database to come back. After that the call is unknown.
PATIENCE_SECONDS = 600
PATIENCE_WHEN_STOPPING_SECONDS = 15
RETRY_SECONDS = 0.5

TOO_LATE = Reply(problem="the worker was held up, and did not send it", sent=False)
NOT_OURS = Wait(None)


@dataclass(frozen=True)
class Equipment:
    """What the drivers of one worker share."""

    gates: Gates = field(default_factory=Gates)
    stopping: threading.Event = field(default_factory=threading.Event)
    commit: Callable[[Change], bool] = lambda change: bool(store.commit([change]))
    send: Callable[..., Reply] = calls.send


@dataclass(frozen=True, slots=True)
class Outcome:
    errand: Errand
    reply: Reply
    began: datetime
    excused: bool = False  # If it did nothing, that costs no retry.

    def record_on(self, run: Loaded) -> None:
        errand, reply = self.errand, self.reply
        hear(run.snapshot, run.policy, errand, reply, began=self.began, now=clock.now(), paused=self.excused)


class Driver:
    def __init__(self, run: Loaded, equipment: Equipment) -> None:
        self.run, self.equipment = run, equipment
        self.id, self.lease = run.row.id, run.row.lease
        self.leased_until: datetime  # Set by `_lease_for`, which the rules call for each errand.
        # The last change that was offered to the database, and what is to follow it.
        self.offered: tuple[Change, Errand | Wait] | None = None
        # The commit itself refuses a key that is taken, so a healthy run need not ask.
        self._trusting = self._surroundings(key_is_taken=lambda participant, key: False)

    def drive(self) -> Wait:
        """Take the run as far as it goes, and say what it then waits for."""
        try:
            result = self._turn(None)
            while isinstance(result, Errand):
                result = self._turn(self._call(result))
            return result
        finally:
            release_connection()
            del self._trusting  # It points back here, and a cycle would keep the run until a collection.

    def _call(self, errand: Errand) -> Outcome:
        # The deadline is taken first, so that a freeze after the check below still stops the call.
        deadline = time.monotonic() + errand.timeout.total_seconds()
        began = clock.now()
        release_connection()
        if began > errand.start_by:  # Rule 1.
            return Outcome(errand, TOO_LATE, began, excused=True)
        reply = self.equipment.send(
            errand.request,
            errand.terms.contract,
            deadline=deadline,
            traceparent=self.run.row.traceparent,
            on_late=partial(self._keep_late_reply, errand, began),
        )
        level = logging.DEBUG if reply.status and reply.status < 300 else logging.INFO
        if logger.isEnabledFor(level):
            heard = reply.problem or f"answered {reply.status}"
            what = "Lookup" if errand.attempt is None else "Call"
            logger.log(level, "%s: %s", what, heard, extra=self._about(errand.terms))
        try:
            return Outcome(errand, reply, began, excused=self.equipment.gates.observe(errand.terms, reply))
        except Exception:  # The answer matters more than the count.
            return Outcome(errand, reply, began)

    def _keep_late_reply(self, errand: Errand, began: datetime, reply: Reply) -> None:
        """A Python action that overran its timeout has returned after all (rule 8)."""
        self._patiently(partial(self._testify, Outcome(errand, reply, began)))

    def _testify(self, outcome: Outcome) -> None:
        with store.editing(self.id) as run:
            outcome.record_on(run)

    def _turn(self, outcome: Outcome | None) -> Errand | Wait:
        """Commit the outcome with whatever comes next. Almost always nothing else has touched the run."""
        self.offered = None
        try:
            change, result = self._decide(outcome, locked=False)
            if self.equipment.commit(change):
                return result
        except Exception:  # Under the lock it either goes away, as a clash of keys does, or is dealt with.
            logger.debug("Deciding again under the lock", exc_info=True, extra=self._about())
        return self._patiently(partial(self._turn_or_break_down, outcome))

    def _patiently(self, write: Callable[[], T]) -> T:
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return write()
            except Exception as error:
                release_connection()
                if not is_unavailable(error) or time.monotonic() > give_up_at:
                    raise
                if self.equipment.stopping.is_set():
                    give_up_at = min(give_up_at, time.monotonic() + PATIENCE_WHEN_STOPPING_SECONDS)
                time.sleep(RETRY_SECONDS)

    def _turn_or_break_down(self, outcome: Outcome | None) -> Errand | Wait:
        try:
            try:
                return self._turn_under_lock(outcome)
            except IntegrityError:  # Another run took the key since it was checked. Now the check says so.
                return self._turn_under_lock(outcome)
        except Exception as error:
            if is_unavailable(error):
                raise
            self._break_down(outcome, error)
            logger.exception("The engine failed on a run, which is now a case", extra=self._about())
            return NOT_OURS

    @transaction.atomic
    def _turn_under_lock(self, outcome: Outcome | None) -> Errand | Wait:
        self.run = store.load(self.id, lock=True)
        if self.offered and store.has_landed(self.offered[0]):
            # Only its acknowledgement was lost. An intent in it is still ours to send, if in time.
            change, result = self.offered
            self.run = change.run
            return result
        if self.run.row.lease != self.lease:  # Rule 8: it is too late to move the run, but not to testify.
            if outcome:
                self._testify(outcome)
            return NOT_OURS
        change, result = self._decide(outcome, locked=True)
        written = store.commit([change])
        assert written, "the row is locked, so its fence holds"
        return result

    def _decide(self, outcome: Outcome | None, *, locked: bool) -> tuple[Change, Errand | Wait]:
        run = self.run
        if outcome:
            outcome.record_on(run)
        around = self._surroundings() if locked else self._trusting
        result = advance(run.snapshot, run.policy, around, now=clock.now())
        then = Lease(self.leased_until) if isinstance(result, Errand) else result
        self.offered = store.stage(run, then), result
        return self.offered

    @transaction.atomic
    def _break_down(self, outcome: Outcome | None, error: Exception) -> None:
        try:
            if outcome:
                self._testify(outcome)
            outcome = None
        except Exception as second:
            if is_unavailable(second):
                raise
        run = store.load(self.id, lock=True)
        now = clock.now()
        if outcome:  # Judging it is what raises, so it is only kept, for the case's owner to read.
            terms = outcome.errand.terms
            run.snapshot.record(
                EventKind.LOOKED_UP if outcome.errand.attempt is None else EventKind.ANSWERED,
                now,
                step=terms.step.name,
                operation=terms.kind,
                payload=Payload.of_reply(outcome.reply),
                participant=terms.participant,
                verdict=Verdict.UNKNOWN,
                heard=outcome.reply.problem or f"{terms.system} answered {outcome.reply.status}",
            )
        store.commit([store.stage(run, break_down(run.snapshot, type(error).__name__, now))])

    def _surroundings(self, **more: Any) -> Surroundings:
        row = self.run.row
        is_halted = partial(self.equipment.gates.is_halted, row.workflow_id)
        return surroundings_of(
            row, is_halted=is_halted, take_turn=self._take_turn, lease_for=self._lease_for, **more
        )

    def _take_turn(self, terms: Terms, now: datetime) -> Wait | None:
        if self.equipment.stopping.is_set():
            return Wait(now)
        return self.equipment.gates.take_turn(terms, self.run.snapshot.id, now)

    def _lease_for(self, timeout: timedelta, now: datetime) -> datetime:
        """A lease with half its margin to spare is left as it is, which saves the commit every index."""
        margin, until = settings.SAGAOPS_LEASE_MARGIN, self.run.row.due_at or now
        self.leased_until = until if until >= now + timeout + margin / 2 else now + timeout + margin
        return self.leased_until

    def _about(self, terms: Terms | None = None) -> dict[str, object]:
        about: dict[str, object] = {"run": self.id, "workflow": self.run.row.workflow_id}
        if terms and (operation := self.run.snapshot.steps[terms.step.name].operation(terms.kind)):
            # A key that the policy builds may hold customer data, which no erasure could take out of a log.
            name = terms.kind if terms.call.key else operation.key
            about |= {"step": terms.step.name, "operation": name, "participant": terms.participant}
        return about
