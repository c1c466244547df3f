"""Carrying out a person's action on a case: one lock, one check, one commit, one audit entry."""

from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404

from ledger import clock, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import User
from ledger.access.roles import Role
from ledger.models import PolicyVersion
from ledger.policy.limits import MAX_REPLY_BYTES
from ledger.policy.problems import excerpt
from ledger.policy.schema import Kind
from ledger.policy.values import to_json
from ledger.rules import decisions
from ledger.rules.allowed import Option
from ledger.rules.decisions import NotAllowed
from ledger.rules.events import EventKind, Word
from ledger.rules.reviews import facts_changed
from ledger.rules.subjects import Subject
from ledger.story import tell
from review.models import Case, Proposal
from review.options import Desk, admitted

NEED_NO_REASON = ("claim", "lookup")
ON_A_STEP = ("attest", "waive", "reissue")
# The actions that take each argument. Ignoring one would mislead: no `step` narrows a compensate.
TAKEN_BY = {
    "step": ON_A_STEP,
    "operation": ON_A_STEP,
    "happened": ("attest",),
    "evidence": ("attest",),
    "output": ("attest",),
    "to": ("assign",),
    "policy_version": ("repin",),
}
OPTIONAL = ("operation", "output", "policy_version")


class Stale(NotAllowed):
    """The case has changed since its version was seen."""


@dataclass(frozen=True, kw_only=True)
class Intent:
    """What a person asks for."""

    action: str
    reason: str = ""
    step: str = ""
    operation: str | None = None  # do, undo, correct or duplicate. By default, the step's most pressing.
    happened: bool | None = None
    evidence: str = ""
    output: Any = None
    to: str = ""  # For assign.
    policy_version: int | None = None  # For repin. By default, the latest.

    def validate(self) -> None:
        faults = {}
        if not self.reason and self.action not in NEED_NO_REASON:
            faults["reason"] = f"This is required to {self.action}."
        for name, takers in TAKEN_BY.items():
            given = getattr(self, name) not in (None, "")
            if given and self.action not in takers:
                faults[name] = f"This is only for {', '.join(takers)}."
            elif not given and self.action in takers and name not in OPTIONAL:
                faults[name] = f"This is required to {self.action}."
        if faults:
            raise ValidationError(faults)
        if len(to_json(self.output).encode()) > MAX_REPLY_BYTES:  # It stands in for an answer.
            raise ValidationError({"output": "Larger than the limit of 1 MB."})


def perform(actor: Actor, case_id: UUID, intent: Intent, *, version: int | None, via: str = "") -> Case:
    """Raises PermissionDenied, ValidationError, or NotAllowed with the reason; then nothing has changed.

    `version` is the one that the person saw. None is only for an action whose sense no new fact can change,
    such as a note. `via` names the bulk job, if it is part of one.
    """
    user = admitted(actor, intent.action)
    intent.validate()
    run_id = get_object_or_404(Case.objects.only("run"), id=case_id).run_id
    with store.editing(run_id) as run:
        # Read again under the run's lock, which guards its cases too.
        desk = Desk(user, Case.objects.get(id=case_id), run, clock.now())
        if version not in (None, desk.case.version):
            raise Stale(f"The case has changed since you saw it. {_latest_change(run)}")
        option = _allowed(desk.option(intent.action))
        proposing = desk.needs_approval(intent.action)
        (_propose if proposing else _carry_out)(desk, intent, option, Word(actor.name, intent.reason))

        run.row.attended = True
        data = {"case": case_id, "step": intent.step, "to": intent.to, "proposed": proposing, "bulk": via}
        for event in run.snapshot.events if via else ():
            event.data["bulk"] = via
        audit.record(
            actor,
            f"case.{intent.action}",
            target=str(run.row),
            reason=intent.reason,
            run_id=run_id,
            data={name: value for name, value in data.items() if value},
        )
    return Case.objects.get(id=case_id)


def _allowed(option: Option) -> Option:
    if option.refusal:
        raise NotAllowed(option.refusal)
    return option


def _latest_change(run: store.Loaded) -> str:
    unchanging = (EventKind.NOTED, EventKind.ESCALATED, EventKind.LOOKUP_ASKED, EventKind.RETRY_ASKED)
    return tell(run.row.journal.exclude(kind__in=unchanging).latest("seq"))


