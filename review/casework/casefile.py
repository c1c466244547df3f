"""What the case page adds to a dossier: the question as it now stands, and what can be done about it."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse

from ledger.knowledge import Fact
from ledger.models import PolicyVersion, RecoveryRule
from ledger.policy.messages import Request
from ledger.rules.causes import UNKNOWNS, CauseKind
from ledger.rules.events import EventKind, Payload
from ledger.rules.obligations import Obligation, obligations
from ledger.rules.preview import Preview
from ledger.rules.snapshot import Operation
from ledger.rules.subjects import in_doubt
from ledger.rules.terms import Terms
from ledger.rules.wording import sentence
from ledger.story import tell
from review.actions import NEED_NO_REASON, Intent, proposed_intent
from review.casework.dossier import Dossier
from review.casework.payloads import Glimpse, Message
from review.casework.timeline import Moment
from review.models import Case, Proposal
from review.options import Desk

# Each action's label, its icon, and its consequence where that is always the same.
WORDS = {
    "claim": ("Claim this case", "person", "Only its owner can act on it."),
    "release": ("Release", "exit", "Returns the case to the queue, for anyone to claim."),
    "assign": ("Assign", "people", "Hands the case to another operator."),
    "note": ("Add a note", "note", "Joins the history for good. It changes nothing else."),
    "lookup": ("Look it up now", "search", ""),
    "attest": ("Record what I found", "pencil", "Journals your evidence. Sends nothing."),
    "resume": ("Resume", "play", ""),
    "compensate": ("Compensate", "undo", ""),
    "waive": ("Waive", "flag", "Accepts a step as it is. The run can then end only as accepted."),
    "reissue": (
        "Reissue",
        "key",
        "Renders a call afresh under a new key, for the next resume or compensate.",
    ),
    "repin": ("Repin", "refresh", "Moves the run to a newer policy. Sends nothing."),
    "approve": ("Approve", "tick", "Carries out exactly what was proposed."),
    "reject": ("Reject", "close", "Nothing is done. The case stays with its owner."),
}
WITHDRAW = ("Withdraw", "close", "Takes back your proposal. Nothing is done.")
# These causes ask whether something happened, so settling every doubt answers them.
QUESTIONS_OF_FACT = UNKNOWNS | {CauseKind.MANUAL, CauseKind.RESTORED}
SIMILAR_SHOWN = 4


@dataclass(frozen=True)
class Button:
    action: str
    label: str
    icon: str
    consequence: str
    refusal: str
    proposes: bool  # It waits for a second operator.
    primary: bool

    @property
    def at_once(self) -> bool:
        return self.action in NEED_NO_REASON


@dataclass(frozen=True)
class Doubt:
    """An operation that may or may not have happened, with what one needs to go and find out."""

    title: str
    key: str
    resend_until: datetime | None
    resend_for: timedelta | None  # None if a resend is not safe.
    quiet_at: datetime | None  # None once it can no longer arrive.
    sent: bool


@dataclass(frozen=True)
class Call:
    words: str
    key: str
    line: str
    message: Message | None


@dataclass(frozen=True)
class Plan:
    calls: list[Call]
    state: str
    why: str  # It stops again, if it does.


@dataclass(frozen=True)
class Binding:
    """Exactly what an approval would carry out."""

    proposal: Proposal
    intent: Intent
    words: str
    reason: str
    evidence: str
    output: Glimpse | None
    plan: Plan | None
    policy: PolicyVersion | None
    policies: tuple[str, str] | None
    obstacle: str  # Why it can no longer be carried out, if time has closed the way.


@dataclass(frozen=True)
class Similar:
    count: int
    first: list[Case]
    url: str


class CaseFile:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.case, self.dossier = desk, desk.case, Dossier(desk.run, desk.now)
        self.options = desk.options()
        self._run, self._policy = desk.run.snapshot, desk.run.policy

    @property
    def mine(self) -> bool:
        return self.case.owner == self.desk.user.username

    @cached_property
    def doubts(self) -> list[Doubt]:
        return [self._doubt(terms, operation) for terms, operation in in_doubt(self._run, self._policy)]

    def _doubt(self, terms: Terms, operation: Operation) -> Doubt:
        now, until = self.desk.now, terms.resend_until(operation)
        return Doubt(
            title=terms.title,
            key=self.dossier.redactor.text(operation.key),
            resend_until=until,
            resend_for=until - now if until and until > now else None,
            quiet_at=None if terms.is_quiet(operation, now) else terms.quiet_at(operation),
            sent=not operation.manual,
        )

    @property
    def good_until(self) -> datetime | None:
        """When time alone will have changed what the page should say."""
        now = self.desk.now
        moments = [None if self.case.resolved_at else self.case.due_at]
        for doubt in self.doubts:
            # The nearer the end of a resend's window, the more often its countdown is redrawn.
            moments += [doubt.quiet_at, now + doubt.resend_for / 30 if doubt.resend_for else None]
        return min((moment for moment in moments if moment and moment > now), default=None)

    @cached_property
    def fact(self) -> Fact | None:
        """Of the step that the case is about."""
        return next((fact for fact in self.dossier.facts if fact.name == self.case.step), None)

    @property
    def answered(self) -> bool:
        return self.case.kind in QUESTIONS_OF_FACT and not self.doubts

    @cached_property
    def obligations(self) -> list[Obligation]:
        return [] if self.case.resolved_at else obligations(self._run, self._policy)

    @cached_property
    def rule(self) -> RecoveryRule | None:
        return RecoveryRule.objects.filter(policy=self.desk.run.row.policy_id, step=self.case.step).first()

    @property
    def last_lookup(self) -> Moment | None:
        """If it was made while the case was open."""
        moments = (each for moment in self.dossier.timeline.moments for each in (moment, *moment.repeats))
        lookups = [each for each in moments if each.entry.kind == EventKind.LOOKED_UP]
        return lookups[-1] if lookups and lookups[-1].entry.at > self.case.opened_at else None

    @property
    def looking(self) -> bool:
        return any(operation.lookups_asked for _, operation in self._run.operations())

    @cached_property
    def buttons(self) -> dict[str, Button]:
        suggested = self._suggested()
        return {action: self._button(action, primary=action == suggested) for action in self.options}

    def _suggested(self) -> str:
        """Finding out comes before acting. Between going on and going back, the page takes no side."""
        allowed = [action for action, option in self.options.items() if not option.refusal]
        finding_out = ["lookup", "attest"] if self.doubts and not self.looking else []
        ways = [action for action in ("resume", "compensate") if action in allowed]
        order = ["approve", "claim", *finding_out, *(ways if len(ways) == 1 and not self.doubts else [])]
        return next((action for action in order if action in allowed), "")

    def _button(self, action: str, *, primary: bool) -> Button:
        option = self.options[action]
        label, icon, consequence = WITHDRAW if action == "reject" and self.mine else WORDS[action]
        if option.plan:
            consequence = sentence(self.dossier.redactor.text(str(option.plan)))
        elif action == "lookup":
            asks = " and ".join(f"{each.terms.system} about {each.title}" for each in option.subjects)
            consequence = f"Asks {asks}. It only reads."
        return Button(
            action, label, icon, consequence, option.refusal, self.desk.needs_approval(action), primary
        )

    def plan(self, preview: Preview | None) -> Plan | None:
        if not preview:
            return None
        mask = self.dossier.redactor.text
        calls = [
            Call(
                sentence(mask(str(call))),
                mask(call.key),
                mask(f"{call.request.method} {call.request.url}")
                if call.request
                else call.terms.call.manual or "",
                self._message(call.request),
            )
            for call in preview.calls
        ]
        return Plan(calls, preview.state, preview.cause.summary if preview.cause else "")

    def _message(self, request: Request | None) -> Message | None:
        """None where there is only a template, since the call needs an answer that is still to come."""
        if not (request and (request.headers or request.body)):
            return None
        return Message.of(self.dossier.redactor.payload(Payload.of_request(request)))

    @cached_property
    def binding(self) -> Binding | None:
        if not (proposal := self.desk.proposal):
            return None
        intent, redactor = proposed_intent(proposal), self.dossier.redactor
        policy = self.policy_version(intent.policy_version) if intent.policy_version else None
        option = self.desk.by_the_rules(intent.action, newer=policy)
        return Binding(
            proposal,
            intent,
            tell(proposal.entry),
            "" if intent.reason == intent.evidence else redactor.text(intent.reason),
            redactor.text(intent.evidence),
            None if intent.output is None else Glimpse.of(redactor.value(intent.output), limit=None),
            self.plan(option.plan),
            policy,
            self.compared_with(policy),
            option.refusal,
        )

    def policy_version(self, version: int) -> PolicyVersion | None:
        return self.desk.workflow.versions.filter(version=version).first()

    def compared_with(self, newer: PolicyVersion | None) -> tuple[str, str] | None:
        """The run's policy and a newer one, as understood, so that a diff shows meaning and not layout."""
        return (_laid_out(self.desk.run.row.policy), _laid_out(newer)) if newer else None

    @cached_property
    def voided(self) -> Proposal | None:
        """The last proposal, if new facts overtook it."""
        last = self.case.proposals.order_by("seq").last()
        return last if last and last.outcome == Proposal.Outcome.VOIDED else None

    @cached_property
    def similar(self) -> Similar:
        case = self.case
        alike = {"workflow": case.workflow, "participant": case.participant, "step": case.step}
        others = Case.objects.unresolved().filter(kind=case.kind, **alike).exclude(id=case.id)
        query = {"tab": "open", "cause": case.kind} | {name: value for name, value in alike.items() if value}
        first = list(others.order_by("due_at", "id")[:SIMILAR_SHOWN])
        return Similar(others.count(), first, f"{reverse('queue')}?{urlencode(query)}")

    @cached_property
    def next_case(self) -> Case | None:
        """The most urgent one that is already the viewer's."""
        mine = Case.objects.unresolved().filter(owner=self.desk.user.username).exclude(run=self.case.run_id)
        return mine.order_by("due_at", "id").first()


def _laid_out(policy: PolicyVersion) -> str:
    return json.dumps(json.loads(policy.document), indent=2, ensure_ascii=False)
