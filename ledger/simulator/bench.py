"""One run against the fake participants, a call at a time, with only the faults that its caller chooses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum, auto

from ledger.policy.schema import Kind, Policy, Step
from ledger.rules import decisions, evidence
from ledger.rules.advance import Errand, advance
from ledger.rules.events import Word
from ledger.rules.reviews import leave_review
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import ENDED, Verdict
from ledger.rules.subjects import Subject
from ledger.rules.surroundings import Surroundings
from ledger.rules.terms import Terms
from ledger.simulator.books import NO_ANSWER, Books
from ledger.simulator.standin import stand_in

START = datetime(2000, 1, 1, tzinfo=UTC)
PERSON = Word("a person")


class Mishap(Enum):
    REFUSED = auto()
    REQUEST_LOST = auto()
    REPLY_LOST = auto()
    WORKER_LOST = auto()  # After the request has arrived.


@dataclass(slots=True)
class Bench:
    policy: Policy
    run: Snapshot = field(default_factory=lambda: Snapshot("rehearsal", "rehearsal", {}))
    books: Books = field(default_factory=Books)
    around: Surroundings = field(default_factory=Surroundings)
    now: datetime = START
    made: list[Errand] = field(default_factory=list)

    def fork(self) -> "Bench":
        """A copy to go another way with. Its `made` starts empty."""
        return replace(self, run=self.run.copy(), books=Books(list(self.books.jobs)), made=[])

    def next_errand(self) -> Errand | None:
        """Let time pass until there is a call to make; None once the run has ended or needs a person."""
        while not self.run.in_review and self.run.state not in ENDED:
            result = advance(self.run, self.policy, self.around, now=self.now)
            self.run.events.clear()
            if isinstance(result, Errand):
                return result
            self.now = result.until or self.now
        return None

    def make(self, errand: Errand, mishap: Mishap | None = None) -> None:
        self.made.append(errand)
        began, reply = self.now, NO_ANSWER
        if errand.attempt is None:
            reply = self.books.look_up(errand.request)
        elif mishap is not Mishap.REQUEST_LOST:
            inclination = Verdict.REFUSED if mishap is Mishap.REFUSED else Verdict.DONE
            reply = self.books.receive(errand.terms, errand.request, began, inclination).reply()
        if mishap not in (None, Mishap.REFUSED):
            self.now, reply = began + errand.timeout, NO_ANSWER
        if mishap is not Mishap.WORKER_LOST:
            evidence.hear(self.run, self.policy, errand, reply, began=began, now=self.now)
        if errand.attempt is None:
            self._skip_to_quiet(errand.terms)

    def _skip_to_quiet(self, terms: Terms) -> None:
        """Nothing changes here by itself, so the lookups in between, perhaps days of them, would agree."""
        operation = self.run.steps[terms.step.name].operation(terms.kind)
        if operation and operation.in_doubt:
            self.now = max(self.now, terms.quiet_at(operation) or self.now)

    def go_on(self, *, until: Callable[[], bool] = lambda: False) -> None:
        """Every call from here on succeeds."""
        while not until() and (errand := self.next_errand()):
            self.make(errand)

    def take_step(self, step: Step, *, meanwhile: Callable[["Bench"], None] = lambda bench: None) -> None:
        """Carry out the next step, by hand if it is manual. `meanwhile` happens before it is confirmed."""
        errand = self.next_errand()
        meanwhile(self)
        if errand:
            self.make(errand)
            return
        terms = Terms.of(self.policy, step.name, Kind.DO)
        output = self.books.enter(terms, "", self.now, Verdict.DONE).output
        decisions.attest(
            self.run, self.policy, Subject(terms), PERSON, self.now, happened=True, evidence="", output=output
        )
        # Not `resume`, which would also override a cancel.
        leave_review(self.run, self.now)

    def cancel(self) -> None:
        decisions.cancel(self.run, self.policy, PERSON, self.now)

    def compensate(self) -> None:
        decisions.compensate(self.run, self.policy, PERSON, self.now)


def stages(policy: Policy) -> Iterator[tuple[Step, Bench, Bench]]:
    """Each step of a run in which all goes well, with the run just before it and just after. Fork them."""
    before = Bench(stand_in(policy))
    for step in before.policy.steps:
        after = before.fork()
        after.take_step(step)
        yield step, before, after
        before = after
