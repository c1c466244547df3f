"""One run of a real drill. The real driver makes its calls, but its journal stays in memory.

Nothing of it reaches the ledger, so no worker can claim it and it cannot open a case, halt, notify or count.
"""

import copy
import logging
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any

from django.conf import settings
from msgspec.structs import replace

from ledger import calls, store
from ledger.drills.routes import EVENTS, RUN_KEY, Route, input_in
from ledger.drills.setup import Setup
from ledger.journal import chain
from ledger.models import Run
from ledger.policy import kit
from ledger.policy.calls import Kind
from ledger.policy.checks.references import roots_of
from ledger.policy.expressions import parse_expression
from ledger.policy.items import step_name
from ledger.policy.messages import Reply, Request
from ledger.policy.participants import KEY_HEADER
from ledger.policy.schema import Policy, Step
from ledger.policy.values import from_json, to_json
from ledger.rules import aborts, barriers, decisions, waits
from ledger.rules.action_targets import ActionTarget, in_doubt
from ledger.rules.advance import OutgoingCall
from ledger.rules.answers import Answer
from ledger.rules.breakdown import break_down
from ledger.rules.causes import Cause, CauseKind
from ledger.rules.declared import Declared
from ledger.rules.driver import CallResult, Driver
from ledger.rules.effects import owes_reversal, superseder
from ledger.rules.events import Event, Payload, Word
from ledger.rules.moves import UNTIL_A_SLOT, Wait
from ledger.rules.records import Operation
from ledger.rules.reviews import ask_person
from ledger.rules.scope import scope_of
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import Source, StepState, Verdict
from ledger.rules.verdicts import judge
from ledger.runtime import clock
from ledger.runtime.database import is_unavailable, release_connection
from ledger.simulator.scripted import end_wait
from ledger.store.outside import outside_of

logger = logging.getLogger(__name__)

# For any one outcome. It outlasts the default `settles_within` and the lookups that follow it.
PATIENCE = timedelta(minutes=7)

THE_DRILL = Word("the drill", "This was a drill.")
DROPPED = Reply(problem="the drill dropped the reply")
HELD_BACK = Reply(problem="the drill did not send it", sent=False)


class Mishap(Enum):
    REPLY_LOST = auto()
    WORKER_LOST = auto()  # After the request has arrived.
    CANCEL = auto()


class Abandoned(Exception):
    """Unwinds a driver in the middle of a call, as its process's death would."""


@dataclass(frozen=True, slots=True)
class Heard:
    """What a participant really answered, whatever the engine was told."""

    verdict: Verdict
    status: int | None
    output: Any


@dataclass(frozen=True, slots=True)
class Leftover:
    run: str
    step: str
    participant: str
    resource: str
    note: str


class _InMemory(store.Loaded):
    @property
    def policy(self) -> Policy:
        return self.row.spec

    def read_again(self) -> "_InMemory":
        """From the stored form of its rows alone, as another worker would have it."""
        steps = {name: copy.copy(step) for name, step in self.steps.items()}
        lists = {step: _sealed(items) for step, items in self.snapshot.lists.items()}
        return _InMemory(copy.copy(self.row), self.sealed_input, steps, {**lists})


def _sealed(value: Any) -> bytes | None:
    return chain.seal(Payload(body=to_json(value).encode()))


