"""What the case page adds to the run's: the question as it now stands, and what can be done about it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse

from ledger.access import visibility
from ledger.journal.run_facts import lookups_in_words
from ledger.journal.sentences import tell, without_repeats
from ledger.journal.step_facts import evidence_for, last_heard
from ledger.models import PolicyVersion, RecoveryRule
from ledger.policy.calls import Kind
from ledger.policy.items import step_name
from ledger.policy.load import meaning_of
from ledger.policy.money import Money
from ledger.policy.values import to_indented_json
from ledger.rules import aborts, addresses, barriers
from ledger.rules.action_targets import in_doubt
from ledger.rules.causes import UNKNOWNS, CauseKind
from ledger.rules.declared import Declared
from ledger.rules.events import EventKind
from ledger.rules.obligations import Obligation, obligations
from ledger.rules.preview import Preview
from ledger.rules.records import Operation
from ledger.rules.states import StepState
from ledger.rules.wording import listed, sentence, titles_in_brief
from ledger.store import matrix
from review.cases import files, snoozing
from review.cases.actions import NEED_NO_REASON, Intent, proposed_intent
from review.cases.filters import with_items
from review.cases.permissions import Permissions
from review.models import Case, Proposal
from review.models.case import snoozed
from review.pages.amendment import Amendment
from review.pages.payloads import Glimpse
from review.pages.plans import Plan, money_in_words
from review.pages.run_page import RunPage
from review.pages.timeline import Moment

# Each action's label, its icon, and its consequence where that is always the same.
WORDS = {
    "claim": ("Claim this case", "person", "Only its owner can act on it."),
    "release": ("Release", "exit", "Returns the case to the queue, for anyone to claim."),
    "assign": ("Assign", "people", "Hands the case to another operator."),
    "note": ("Add a note", "note", "Joins the history for good. It changes nothing else."),
    "snooze": (
        "Snooze",
        "moon",
        "It leaves the queue until then, or until new evidence comes. Its owner and its due time stay.",
    ),
    "wake": ("Bring it back now", "sun", "Returns the case to the queue."),
    "lookup": ("Look it up now", "search", ""),
    "attest": ("Record what I found", "pencil", "Journals your evidence. Sends nothing."),
    "resume": ("Resume", "play", ""),
    "compensate": ("Compensate", "undo", ""),
    "undo": (
        "Undo a left-out step",
        "undo",
        "Undoes only a step that the run went on without. The case stays open.",
    ),
    "waive": ("Waive", "flag", "Accepts a step as it is. The run can then end only as accepted."),
    "reissue": (
        "Reissue",
        "key",
        "Renders a call afresh under a new key, for the next resume or compensate.",
    ),
    "repin": ("Repin", "refresh", "Moves the run to a newer policy. Sends nothing."),
    "amend": ("Correct the input", "pencil", "Changes what is sent from now on. Sends nothing."),
    "readdress": ("It is the same system", "arrow", ""),
    "approve": ("Approve", "tick", "Carries out exactly what was proposed."),
    "reject": ("Reject", "close", "Nothing is done. The case stays with its owner."),
}
WITHDRAW = ("Withdraw", "close", "Takes back your proposal. Nothing is done.")
SIMILAR_SHOWN = 4
# Of a long list's. As these are settled, others take their place.
DOUBTS_SHOWN = 10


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
    system: str
    target: str  # What a form calls it.
    state: str
    heard: str
    evidence: str
    amount: Money | None
    link: str | None
    key: str
    resend_until: datetime | None
    resend_for: timedelta | None  # None if a resend is not safe.
    quiet_at: datetime | None  # None once it can no longer arrive.
    unfenced: bool  # It can arrive at any time, until a lookup reaches its barrier.
    sent: bool
    pending: bool


@dataclass(frozen=True)
class Binding:
    """Exactly what an approval would carry out."""

    proposal: Proposal
    intent: Intent
    words: str
    reason: str
    evidence: str
    output: Glimpse | None
    files: list[files.Shown]
    amendment: Amendment | None
    plan: Plan | None
    policy: PolicyVersion | None
    policies: tuple[str, str] | None
    obstacle: str  # Why it can no longer be carried out, if time has closed the way.


@dataclass(frozen=True)
class Similar:
    count: int
    first: list[Case]
    url: str


class CasePage:
    def __init__(self, permissions: Permissions) -> None:
        self.permissions, self.case, self.run_page = (
            permissions,
            permissions.case,
            RunPage(permissions.run, permissions.now),
        )
        self.options = permissions.options()
        self._run, self._policy = permissions.run.snapshot, permissions.run.policy
        self._in_doubt = in_doubt(self._run, self._policy)

    @property
    def mine(self) -> bool:
        return self.case.owner == self.permissions.user.username

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The unknown before the pending, and a list's items last, since they may be many."""
        in_order = sorted(self._in_doubt, key=lambda each: (not each[1].unknown, bool(each[0].step.for_each)))
        return [self._doubt(*each) for each in in_order[:DOUBTS_SHOWN]]

    @property
    def doubts_not_shown(self) -> int:
        return len(self._in_doubt) - len(self.doubts)

    def _doubt(self, declared: Declared, operation: Operation) -> Doubt:
        now, until = self.permissions.now, declared.resend_until(operation)
        return Doubt(
            title=declared.title,
            system=declared.system,
            target=f"{declared.name}.{declared.kind}",
            state=StepState.UNKNOWN if operation.unknown else StepState.REQUESTED,
            heard=last_heard(declared, operation),
            evidence=self.run_page.business.words(evidence_for(declared, operation), *declared.id),
            amount=self.run_page.business.moved_by(declared),
            link=self.run_page.business.link(declared.name),
            key=self.run_page.redactor.text(operation.key),
            resend_until=until,
            resend_for=until - now if until and until > now else None,
            quiet_at=None if declared.is_quiet(operation, now) else declared.quiet_at(operation),
            unfenced=barriers.awaits_fence(declared, operation),
            sent=not operation.manual,
            pending=operation.reported_pending,
        )

    @property
    def good_until(self) -> datetime | None:
        """When time alone will have changed what the page should say."""
        now = self.permissions.now
        moments = [None if self.case.resolved_at else self.case.due_at, self.case.snoozed_until]
        for doubt in self.doubts:
            # The nearer the end of a resend's window, the more often its countdown is redrawn.
            moments += [doubt.quiet_at, now + doubt.resend_for / 30 if doubt.resend_for else None]
        return min((moment for moment in moments if moment and moment > now), default=None)

    @property
    def misaddressed(self) -> bool:
        return bool(addresses.moved(self._run))

    @property
    def may_lie_in_input(self) -> bool:
        return self.case.kind in (CauseKind.MISSING_VALUE, CauseKind.FAILED, CauseKind.UNDO_FAILED)

    @cached_property
    def why_back(self) -> str:
        """From its snooze."""
        if not self.case.why_back:
            return ""
        journal = self.run_page.row.journal.defer("sealed").order_by("seq")
        since = journal.filter(seq__gt=journal.filter(kind=EventKind.SNOOZED).latest("seq").seq)
        news = (each for each in since.iterator() if snoozing.ends_snooze(each.kind, each.data))
        return tell(next(news)) if self.case.back_because == "evidence" else "Its time has come."

    @property
    def has_left_out(self) -> bool:
        return any(record.left_out for record in self._run.steps.values())

    @cached_property
    def obligations(self) -> list[Obligation]:
        return [] if self.case.resolved_at else obligations(self._run, self._policy)

    @property
    def owed(self) -> list[str]:
        return without_repeats((each.step, self.run_page.business.owed(each)) for each in self.obligations)

    @cached_property
    def subject(self) -> str:
        """The step or item that the case is about: its own, or once that is settled, the next in doubt."""
        doubted = [declared.name for declared, _ in self._in_doubt]
        has_moved = doubted and self.case.kind in UNKNOWNS and self.case.step not in doubted
        return doubted[0] if has_moved and not self.case.resolved_at else self.case.step

    @property
    def step(self) -> str:
        return step_name(self.subject)

    @cached_property
    def hints(self) -> dict[str, str]:
        """What the policy says of its step, filled in."""
        step, words = self._policy.by_name.get(self.step), self.run_page.business.words
        return {key: words(getattr(step, key), self.subject) for key in ("description", "evidence") if step}

    @cached_property
    def rule(self) -> RecoveryRule | None:
        return RecoveryRule.objects.filter(policy=self.permissions.run.row.policy_id, step=self.step).first()

    @property
    def abort(self) -> str:
        """That of the case's step."""
        step = self._policy.by_name.get(self.step)
        return matrix.describe(step.call(Kind.ABORT) if step else None)

    @property
    def last_lookup(self) -> Moment | None:
        """If it was made while the case was open."""
        moments = (each for moment in self.run_page.timeline.moments for each in (moment, *moment.repeats))
        lookups = [each for each in moments if each.entry.kind == EventKind.LOOKED_UP]
        return lookups[-1] if lookups and lookups[-1].entry.at > self.case.opened_at else None

    @property
    def looking(self) -> bool:
        return any(operation.looking for _, operation in self._run.operations())

    @cached_property
    def buttons(self) -> dict[str, Button]:
        suggested = self._suggested()
        return {action: self._button(action, primary=action == suggested) for action in self.options}

    def _suggested(self) -> str:
        """Finding out comes before acting. Between going on and going back, the page takes no side."""
        allowed = [action for action, option in self.options.items() if not option.refusal]
        finding_out = ["lookup", "attest"] if self.doubts and not (self.looking or self.misaddressed) else []
        ways = [action for action in ("resume", "compensate") if action in allowed]
        order = [
            "approve",
            "claim",
            *finding_out,
            "undo",
            *(ways if len(ways) == 1 and not self.doubts else []),
        ]
        return next((action for action in order if action in allowed), "")

    def _button(self, action: str, *, primary: bool) -> Button:
        option = self.options[action]
        label, icon, consequence = WITHDRAW if action == "reject" and self.mine else WORDS[action]
        if option.plan:
            consequence = sentence(self.run_page.redactor.text(str(option.plan)))
            consequence = f"{consequence} {money_in_words(option.plan, self.run_page.business)}".rstrip()
        elif action == "lookup":
            fences = any(each.declared.asks_barrier for each in option.targets)
            effect = "A barrier then turns away what has yet to arrive." if fences else "It only reads."
            consequence = f"Asks {lookups_in_words(option.targets)}. {effect}"
            if len(option.targets) > 1:
                label = "Look them all up" if len(option.targets) == len(self._in_doubt) else "Look them up"
            if others := titles_in_brief(each for each, call in self._in_doubt if not each.can_look_up(call)):
                consequence += f" There is no lookup for {listed(others)}."
        elif action == "undo" and len(option.targets) == 1:
            target = option.targets[0]
            resource = self.run_page.knowledge.fact(target.step).resource
            does = "Sets the manual task for" if target.declared.call.manual else "Sends only"
            label = f"{target.operation.capitalize()} {target.step} alone"
            consequence = (
                f"{does} {target.title}{f' ({resource})' if resource else ''} at {target.declared.system}."
            )
            if amount := self.run_page.business.moved_by(target.declared):
                consequence += f" It is for {amount}."
            consequence += " The case stays open, for you to resume."
        elif action == "readdress":
            consequence = addresses.consequence(self._run)
        if action in ("lookup", "repin", "readdress") and not option.refusal:
            policy = self.run_page.row.workflow.spec if action == "repin" else self._policy
            if steps := " or ".join(aborts.may_follow(self._run, policy)):
                consequence += f" If {steps} is still pending, though, its abort follows when it is due."
        return Button(
            action, label, icon, consequence, option.refusal, self.permissions.needs_approval(action), primary
        )

    def plan(self, preview: Preview | None) -> Plan | None:
        return Plan.of(preview, self.run_page.redactor, self.run_page.business) if preview else None

    @cached_property
    def binding(self) -> Binding | None:
        if not (proposal := self.permissions.proposal):
            return None
        intent, redactor = proposed_intent(proposal), self.run_page.redactor
        policy = self.policy_version(intent.policy_version) if intent.policy_version else None
        option = self.permissions.by_the_rules(intent.action, newer=policy)
        return Binding(
            proposal,
            intent,
            tell(proposal.entry),
            "" if intent.reason == intent.evidence else redactor.words(intent.reason),
            redactor.words(intent.evidence),
            None if intent.output is None else Glimpse.of(redactor.words(intent.output), limit=None),
            list(files.shown(proposal.entry.data.get("files", ()), redactor).values()),
            Amendment.of(self.permissions, intent.input) if intent.input and not option.refusal else None,
            self.plan(option.plan),
            policy,
            self.compared_with(policy),
            option.refusal,
        )

    def policy_version(self, version: int) -> PolicyVersion | None:
        return self.permissions.workflow.versions.filter(version=version).first()

    def compared_with(self, newer: PolicyVersion | None) -> tuple[str, str] | None:
        """The run's policy and a newer one, as understood, so that a diff shows meaning and not layout."""
        return (_laid_out(self.permissions.run.row.policy), _laid_out(newer)) if newer else None

    @cached_property
    def voided(self) -> Proposal | None:
        """The last proposal, if new facts overtook it."""
        last = self.case.proposals.order_by("seq").last()
        return last if last and last.outcome == Proposal.Outcome.VOIDED else None

    @cached_property
    def similar(self) -> Similar:
        case = self.case
        alike = {"workflow": case.workflow, "participant": case.participant, "step": step_name(case.step)}
        lookups = alike if alike["step"] == case.step else with_items(alike)
        others = (
            Case.objects.unresolved()
            .filter(~snoozed(), kind=case.kind, finding=case.finding, **lookups)
            .exclude(run=case.run_id)
        )
        query = {"tab": "open", "cause": case.kind, "finding": case.finding or "none"} | {
            name: value for name, value in alike.items() if value
        }
        first = list(others.order_by("due_at", "id")[:SIMILAR_SHOWN])
        return Similar(others.count(), first, f"{reverse('queue')}?{urlencode(query)}")

    @cached_property
    def next_case(self) -> Case | None:
        """The most urgent one that is already the viewer's."""
        mine = (
            Case.objects.unresolved()
            .filter(~snoozed(), owner=self.permissions.user.username)
            .exclude(run=self.case.run_id)
        )
        return visibility.only(mine, self.permissions.user).order_by("due_at", "id").first()


def _laid_out(policy: PolicyVersion) -> str:
    return to_indented_json(meaning_of(policy.spec))
