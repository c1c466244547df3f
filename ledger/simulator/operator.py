"""A person who works the case: honest about what the books show, and apt to do anything that is allowed."""

from typing import TYPE_CHECKING

from ledger.policy.schema import Kind
from ledger.rules import decisions
from ledger.rules.allowed import Option, option
from ledger.rules.events import EventKind, Word
from ledger.rules.obligations import obligations
from ledger.rules.states import Verdict
from ledger.rules.subjects import Subject
from ledger.simulator.audit import require

if TYPE_CHECKING:
    from ledger.simulator.world import World

WORD = Word("operator", "Simulated.")
HABITS = {"attest": 12, "resume": 8, "compensate": 6, "lookup": 3, "reissue": 2, "waive": 1, "repin": 1}


class Operator:
    def __init__(self, world: "World") -> None:
        self.world, self.luck, self.books, self.audit = world, world.luck, world.books, world.audit

    def visit(self) -> None:
        """Take one action, if there is any to take."""
        world, now = self.world, self.world.agenda.now
        if self.luck.random() < 0.15:
            owner = "" if world.run.progress.claimed else WORD.by
            with world.commit() as run:
                decisions.set_owner(run, EventKind.CLAIMED if owner else EventKind.RELEASED, owner, WORD, now)
            return
        owed = {
            (each.step, each.operation)
            for each in obligations(world.run, world.policy)
            if each.kind == "duplicate"
        }
        flagged = {(record.name, each.kind) for record, each in world.run.operations() if each.duplicate}
        require(owed == flagged, "A possible duplicate is not among the case's obligations.")

        habits = dict(HABITS)
        while habits:
            (action,) = self.luck.choices(list(habits), list(habits.values()))
            offer = option(action, world.run, world.policy, world.around, now=now, newer=world.newer)
            if not offer.refusal:
                self._take(action, offer)
                return
            del habits[action]

    def _take(self, action: str, offer: Option) -> None:
        world, now, policy = self.world, self.world.agenda.now, self.world.policy
        # The most pressing comes first, and is the likeliest.
        subject = self.luck.choice(offer.subjects[:1] * 4 + offer.subjects) if offer.subjects else None
        if subject and action == "attest":
            self._attest(subject)
            return
        with world.commit() as run:
            if action == "lookup":
                decisions.ask_lookup(run, policy, WORD, now)
            elif action == "resume":
                decisions.resume(run, policy, WORD, now)
            elif action == "compensate":
                self.audit.told_to_compensate = True
                decisions.compensate(run, policy, WORD, now)
            elif action == "repin" and world.newer:
                world.policy, world.newer = world.newer, None
                decisions.repin(run, WORD, now, was=1, to=2)
            elif action == "reissue" and subject:
                decisions.reissue(run, policy, subject, WORD, now)
            elif subject:
                if subject.duplicate:
                    self.audit.waived_duplicates.add((subject.step, subject.terms.kind))
                else:
                    self.audit.waived.add(subject.step)
                decisions.waive(run, policy, subject, WORD, now)
        if action in ("repin", "reissue", "waive"):
            world.back_up()

    def _attest(self, subject: Subject) -> None:
        world, terms, now = self.world, subject.terms, self.world.agenda.now
        jobs = [job for job in self.books.jobs if (job.step, job.kind) == (subject.step, terms.kind)]
        if any(job.state is Verdict.PENDING and not job.hidden for job in jobs):
            return
        effects = self.books.effects(subject.step, terms.kind)
        by_hand = not (effects or subject.duplicate) and self._does_by_hand(subject)
        if by_hand:
            effects = [self.books.enter(terms, "", now, Verdict.DONE)]
        happened = bool(effects) and not subject.duplicate
        if not happened and subject.cannot_deny:
            return
        if subject.duplicate:  # Any extra effect is reversed by hand, and then there is none.
            for job in effects[1:]:
                self.books.jobs.remove(job)

        output = effects[0].output if happened and terms.kind is Kind.DO else None
        with world.commit() as run:
            decisions.attest(
                run, world.policy, subject, WORD, now, happened=happened, evidence="Books.", output=output
            )
        if by_hand and not terms.call.manual:
            world.back_up()

    def _does_by_hand(self, subject: Subject) -> bool:
        """A manual task; or, now and then, a call that the case says has failed."""
        run = self.world.run
        operation = run.steps[subject.step].operation(subject.terms.kind)
        if not operation or run.progress.restored_at:
            return False
        if operation.manual and operation.in_doubt:
            return self.luck.random() < 0.8
        return operation.failed and self.luck.random() < 0.2
