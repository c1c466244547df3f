"""What becomes of one call between a worker and a participant that keeps its contract, and no more."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from ledger.policy.messages import Reply
from ledger.rules import evidence
from ledger.rules.advance import Errand
from ledger.rules.states import Verdict
from ledger.rules.terms import Terms
from ledger.simulator.agenda import Fault
from ledger.simulator.books import BUSY, NO_ANSWER, Job

if TYPE_CHECKING:
    from ledger.simulator.world import World

LATENCY = timedelta(milliseconds=20)
NOT_SENT = Reply(problem="it could not be started in time", sent=False)
BROKEN = Reply(500)


class Call:
    """A worker makes an errand. It may stall before it starts, before it writes, or before it reports."""

    def __init__(self, world: "World", errand: Errand) -> None:
        self.world, self.errand, self.luck, self.agenda = world, errand, world.luck, world.agenda
        self.era = world.era
        self.began = self.left = self.agenda.now
        self.overdue = False

    def make(self) -> None:
        luck, errand = self.luck, self.errand
        if luck.strikes(Fault.CRASH) and luck.random() < 0.3:
            return
        self.began += self._stall()
        self.left = self.began + self._stall()
        if self.began > errand.start_by:
            self.left = self.began
            self._answer(NOT_SENT, self.began)
        elif errand.attempt is None:
            self.agenda.at(self.left + LATENCY, self._look_up)
        else:
            self._write()

    def _stall(self) -> timedelta:
        stalls = self.world.stalls and self.luck.strikes(Fault.STALL) and self.luck.random() < 0.5
        return self.luck.delay() if stalls else timedelta()

    def _look_up(self) -> None:
        lost = self.luck.strikes(Fault.LOOKUP_LOST)
        reply = BROKEN if lost else self.world.books.look_up(self.errand.request)
        self._answer(reply, self.agenda.now + self.luck.within(self.errand.timeout / 2))

    def _write(self) -> None:
        luck, errand = self.luck, self.errand
        settles_within = errand.terms.contract.settles_within
        if luck.strikes(Fault.BUSY):
            self._answer(BUSY, self.left + LATENCY)
            return
        lost, late = luck.strikes(Fault.REQUEST_LOST), luck.strikes(Fault.REQUEST_LATE)
        unheard = lost or late or luck.strikes(Fault.REPLY_LOST)
        ends = self.left + LATENCY
        if unheard and luck.random() < 0.5:
            ends = max(ends, self.began + errand.timeout)
        lands = ends + luck.within(settles_within) if late else self.left + LATENCY
        if not lost:
            self.overdue = lands >= self.began + errand.timeout + settles_within
            if self.overdue:
                self.world.audit.overdue.add(errand.terms.step.name)
            self.agenda.at(lands, lambda: self._land(answer=not unheard))
        if unheard:
            self._answer(luck.choice((NO_ANSWER, BROKEN)), ends)

    def _land(self, *, answer: bool) -> None:
        luck, terms, books, now = self.luck, self.errand.terms, self.world.books, self.agenda.now
        outcome = Verdict.REFUSED if luck.strikes(Fault.REFUSED) else Verdict.DONE
        inclination = Verdict.PENDING if luck.strikes(Fault.PENDING) else outcome
        known = len(books.jobs)
        job = books.receive(terms, self.errand.request, now, inclination)
        if len(books.jobs) > known and job.state is Verdict.PENDING:
            # Only a call that declares `confirm_within` may be out of a lookup's sight until it is confirmed.
            job.hidden = bool(terms.call.confirm_within) and luck.random() < 0.5
            accepted = self.left if self.overdue else self.began
            due = accepted + luck.within(terms.confirm_within) if job.hidden else now + luck.delay() / 2
            self.agenda.at(due if luck.random() < 0.8 else now, lambda: self._resolve(job, outcome))
        self.world.audit.effect(job.step, job.kind)
        if answer:
            self._answer(job.reply(), now + LATENCY)

    def _resolve(self, job: Job, outcome: Verdict) -> None:
        luck = self.luck
        job.state, job.hidden = outcome, False
        self.world.audit.effect(job.step, job.kind)
        for _ in range(1 + luck.strikes(Fault.CALLBACK_DOUBLED) - luck.strikes(Fault.CALLBACK_LOST)):
            delay = luck.delay() if luck.strikes(Fault.CALLBACK_LATE) else timedelta()
            self.agenda.at(self.agenda.now + delay, lambda: self._call_back(job))

    def _call_back(self, job: Job) -> None:
        world = self.world
        if job.step not in world.run.steps:  # The ledger was restored to before it began.
            return
        output = job.output if self.luck.random() < 0.8 else None
        with world.commit() as run:
            evidence.hear_callback(
                run,
                world.policy,
                Terms.of(world.policy, job.step, job.kind),
                issue=self.errand.issue,
                done=job.state is Verdict.DONE,
                output=output,
                body=json.dumps(output).encode(),
                now=self.agenda.now,
            )
        world.ring()

    def _answer(self, reply: Reply, at: datetime) -> None:
        # A worker that sends so late and then dies leaves no trace, and no rule can make up for that.
        if not self.overdue and self.luck.strikes(Fault.CRASH):
            return
        reply = replace(reply, sent_in=(self.left - self.began).total_seconds() if reply.sent else None)
        self.agenda.at(at + self._stall(), lambda: self.world.report(self, reply))
