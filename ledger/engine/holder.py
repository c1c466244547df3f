"""One worker's stay with one run: commit intents, make the calls, commit the answers with what follows."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from django.conf import settings

from ledger import store
from ledger.engine.slots import RunSlots, Slot
from ledger.engine.turns import NeedsDatabase, Turns
from ledger.engine.worker import Worker
from ledger.policy.messages import Reply
from ledger.rules.advance import OutgoingCall
from ledger.rules.declared import Declared
from ledger.rules.driver import CallResult, Driver, Turn
from ledger.rules.moves import NO_TIME, UNTIL_A_SLOT, OperationId, Wait
from ledger.runtime import clock, loop
from ledger.runtime.database import is_unavailable
from ledger.store import Loaded

logger = logging.getLogger(__name__)

T = TypeVar("T")

# An answer is kept in memory this long for the database to come back. After that the call is unknown.
PATIENCE_SECONDS = 600
PATIENCE_WHEN_STOPPING_SECONDS = 15
RETRY_SECONDS = 0.5
# A run that waits for a slot takes a turn this often, which renews its lease and notices a cancel.
RENEW_SECONDS = 2.0
# Of the answers that are in, a turn takes this many.
TURN_RESULTS = 50
# A run that has made this many calls queues for its slots like a new one. Once it has been held this long
# as well, it gives way if the worker has no room for other runs of its workflow.
SLICE_CALLS = 10
SLICE_SECONDS = 1.0

IN_DOUBT = Reply(problem="the database came into doubt, so the worker did not send it", sent=False)


class Holder:
    def __init__(self, run: Loaded, worker: Worker, *, lane: Slot | None = None) -> None:
        """`lane` was taken for the run when it was claimed."""
        self._worker, self.workflow = worker, run.row.workflow_id
        self._turns = Turns(run, holds=worker.holds)
        self._has_lane, self._calls_made, self._began = bool(lane), 0, time.monotonic()
        self._slots = RunSlots(worker.slots, lane)
        self._calls: set[asyncio.Future[CallResult]] = set()  # Until a turn has their results.
        self._answered: list[asyncio.Future[CallResult]] = []
        self._has_news = False  # Someone else has added to the journal.
        self._woken = asyncio.Event()
        self._large: set[OperationId] = set()  # The calls that have made room for a large answer.
        self._size = 0
        self._note_size(run.size)  # Before the dispatcher claims more.

    @property
    def about(self) -> dict[str, object]:
        return self._turns.about

    async def drive(self) -> Wait:
        """Take the run as far as it goes, and say what it then waits for."""
        try:
            results: list[CallResult] = []
            while (turn := await self._commit(results)) and not turn.lets_go:
                results = await self._carry_out(turn)
            if not turn:
                return NO_TIME
            store.keep(self._turns.run)
            return turn.wait
        finally:
            # The lease has gone, but their answers are evidence all the same.
            for call in asyncio.as_completed(self._calls) if self._calls else ():
                await self._keep_late(result := await call)
                self._release_room([result.outgoing.about])
            self._slots.keep(set())
            self._release_room([*self._large])
            self._note_size(0)

    async def _commit(self, results: list[CallResult]) -> Turn | None:
        turns, heard = self._turns, [result.outgoing.about for result in results]
        would_miss_fence = self._has_news or turns.run.is_contended
        turns.in_doubt = self._has_news = False
        self._slots.answered(heard, first_claim=self._calls_made < SLICE_CALLS)
        turn = None if would_miss_fence else await self._commit_unlocked(results)
        if turn := turn or await self._patiently(self._commit_under_lock, results):
            turns.follow(turn)
        self._release_room(heard)
        self._note_size(turns.run.size)
        return turn

    async def _commit_unlocked(self, results: list[CallResult]) -> Turn | None:
        worker, turns = self._worker, self._turns
        try:
            if worker.holds.is_stale:
                await worker.refresh_holds()
            if turns.needs_a_thread or worker.holds.any_takes_turns(turns.run.row.spec):
                change, offered = await worker.blocking(
                    partial(turns.decide, results, self._take_turn, may_ask=True)
                )
            else:
                change, offered = turns.decide(results, self._take_turn)
            return offered if await worker.commit(change) else None
        except Exception:  # Under the lock it either goes away, as a clash of keys does, or is dealt with.
            logger.debug("Deciding again under the lock", exc_info=True, extra=turns.about)
            return None

    def _commit_under_lock(self, results: list[CallResult]) -> Turn | None:
        if self._worker.holds.is_stale:
            self._worker.holds.refresh()
        return self._turns.under_lock(results, self._take_turn)

    def _take_turn(self, declared: Declared, now: datetime, may_ask: bool) -> Wait | None:
        """Whether a call can be made now. If so, it has its slot."""
        worker, run_id = self._worker, self._turns.run.snapshot.id
        if worker.stopping.is_set() or self._must_give_way():
            return NO_TIME if self._calls else Wait(now)  # It lets go once its calls are heard out.
        if worker.holds.takes_turns(declared.participant):
            if not may_ask:
                raise NeedsDatabase
        elif worker.holds.is_paused(declared.participant):
            return worker.holds.take_turn(declared, run_id, now)
        slot = worker.slots.for_call(self.workflow, declared.participant)
        if not self._slots.take(declared.id, slot):
            return UNTIL_A_SLOT
        return worker.holds.take_turn(declared, run_id, now)

    def _must_give_way(self) -> bool:
        worker, workflow = self._worker, self.workflow
        if self._calls_made >= SLICE_CALLS and time.monotonic() - self._began >= SLICE_SECONDS:
            return not worker.room_for(workflow)
        is_beyond_lanes = bool(self._calls_made) and not (self._has_lane or self._calls)
        return is_beyond_lanes and worker.is_full(workflow, but_for=self._size)

    async def _carry_out(self, turn: Turn) -> list[CallResult]:
        """Make the turn's calls, and wait until there is reason for another turn."""
        place = self._slots.keep(turn.in_flight, wants_more=turn.wants_slot)
        self._calls_made += len(turn.calls)
        if len(turn.calls) == 1 and not (self._calls or place or turn.wait.until or turn.listens):
            return [await self._call(turn.calls[0])]  # It needs no task.

        for outgoing in turn.calls:
            self._calls.add(call := asyncio.create_task(self._call(outgoing)))
            call.add_done_callback(self._note_answer)
        await self._wait_for_turn(turn, place)
        answered, self._answered = self._answered[:TURN_RESULTS], self._answered[TURN_RESULTS:]
        self._calls.difference_update(answered)
        return [call.result() for call in answered]

    async def _wait_for_turn(self, turn: Turn, place: asyncio.Future[Slot] | None) -> None:
        worker, run, since = self._worker, self._turns.run, time.monotonic()
        seconds = []
        if turn.wait.until and not (worker.stopping.is_set() or self._turns.in_doubt):
            seconds.append((turn.wait.until - clock.now()).total_seconds())
        with ExitStack() as waiting:
            if turn.listens:
                waiting.enter_context(worker.news.listening(run.row.id, run.row.seq, self._note_news))
            if place:
                seconds.append(min(settings.SAGAOPS_LEASE_MARGIN.total_seconds() / 3, RENEW_SECONDS))
                place.add_done_callback(self._wake)
                waiting.callback(place.remove_done_callback, self._wake)
                worker.waiting[self.workflow] += 1
                waiting.callback(worker.waiting.subtract, [self.workflow])
            await self._until(
                lambda: self._answered or self._has_news or (place and place.done()),
                min(seconds, default=None),
            )
        if self._answered and (gather := run.time_to_gather.total_seconds()):
            enough = min(len(self._calls), TURN_RESULTS)
            await self._until(lambda: len(self._answered) >= enough, since + gather - time.monotonic())

    async def _until(self, condition: Callable[[], object], seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._woken.clear()
                    await self._woken.wait()

    def _wake(self, cause: object = None) -> None:
        self._woken.set()

    def _note_answer(self, call: asyncio.Future[CallResult]) -> None:
        self._answered.append(call)
        self._wake()

    def _note_news(self) -> None:
        self._has_news = True
        self._wake()

    async def _call(self, outgoing: OutgoingCall) -> CallResult:
        worker, turns, declared = self._worker, self._turns, outgoing.declared
        # The deadline is taken first, so that a freeze after the check below still stops the call.
        deadline = time.monotonic() + outgoing.timeout.total_seconds()
        began = clock.now()
        if refused := Driver.too_late(outgoing, began + clock.row().uncounted_since(turns.decided_at)):
            return replace(refused, began=began)
        if turns.in_doubt:
            return CallResult(outgoing, IN_DOUBT, began, excused=True)
        reply = await worker.send(
            outgoing.request,
            declared.contract,
            deadline=deadline,
            traceparent=turns.run.row.traceparent,
            tracestate=turns.run.row.tracestate,
            on_late=partial(self._keep_late_reply, outgoing, began),
            make_room=partial(self._make_room, outgoing.about),
        )
        self._log(outgoing, reply)
        with suppress(Exception):  # The answer matters more than the count.
            if worker.holds.counts(declared, reply):
                await worker.blocking(worker.holds.count, declared, reply)
        return CallResult(outgoing, reply, began, excused=worker.holds.is_paused(declared.participant))

    async def _make_room(self, about: OperationId) -> None:
        await self._worker.large_answers.acquire()
        self._large.add(about)

    def _keep_late_reply(self, outgoing: OutgoingCall, began: datetime, reply: Reply) -> None:
        """A Python action that overran its timeout has returned after all (rule 8)."""
        asyncio.run_coroutine_threadsafe(self._keep_late(CallResult(outgoing, reply, began)), loop.get())

    async def _keep_late(self, result: CallResult) -> None:
        try:
            await self._patiently(self._turns.record_late, result)
        except Exception:
            logger.exception("A late answer could not be recorded", extra=self._turns.about)

    async def _patiently(self, write: Callable[..., T], *arguments: Any) -> T:
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return await self._worker.blocking(write, *arguments)
            except Exception as error:
                if not is_unavailable(error) or time.monotonic() > give_up_at:
                    raise
                if self._worker.stopping.is_set():
                    give_up_at = min(give_up_at, time.monotonic() + PATIENCE_WHEN_STOPPING_SECONDS)
            await self._worker.sleep(RETRY_SECONDS)

    def _release_room(self, heard: list[OperationId]) -> None:
        for about in self._large.intersection(heard):
            self._large.remove(about)
            self._worker.large_answers.release()

    def _note_size(self, size: int) -> None:
        self._worker.held_bytes[self.workflow] += size - self._size
        self._size = size

    def _log(self, outgoing: OutgoingCall, reply: Reply) -> None:
        level = logging.DEBUG if reply.status and reply.status < 300 else logging.INFO
        if not logger.isEnabledFor(level):
            return
        declared, about = outgoing.declared, self._turns.about
        if operation := self._turns.run.snapshot.steps[declared.name].operation(declared.kind):
            # A key that the policy builds may hold customer data, which no erasure could take out of a log.
            name = declared.kind if declared.call.key else operation.key
            about |= {"step": declared.name, "operation": name, "participant": declared.participant}
        what = "Lookup" if outgoing.attempt is None else "Call"
        logger.log(level, "%s: %s", what, reply.problem or f"answered {reply.status}", extra=about)
