"""All that the run page and the case page say of a run. What it gives out is already redacted."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Q

from ledger import knowledge, pulse, story
from ledger.knowledge import Ending, Fact, Recovery
from ledger.models import Entry, Participant, Run
from ledger.redaction import Redactor
from ledger.rules import moves
from ledger.rules.events import EventKind
from ledger.rules.next_move import next_move
from ledger.rules.states import Verdict
from ledger.rules.subjects import in_doubt
from ledger.rules.surroundings import HALT
from ledger.store import Loaded
from review.casework.payloads import Glimpse
from review.casework.timeline import Timeline, timeline
from review.templatetags.ui import exact

# Work that has been due this long has not merely missed a sweep.
LATE = timedelta(seconds=5)
# An input or an output up to this size comes with the page. A longer one is fetched when it is opened.
SHORT_BYTES = 2_000


def stamp(run: Run, now: datetime) -> str:
    """Changes whenever a page about the run should, so that a poll can be answered from one row."""
    due = run.due_at.timestamp() if run.due_at else 0
    late = bool(run.due_at and now - run.due_at > LATE)
    return f"{run.seq}-{due:.0f}-{bool(run.held_by):d}{late:d}"


@dataclass(frozen=True)
class Waiting:
    what: str
    until: datetime | None = None
    tone: str = "active"


@dataclass
class Dossier:
    run: Loaded
    now: datetime

    @property
    def row(self) -> Run:
        return self.run.row

    @property
    def stamp(self) -> str:
        return stamp(self.row, self.now)

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor.of(self.run)

    @cached_property
    def key(self) -> str:
        return self.redactor.text(self.row.key)

    @cached_property
    def milestones(self) -> list[Entry]:
        fruitless = Q(kind=EventKind.LOOKED_UP, data__verdict__in=[Verdict.UNKNOWN, Verdict.PENDING])
        entries = self.row.journal.filter(seq__lte=self.row.seq).defer("sealed").order_by("seq")
        return list(entries.exclude(kind__in=story.ROUTINE).exclude(fruitless))

    @cached_property
    def facts(self) -> list[Fact]:
        run = self.run
        return knowledge.what_we_know(run.snapshot, run.policy, self.milestones, mask=self.redactor.text)

    @property
    def outline(self) -> list[str]:
        return story.outline(self.milestones)

    @cached_property
    def timeline(self) -> Timeline:
        return timeline(self.row.id, self.redactor, up_to=self.row.seq)

    @cached_property
    def ending(self) -> Ending | None:
        return knowledge.ending(self.run.snapshot, self.run.policy)

    @cached_property
    def recovery(self) -> Recovery | None:
        return knowledge.recovery(self.run.snapshot, self.run.policy)

    @cached_property
    def summary(self) -> str:
        title = f"{self.row.workflow_id} {self.key}"
        return knowledge.support_summary(title, self.run.snapshot, self.facts, as_of=exact(self.now))

    @cached_property
    def input(self) -> str | None:
        """None if it is too long to send unasked."""
        return self._if_short(self.run.snapshot.input, len(self.run.sealed_input or b""))

    @cached_property
    def output(self) -> str | None:
        return self._if_short(self.run.snapshot.output, len(self.row.output_json))

    def _if_short(self, value: object, size: int) -> str | None:
        return Glimpse.of(self.redactor.value(value)).text if size <= SHORT_BYTES else None

    @cached_property
    def waiting(self) -> Waiting | None:
        """What stands between the run and its next move, if it has one."""
        row = self.row
        if row.held_by:
            return self._hold()
        if not row.due_at:
            return None
        if self.now - row.due_at > LATE and (problem := pulse.read().problem):
            return Waiting(problem, tone="refused")
        for terms, operation in in_doubt(self.run.snapshot, self.run.policy):
            if operation.attempts and operation.attempts[-1].verdict is None:
                return Waiting(f"Waiting for {terms.system} to answer {terms.noun}.")
        return self._next_move(self.now if row.lease else max(self.now, row.due_at))

    def _hold(self) -> Waiting:
        kind, _, name = self.row.held_by.partition(":")
        if kind == HALT:
            workflow = self.row.workflow
            return Waiting(f"Waiting while {workflow} is halted. {workflow.halt_reason}", tone="waiting")
        if kind == "pause":
            reason = Participant.objects.get(name=name).pause_reason
            return Waiting(f"Waiting while {name} is paused, using no retries. {reason}", tone="waiting")
        return Waiting(f"Waiting for its turn under the rate set for {name}.", self.row.due_at)

    def _next_move(self, at: datetime) -> Waiting:
        run, until = self.run.snapshot, at if at > self.now else None
        match next_move(run, self.run.policy, now=at):
            case moves.Send(terms) if until:
                return Waiting(f"Backing off before it sends {terms.noun} to {terms.system} again.", until)
            case moves.LookUp(terms):
                doing = "Will look up" if until else "Looking up"
                return Waiting(f"{doing} {terms.noun} at {terms.system}.", until)
            case moves.Lapse(terms):
                return Waiting(f"Waiting for {terms.system} to confirm {terms.noun}.", until)
            case moves.PassDeadline() if until:
                return Waiting("Its deadline comes before its next move.", until)
        return Waiting("Waiting for a worker to take it.", until)
