"""Fake participants, and their own record of what they did: the truth that a run is judged by."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import unquote

from ledger.policy.messages import Reply, Request
from ledger.policy.render import KEY_HEADER
from ledger.policy.schema import Kind
from ledger.rules.states import Verdict
from ledger.rules.terms import Terms

STATUS = {Verdict.DONE: 200, Verdict.PENDING: 202, Verdict.REFUSED: 422}
BUSY = Reply(429)
NO_ANSWER = Reply(problem="no answer in time", sent_in=0)
# How a policy reads a lookup's answer here.
LOOKUP_TESTS = {
    "done": "body.state == 'done'",
    "pending": "body.state == 'pending'",
    "refused": "body.state == 'refused'",
    "absent": "body.state == 'absent'",
}


@dataclass(slots=True)
class Job:
    """A request that a participant took in, and did not recognise as a repeat."""

    id: str
    step: str
    kind: Kind
    key: str
    received_at: datetime
    state: Verdict  # Done, pending or refused.
    reverses: str | None = None  # For an undo or a correction: the id of the job that it is aimed at.
    hidden: bool = False  # Pending, and not yet to be found by a lookup or a person.

    @property
    def output(self) -> dict[str, str]:
        return {"id": self.id, "state": self.state}

    def reply(self, status: int | None = None) -> Reply:
        return Reply(status or STATUS[self.state], body=json.dumps(self.output).encode(), sent_in=0)


@dataclass(slots=True)
class Books:
    """A participant honours a key for exactly as long as its contract says, and without one not at all."""

    jobs: list[Job] = field(default_factory=list)
    replays_refusals: bool = False

    def receive(self, terms: Terms, request: Request, now: datetime, inclination: Verdict) -> Job:
        """`inclination` is what becomes of the request, unless it repeats an earlier one."""
        key = request.headers[KEY_HEADER]
        if life := terms.contract.idempotent_for:
            for job in self.under(key):
                if now <= job.received_at + life and (job.state != Verdict.REFUSED or self.replays_refusals):
                    return job
        named = json.loads(request.body or "{}").get("of")
        return self.enter(terms, key, now, inclination, reverses=named)

    def enter(
        self, terms: Terms, key: str, now: datetime, state: Verdict, *, reverses: str | None = None
    ) -> Job:
        if terms.kind is not Kind.DO and not reverses:  # It says nothing of whose: the latest will do.
            reverses = next((job.id for job in reversed(self.effects(terms.step.name, Kind.DO))), None)
        job = Job(f"job-{len(self.jobs) + 1}", terms.step.name, terms.kind, key, now, state, reverses)
        self.jobs.append(job)
        return job

    def look_up(self, request: Request) -> Reply:
        jobs = self.under(unquote(request.url.rpartition("/")[2]))
        for state in STATUS:
            if job := next((job for job in jobs if job.state is state and not job.hidden), None):
                return job.reply(200)
        return Reply(404, body=b'{"state": "absent"}')

    def under(self, key: str) -> list[Job]:
        return [job for job in self.jobs if job.key == key]

    def effects(self, step: str, kind: Kind) -> list[Job]:
        return [
            job for job in self.jobs if job.step == step and job.kind is kind and job.state is Verdict.DONE
        ]
