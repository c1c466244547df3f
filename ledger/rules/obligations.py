"""What is still owed before a run can end."""

from dataclasses import dataclass
from typing import Literal

from ledger.policy.schema import Kind, Policy
from ledger.rules.snapshot import Snapshot, StepRecord
from ledger.rules.standing import owes_reversal
from ledger.rules.states import ENDED
from ledger.rules.terms import Terms, reverse_kind

ObligationKind = Literal["unknown", "pending", "manual", "duplicate", "undo_failed", "undo_owed"]


@dataclass(frozen=True, slots=True)
class Obligation:
    kind: ObligationKind
    step: str
    operation: Kind
    participant: str
    key: str
    text: str


def obligations(run: Snapshot, policy: Policy) -> list[Obligation]:
    if run.state in ENDED:
        return []
    return [owed for record in reversed(run.steps.values()) for owed in _of_step(run, policy, record)]


def _of_step(run: Snapshot, policy: Policy, record: StepRecord) -> list[Obligation]:
    found = []

    def owe(kind: ObligationKind, terms: Terms, text: str) -> None:
        operation = record.operation(terms.kind)
        found.append(
            Obligation(
                kind, record.name, terms.kind, terms.participant, operation.key if operation else "", text
            )
        )

    for operation in record.operations:
        terms = Terms.of(policy, record.name, operation.kind)
        if operation.in_doubt and not record.waived_by:
            if operation.manual:
                owe("manual", terms, terms.call.manual or f"Carry out {terms.title} by hand.")
            elif operation.unknown:
                owe("unknown", terms, f"Find out whether {terms.title} went through at {terms.system}.")
            else:
                owe("pending", terms, f"Wait for {terms.system} to confirm {terms.title}.")
        if operation.duplicate:
            owe("duplicate", terms, f"Check {terms.system} for a duplicate of {terms.title}, and reverse it.")

    step = policy.by_name[record.name]
    if record.do.done and owes_reversal(run, step) and not record.latest.in_doubt:
        terms = Terms.of(policy, step.name, reverse_kind(step))
        if record.latest.failed:
            owe("undo_failed", terms, f"{step.name} still stands at {terms.system}: {record.latest.heard}.")
        elif run.progress.undoing:
            owe("undo_owed", terms, f"{step.name} still stands at {terms.system}, and is yet to be reversed.")
    return found
