"""One seed's world: a random policy, one run of it, a storm of faults, and then calm.

It stands in for the engine and the store, with their lease and commits. Every choice is the real rules'.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from enum import Enum, auto

from ledger.policy.load import parse
from ledger.policy.messages import Reply
from ledger.rules import decisions, evidence, restore
from ledger.rules.advance import BrokenInvariant, Errand, advance
from ledger.rules.events import Event, Word
from ledger.rules.moves import Wait
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import ENDED
from ledger.rules.surroundings import Surroundings
from ledger.simulator.agenda import Agenda, Luck
from ledger.simulator.audit import Audit, Violation, require
from ledger.simulator.books import Books
from ledger.simulator.network import Call
from ledger.simulator.operator import Operator
from ledger.simulator.policies import INPUT, random_policy, with_lookups

LEASE_MARGIN = timedelta(seconds=10)
# In calls and visits by the operator: how long a storm can last, and how soon after it the run must end.
LONGEST_STORM = 60
LONGEST_CALM = 3000


class Trouble(Enum):
    """What goes on around the run for a while."""

    HALT = auto()
    PAUSE = auto()
    SECRET_MISSING = auto()
    KEY_TAKEN = auto()
    RESOURCE_SHARED = auto()


class World:
    def __init__(self, seed: int) -> None:
        self.luck = luck = Luck(seed)
        self.agenda = Agenda()
        self.document = random_policy(luck)
        self.policy = parse(self.document)
        self.newer = parse(with_lookups(self.document)) if luck.random() < 0.2 else None
        self.books = Books(replays_refusals=luck.random() < 0.3)
        self.audit = Audit(self.books)
        self.operator = Operator(self)
        self.run = Snapshot("run", f"seed-{seed}", INPUT)
        self.journal: list[Event] = []
        self.troubles: set[Trouble] = set()
        self.around = self._surroundings()

        # A restore would lose a stalled worker's report, so a world has one or the other.
        self.restores = luck.random() < 0.2
        self.stalls = not self.restores
        self.era = 0  # How many restores there have been. Each ends every worker.
        self._backups = [self.run.copy()]
        self._turns, self._storm = 0, luck.randint(1, LONGEST_STORM)
        self._holder: Call | None = None
        self._lease = self._due = self.agenda.now
        self._operator_is_coming = False

    def play(self) -> None:
        """Raises Violation."""
        self._plan()
        try:
            while self.agenda:
                self.agenda.step()
        except BrokenInvariant as error:
            raise Violation(str(error)) from error
        self.audit.finish(self.run, self.policy)

    @contextmanager
    def commit(self) -> Iterator[Snapshot]:
        before, run = self.run, self.run.copy()
        yield run
        self.run = run
        self.journal += run.events
        self.audit.commit(before, run, self.policy)
        if self.restores and run.events:
            self._backups.append(run)
        if before.state in ENDED and run.in_review:  # A restore doubts only the runs that had not ended.
            self.back_up()
        run.events = []
        if run.in_review and not self._operator_is_coming:
            self._operator_is_coming = True
            self.agenda.at(self.agenda.now + self.luck.delay() / 3, self._visit)

    def back_up(self) -> None:
        """No restore goes back past this, since what has just happened could not be brought to light."""
        self._backups = [self.run]

    def ring(self) -> None:
        self._wake_at(self.agenda.now)

    def report(self, call: Call, reply: Reply) -> None:
        """Any worker's answer is heard. Only the lease's holder goes on from it, in the same commit."""
        if call.era != self.era:
            return
        with self.commit() as run:
            paused = Trouble.PAUSE in self.troubles
            evidence.hear(
                run, self.policy, call.errand, reply, began=call.began, now=self.agenda.now, paused=paused
            )
            result = self._advance(run) if call is self._holder else None
        if result:
            self._follow(result)
        else:
            self.ring()

    def _plan(self) -> None:
        luck, agenda = self.luck, self.agenda

        def sometime() -> datetime:
            return agenda.now + (luck.delay() - timedelta(seconds=1.2)) / luck.choice((1, 30))

        if luck.random() < 0.3:
            for _ in range(luck.randint(1, 2)):
                agenda.at(sometime(), self._cancel)
        for _ in range(luck.randint(1, 2) * self.restores):
            agenda.at(sometime(), self._restore)
        for trouble in Trouble:
            if luck.random() < (0.25 if trouble is Trouble.RESOURCE_SHARED else 0.08):
                self._plan_trouble(trouble, luck.choice((agenda.now, sometime())))
        self.ring()

    def _plan_trouble(self, trouble: Trouble, start: datetime) -> None:
        def end() -> None:
            self.troubles.remove(trouble)
            self.ring()

        self.agenda.at(start, lambda: self.troubles.add(trouble))
        self.agenda.at(start + self.luck.delay(), end)

    def _surroundings(self) -> Surroundings:
        troubles = self.troubles
        return Surroundings(
            is_halted=lambda: Trouble.HALT in troubles,
            take_turn=lambda terms, now: Wait(None, "pause") if Trouble.PAUSE in troubles else None,
            obstacle=lambda request, contract: "No secret." if Trouble.SECRET_MISSING in troubles else None,
            key_is_taken=lambda participant, key: Trouble.KEY_TAKEN in troubles,
            other_holder=lambda participant, resource: (
                "rival" if Trouble.RESOURCE_SHARED in troubles else None
            ),
            lease_for=lambda timeout, now: now + timeout + LEASE_MARGIN,
        )

    def _wake_at(self, when: datetime) -> None:
        self._due = max(when, self._lease) if self._holder else when
        self.agenda.at(self._due, self._work)

    def _work(self) -> None:
        if self.agenda.now == self._due:
            with self.commit() as run:
                result = self._advance(run)
            self._follow(result)

    def _advance(self, run: Snapshot) -> Errand | Wait:
        return advance(run, self.policy, self.around, now=self.agenda.now)

    def _follow(self, result: Errand | Wait) -> None:
        now = self.agenda.now
        if isinstance(result, Wait):
            self._holder, self._due = None, datetime.max.replace(tzinfo=now.tzinfo)
            if result.until:
                require(result.until > now, "The run is due at once, and has nothing to do.")
                self._wake_at(result.until)
            return
        self._take_turn()
        if result.attempt is not None:
            self.audit.intent(
                result, self.run, self.policy, contested=Trouble.RESOURCE_SHARED in self.troubles
            )
        self._holder, self._lease = Call(self, result), self.around.lease_for(result.timeout, now)
        self._wake_at(self._lease)
        self._holder.make()

    def _take_turn(self) -> None:
        self._turns += 1
        self.luck.calm = self._turns > self._storm
        require(self._turns < self._storm + LONGEST_CALM, f"The run finds no end: {self.run.progress.cause}")

    def _visit(self) -> None:
        if self.run.in_review:
            self._take_turn()
            self.operator.visit()
            self.ring()
        self._operator_is_coming = self.run.in_review
        if self._operator_is_coming:
            self.agenda.at(self.agenda.now + self.luck.delay() / 30, self._visit)

    def _cancel(self) -> None:
        with suppress(decisions.NotAllowed), self.commit() as run:
            decisions.cancel(run, self.policy, Word("service"), self.agenda.now)
        self.ring()

    def _restore(self) -> None:
        kept = self.luck.randrange(len(self._backups))
        self._backups = self._backups[: kept + 1]
        self.run, self._holder = self._backups[-1], None
        self.era += 1
        if self.run.state not in ENDED:
            with self.commit() as run:
                restore.quarantine(run, self.policy, self.agenda.now)
        self.ring()