class Trial:
    """A run that goes no further than one step. It never halts a workflow or pauses a participant."""

    def __init__(
        self, setup: Setup["Trial"], route: Route, kind: Kind = Kind.DO, mishap: Mishap | None = None
    ) -> None:
        self.setup, self.route, self.policy = setup, route, route.policy
        self.kind, self.mishap = kind, mishap
        self._has_call = False  # In this turn.
        self._last_sent: Request | None = None  # Of the operation that is drilled.
        self._last_lookup: Request | None = None
        self.struck = False  # The mishap has happened.
        self.error = ""  # What the engine raised, if it did.
        self.heard: list[Heard] = []  # To each attempt at the operation that the participant took on.
        self.journal: list[Event] = []
        self.inherited: set[str] = set()  # Steps that another trial took, and will undo.
        self.strays: list[Leftover] = []  # Second effects, which the engine knows nothing of.

        key, now = f"{setup.name}-{len(setup.trials) + 1}", clock.now()
        row = Run(id=clock.id_at(now), workflow_id=self.policy.workflow, key=key, created_at=now)
        sample = from_json(to_json(setup.sample).replace(RUN_KEY, key))
        self._events = sample.get(EVENTS, {})
        row.rehearsed = self.policy
        self.loaded = _InMemory(row, _sealed(input_in(sample)))
        setup.trials.append(self)

    @property
    def run(self) -> Snapshot:
        return self.loaded.snapshot

    @property
    def declared(self) -> Declared:
        """What is drilled. Of a list, that is the first item to be sent."""
        step = self.route.step.name
        name = next((record.name for record in self.run.records_of(step)), step)
        return Declared.of(self.policy, name, self.kind)

    @property
    def operation(self) -> Operation | None:
        record = self.run.steps.get(self.declared.name)
        return record.operation(self.declared.kind) if record else None

    @property
    def misled(self) -> bool:
        """The engine has been led to believe that what the participant took on did not happen."""
        operation = self.operation
        if not (self.struck and operation):
            return False
        return not (operation.in_doubt or operation.done or operation.abort_sent)

    def drive(self) -> None:
        """Until it ends, needs a person, or would wait longer than a drill does."""
        give_up_at = clock.now() + PATIENCE
        while True:
            try:
                until = self._hold().until
            except Abandoned:
                self.loaded = self.loaded.read_again()
                until = self.loaded.row.due_at  # The end of the lost worker's lease.
            except Exception as error:
                if is_unavailable(error):
                    raise
                logger.exception("The engine failed on a drill's run")
                self.error = type(error).__name__
                until = break_down(self.run, self.error, clock.now()).until
            if not until or until > give_up_at or not self.setup.wait_until(until):
                return

    def look_up(self) -> None:
        """Ask about the operation once, even if it is settled."""
        assert self.operation is not None, "only what was sent is looked up"
        self.operation.lookups_asked += 1
        self.drive()

    def repeat(self) -> Heard | None:
        """Send the operation's latest attempt again, behind the engine's back. None if it was stopped."""
        request = self._last_sent
        assert request, "only what was sent is repeated"
        reply = self._send_unseen(request)
        return self._weigh(reply) if reply else None

    def arrive_late(self) -> Reply | None:
        """Have the barrier look up a new key, and then send the call under it. None if it got no further."""
        request, lookup = self._last_sent, self._last_lookup
        assert request, "only what was sent is repeated"
        key = f"{self.run.key}:late"
        found = lookup and self._send_unseen(replace(lookup, body=to_json({"key": key})))
        if not found or barriers.says(found) != kit.Says.ABSENT:
            return None
        headers = request.headers | {KEY_HEADER: key, kit.FENCE: kit.FIRST_FENCE}
        return self._send_unseen(replace(request, headers=headers))

    def _send_unseen(self, request: Request) -> Reply | None:
        if not self.setup.wait_until(self.setup.free_at.get(self.declared.participant, clock.now())):
            return None
        self._pace(self.declared, clock.now())
        release_connection()
        deadline = time.monotonic() + self.declared.timeout.total_seconds()
        return calls.send(request, self.declared.contract, deadline=deadline)

    def turn_back(self) -> None:
        """Compensate, as the owner of a case would."""
        self._take_case()
        decisions.compensate(self.run, self.policy, THE_DRILL, clock.now())
        self.drive()

    def tidy(self) -> None:
        """Undo what can be undone. What cannot is waived, so that it holds up no other undo."""
        self.mishap = None
        done = next((heard for heard in self.heard if heard.verdict is Verdict.DONE), None)
        # What it really answered is trusted over a lookup, or a faulty one could aim the undo elsewhere.
        if done and self.operation and (not self.operation.done or self.operation.source is Source.LOOKUP):
            self._vouch(done.output)
        elif self.misled:
            self.strays.append(self.leftover("It was accepted, and may have taken effect."))
        self.struck = False
        for _ in range(len(self.run.steps) + 2):
            if self.setup.stopping.is_set() or not any(
                owes_reversal(self.run, self.policy, each) for each in self.run.steps.values()
            ):
                return
            self._waive_what_is_stuck()
            self.turn_back()

    def undo_duplicate(self, output: Any) -> None:
        """The step took effect a second time, with this output. Undo that, under a run key of its own."""
        twin = Trial(self.setup, self.route)
        key, twin.loaded = twin.loaded.row.key, self.loaded.read_again()
        twin.loaded.row.key, twin.loaded.row.id = key, clock.id_at(clock.now())
        twin.inherited = {*twin.run.steps} - {self.declared.name}
        for name in twin.inherited:
            twin.run.steps[name].waived_by = THE_DRILL.by
        twin.run.steps[self.declared.name].output = None
        twin._vouch(output)
        twin.tidy()

    def leftovers(self) -> list[Leftover]:
        found = []
        for name, record in self.run.steps.items():
            step, reverse = self.policy.step_of(name), record.reverse
            if name in self.inherited or not step.has_effect or record.state is StepState.COMPENSATED:
                continue
            if record.do.done and superseder(self.run, self.policy, step):  # That is listed, if it stands.
                continue
            if record.do.manual:  # A drill never asks anyone to do it.
                continue
            if record.do.in_doubt or (self.misled and record.do is self.operation):
                note = "It may have taken effect."
            elif not record.do.done:
                continue
            elif reverse and reverse.done:
                note = "It cannot be undone. Its correction was sent."
            elif reverse and reverse.attempts:
                note = f"Its {reverse.kind} {'failed' if reverse.failed else 'was sent, but not confirmed'}."
            else:
                note = "It cannot be undone." if step.irreversible else "Its undo was not sent."
            if step.supersedes and superseder(self.run, self.policy, self.policy.by_name[step.supersedes]):
                note += f" It superseded {step.supersedes}."
            found.append(self.leftover(note, name))
        return found + self.strays

    def leftover(self, note: str, name: str = "") -> Leftover:
        """Of what is drilled, unless another step or item is named."""
        record = self.run.steps[name or self.declared.name]
        step = self.policy.step_of(record.name)
        resource = "" if comes_from_input(step) else record.resource  # The input is not kept.
        return Leftover(self.run.key, record.name, step.participant or "", resource, note)

    def _hold(self) -> Wait:
        """As a worker would, from claiming the run to letting it go."""
        driver, results = Driver(margin=settings.SAGAOPS_LEASE_MARGIN), list[CallResult]()
        outside = outside_of(self.loaded.row, take_turn=self._take_turn, key_is_taken=lambda *key: False)
        while True:
            self._has_call = False
            turn = driver.decide(self.run, self.policy, outside, results, now=clock.now())
            self.journal += store.stage_turn(self.loaded, turn).events
            driver.follow(turn)
            if not self._end_waits() and turn.lets_go:
                return turn.wait
            results = [self._call(outgoing) for outgoing in turn.calls]

    def _end_waits(self) -> bool:
        """It waits for no event, approval or time."""
        now, run = clock.now(), self.run
        going_on = not (run.in_review or run.progress.stop)
        open_waits = [record for record in waits.waiting(run) if going_on and waits.is_open(run, record, now)]
        for record in open_waits:
            data = self._events.get(record.awaited and record.awaited.event)
            end_wait(run, record, THE_DRILL, now, fails=self._must_fail(record.name), data=data)
        return bool(open_waits)

    def _must_fail(self, name: str) -> bool:
        return step_name(name) in self.route.failing

    def _call(self, outgoing: OutgoingCall) -> CallResult:
        deadline, began = time.monotonic() + outgoing.timeout.total_seconds(), clock.now()
        if self._must_fail(outgoing.declared.name):
            return CallResult(outgoing, HELD_BACK, began)
        return Driver.too_late(outgoing, began) or CallResult(outgoing, self._send(outgoing, deadline), began)

    def _take_turn(self, declared: Declared, now: datetime) -> Wait | None:
        """One call at a time, so that a stop or a lost worker leaves only that one in doubt."""
        if self.misled or not self.setup.may_call():
            return Wait(None)
        wait = UNTIL_A_SLOT if self._has_call else self._pace(declared, now)
        self._has_call |= not wait
        return wait

    def _pace(self, declared: Declared, now: datetime) -> Wait | None:
        if (free_at := self.setup.free_at.get(declared.participant, now)) > now:
            return Wait(free_at)
        if rate := declared.contract.rate:
            self.setup.free_at[declared.participant] = now + rate.per / rate.calls
        return None

    def _send(self, outgoing: OutgoingCall, deadline: float) -> Reply:
        self.setup.report()  # Rule 1: what may come to stand is on record before the call.
        release_connection()
        reply = calls.send(outgoing.request, outgoing.declared.contract, deadline=deadline)
        if outgoing.about != self.declared.id:
            return reply
        if outgoing.attempt is None:
            self._last_lookup = outgoing.request
            return reply
        self._last_sent = outgoing.request
        heard = self._weigh(reply)
        if heard.verdict not in (Verdict.DONE, Verdict.PENDING):
            return reply
        self.heard.append(heard)
        if self.struck or not self.mishap:
            return reply
        self.struck = True
        if self.mishap is Mishap.WORKER_LOST:
            raise Abandoned
        if self.mishap is Mishap.REPLY_LOST:
            return DROPPED
        decisions.cancel(self.run, self.policy, THE_DRILL, clock.now())
        return reply

    def _weigh(self, reply: Reply) -> Heard:
        answer = Answer(reply, scope_of(self.run, self.declared.name, self.operation))
        verdict = (barriers.judge if self.declared.has_barrier else judge)(answer, self.declared)
        return Heard(verdict, reply.status, answer.kept(self.declared.call.output))

    def _take_case(self) -> None:
        if not self.run.in_review:
            ask_person(self.run, Cause(CauseKind.MANUAL, THE_DRILL.reason), clock.now())

    def _vouch(self, output: Any) -> None:
        self._take_case()
        facts: dict[str, Any] = {"happened": True, "evidence": "", "output": output}
        decisions.attest(self.run, self.policy, ActionTarget(self.declared), THE_DRILL, clock.now(), **facts)

    def _waive_what_is_stuck(self) -> None:
        doubts = in_doubt(self.run, self.policy)
        stuck = [each for each, sent in doubts if sent.abort_sent or not aborts.can_withdraw(each, sent)]
        cause = self.run.progress.cause
        if not doubts and cause and self.run.progress.undoing and cause.step in self.run.steps:
            blocked = Declared.of(self.policy, cause.step, cause.operation or Kind.DO)
            stuck = [blocked] if owes_reversal(self.run, self.policy, self.run.steps[cause.step]) else []
        for declared in stuck:
            self._take_case()
            decisions.waive(self.run, self.policy, ActionTarget(declared), THE_DRILL, clock.now())


def comes_from_input(step: Step) -> bool:
    """Whether its `resource` is made from the sample input."""
    roots = roots_of(step.resource)
    if step.for_each and "item" in roots:
        roots |= {path[0] for path in parse_expression(step.for_each).reads if path}
    return "input" in roots