def _carry_out(desk: Desk, intent: Intent, option: Option, word: Word) -> None:
    run, policy, now = desk.run.snapshot, desk.run.policy, desk.now
    match intent.action:
        case "claim":
            decisions.set_owner(run, EventKind.CLAIMED, word.by, word, now)
        case "release":
            decisions.set_owner(run, EventKind.RELEASED, "", word, now)
        case "assign":
            decisions.set_owner(run, EventKind.ASSIGNED, operator_named(intent.to).username, word, now)
        case "note":
            run.record(EventKind.NOTED, now, actor=word.by, payload=word.payload())
        case "lookup":
            decisions.ask_lookup(run, policy, word, now)
        case "attest":
            found = {"happened": intent.happened, "evidence": intent.evidence, "output": intent.output}
            decisions.attest(run, policy, _subject(intent, option), word, now, **found)
        case "waive":
            decisions.waive(run, policy, _subject(intent, option), word, now)
        case "reissue":
            decisions.reissue(run, policy, _subject(intent, option), word, now)
        case "repin":
            was, newer = desk.run.row.policy.version, _newer(desk, intent)
            desk.run.row.policy = newer
            decisions.repin(run, word, now, was=was, to=newer.version)
        case "resume":
            decisions.resume(run, policy, word, now)
        case "compensate":
            decisions.compensate(run, policy, word, now)
        case "approve" | "reject":
            _answer_proposal(desk, word, approved=intent.action == "approve")


def operator_named(name: str) -> User:
    user = User.objects.holding(Role.OPERATOR).filter(username=User.normalize_username(name)).first()
    if not user:
        raise ValidationError({"to": f"No active operator is named {excerpt(name)}."})
    return user


def _subject(intent: Intent, option: Option) -> Subject:
    subject = option.subject(intent.step.strip().lower(), intent.operation)
    if intent.action == "attest" and not intent.happened and subject.cannot_deny:
        raise NotAllowed(subject.cannot_deny)
    return subject


def _newer(desk: Desk, intent: Intent) -> PolicyVersion:
    later = desk.workflow.versions.filter(version__gt=desk.run.row.policy.version)
    newer = later.filter(version=intent.policy_version).first() if intent.policy_version else desk.newer
    if not newer:
        raise NotAllowed(f"There is no version {intent.policy_version} newer than this run's.")
    _allowed(desk.by_the_rules("repin", newer=newer))
    return newer


def _propose(desk: Desk, intent: Intent, option: Option, word: Word) -> None:
    """Every default is resolved now, so that the approval binds exactly what the approver is shown."""
    subject = _subject(intent, option) if intent.action in ON_A_STEP else None
    if intent.action == "repin":
        intent = replace(intent, policy_version=_newer(desk, intent).version)
    facts_changed(desk.run.snapshot)  # Or a form drawn for an earlier proposal could approve this one.
    desk.run.snapshot.record(
        EventKind.PROPOSED,
        desk.now,
        step=subject.step if subject else "",
        operation=subject.terms.kind if subject else None,
        actor=word.by,
        payload=word.payload(evidence=intent.evidence, output=intent.output),
        action=intent.action,
        duplicate=bool(subject and subject.duplicate),
        happened=intent.happened,
        version=intent.policy_version,
    )


def proposed_intent(proposal: Proposal) -> Intent:
    entry = proposal.entry
    written = entry.payload.head if entry.payload else {}
    return Intent(
        action=proposal.action,
        step=entry.step,
        operation="duplicate" if entry.data["duplicate"] else entry.operation or None,
        happened=entry.data["happened"],
        policy_version=entry.data["version"],
        **written,
    )


def _answer_proposal(desk: Desk, word: Word, *, approved: bool) -> None:
    proposal, run = desk.proposal, desk.run.snapshot
    assert proposal is not None, "neither answer is an option without one"
    intent = proposed_intent(proposal)
    facts_changed(run)
    run.record(
        EventKind.APPROVED if approved else EventKind.REJECTED,
        desk.now,
        step=intent.step,
        operation=Kind(proposal.entry.operation) if intent.step else None,
        actor=word.by,
        payload=word.payload(),
        action=intent.action,
        duplicate=intent.operation == "duplicate",
        proposer=proposal.proposer,
    )
    if approved:  # Checked again, since time alone can close a resend's window.
        newer = _newer(desk, intent) if intent.action == "repin" else None
        option = _allowed(desk.by_the_rules(intent.action, newer=newer))
        _carry_out(desk, intent, option, Word(proposal.proposer, intent.reason))
