"""What a person may do with a run in review, and why not. This draws the buttons and guards the requests."""

from dataclasses import dataclass, field
from datetime import datetime

from ledger.policy.schema import Kind, Policy
from ledger.rules import decisions, subjects
from ledger.rules.decisions import NotAllowed
from ledger.rules.preview import Preview, preview, stalls
from ledger.rules.snapshot import Snapshot
from ledger.rules.standing import owes_reversal, point_of_no_return
from ledger.rules.subjects import Subject, in_doubt
from ledger.rules.surroundings import Surroundings

ACTIONS = ("lookup", "attest", "resume", "compensate", "reissue", "waive", "repin")


@dataclass(frozen=True, slots=True)
class Option:
    refusal: str = ""  # Why not; empty if it is allowed.
    subjects: list[Subject] = field(default_factory=list)  # What it can be taken on.
    plan: Preview | None = None  # For resume and compensate: the calls that would follow.

    def subject(self, step: str, operation: str | None = None) -> Subject:
        """The one that a request names; if it names only the step, the most pressing there."""
        for subject in self.subjects:
            if subject.step == step and operation in (None, subject.operation):
                return subject
        choices = ", ".join(dict.fromkeys(subject.title for subject in self.subjects))
        raise NotAllowed(f"That cannot be done for this step now. It can be for: {choices}.")


def option(
    action: str,
    run: Snapshot,
    policy: Policy,
    around: Surroundings,
    *,
    now: datetime,
    newer: Policy | None = None,
) -> Option:
    """`newer` is the workflow's latest policy, if that is not the run's."""
    if not run.in_review:
        return Option("The run is not in review.")
    match action:
        case "lookup":
            return _lookup(run, policy)
        case "attest":
            return _on(list(subjects.attestable(run, policy, now)), "No step has started.")
        case "waive":
            return _on(list(subjects.waivable(run, policy)), "Nothing is unknown or standing.")
        case "reissue":
            refusal = "Only an operation whose every attempt was busy or refused can have a new key."
            return _on(list(subjects.reissuable(run, policy)), refusal)
        case "repin":
            return Option(_why_not_repin(run, policy, newer))
        case "resume":
            refusal, decide = _why_not_resume(run, policy, now), decisions.resume
        case "compensate":
            refusal, decide = _why_not_compensate(run, policy, now), decisions.compensate
        case _:
            raise ValueError(f"{action} is not one of {ACTIONS}")
    if refusal:
        return Option(refusal)
    plan = preview(run, policy, around, decide, now=now)
    cause = stalls(plan, run)
    return Option(f"It would only stop again. {cause.summary}") if cause else Option(plan=plan)


def _on(candidates: list[Subject], refusal: str) -> Option:
    return Option(subjects=candidates) if candidates else Option(refusal)


def _lookup(run: Snapshot, policy: Policy) -> Option:
    doubts = in_doubt(run, policy)
    if not doubts:
        return Option("Nothing is in doubt.")
    if any(operation.lookups_asked for _, operation in doubts):
        return Option("A lookup is already under way.")
    askable = [Subject(terms) for terms, _ in doubts if terms.call.lookup]
    return _on(askable, f"The policy declares no lookup for {doubts[0][0].title}.")


def _why_not_resume(run: Snapshot, policy: Policy, now: datetime) -> str:
    doubts = in_doubt(run, policy)
    if any(record.reverse for record in run.steps.values()) and not (run.progress.restored_at and doubts):
        return "Not after an undo."
    if refusal := _why_not_over_doubts(run, policy, now, resendable=Kind.DO):
        return refusal
    if (
        run.progress.stop
        and policy.on_cancel == "compensate"
        and not (doubts or point_of_no_return(run, policy))
    ):
        return "The run was cancelled." if run.progress.stop == "cancel" else "The run's deadline has passed."
    return ""


def _why_not_compensate(run: Snapshot, policy: Policy, now: datetime) -> str:
    for terms, operation in in_doubt(run, policy):
        if terms.kind is Kind.DO:
            return f"Not while {terms.title} is {'unknown' if operation.unknown else 'unconfirmed'}."
    if refusal := _why_not_over_doubts(run, policy, now, resendable=Kind.UNDO):
        return refusal
    for step in policy.steps:
        if step.irreversible and not step.correct and owes_reversal(run, step):
            return f"{step.name} cannot be undone and has no correction. Waive it first."
    return ""


def _why_not_over_doubts(run: Snapshot, policy: Policy, now: datetime, *, resendable: Kind) -> str:
    """A person may go on over an unknown only by a resend that rule 5 finds safe."""
    for terms, operation in in_doubt(run, policy):
        if operation.manual:
            return f"Not until the manual task for {terms.title} is attested or waived."
        if operation.attempts[-1].verdict is None:
            return f"Not while {terms.title} is in flight."
        if not operation.unknown:
            continue
        if (terms.kind is Kind.DO) != (resendable is Kind.DO) or terms.resend_until(operation) is None:
            return f"Not while {terms.title} is unknown."
        if not terms.can_resend(operation, now):
            return f"Not while {terms.title} is unknown: {terms.system} may no longer honour its key."
    return ""


def _why_not_repin(run: Snapshot, policy: Policy, newer: Policy | None) -> str:
    if newer is None:
        return "The run is on the latest version."
    reached = [index for index, step in enumerate(policy.steps) if step.name in run.steps]
    behind = policy.steps[: max(reached, default=-1) + 1]
    if [step.name for step in behind] != [step.name for step in newer.steps[: len(behind)]]:
        return "The latest version does not begin with the steps that this run has started."
    for record in run.steps.values():
        was, now = policy.by_name[record.name], newer.by_name[record.name]
        if was.participant != now.participant:
            return f"The latest version sends {record.name} to another participant."
        if record.reverse and record.reverse.attempts and not now.call(record.reverse.kind):
            return (
                f"The latest version has no {record.reverse.kind} for {record.name}, and one has been sent."
            )
        if record.reverse and was.irreversible != now.irreversible:
            return f"The latest version changes whether {record.name} can be undone, and that has begun."
    return ""
