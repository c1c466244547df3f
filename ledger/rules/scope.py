"""The values that a run's templates and tests can see."""

from collections.abc import Mapping
from typing import Any

from ledger.policy.expressions import MissingValue, fill_text
from ledger.policy.render import default_key
from ledger.policy.schema import Policy, Step
from ledger.rules.snapshot import Operation, Snapshot
from ledger.rules.terms import Terms


def scope_of(
    run: Snapshot, operation: Operation | None = None, env: Mapping[str, str] = {}
) -> dict[str, Any]:
    progress = run.progress
    return {
        "input": run.input,
        "steps": {name: step.output for name, step in run.steps.items()},
        "run": {"id": run.id, "key": run.key, "reason": progress.reason, "failed_step": progress.failed_step},
        "operation": {"key": operation.key or None, "accepted": operation.accepted} if operation else {},
        "env": env,
    }


def key_for(run: Snapshot, policy: Policy, terms: Terms, *, issue: int, env: Mapping[str, str] = {}) -> str:
    """An operation's idempotency key (rule 2)."""
    if terms.call.key:
        key = fill_text(terms.call.key, scope_of(run, env=env))
    else:
        key = default_key(policy.workflow, run.key, terms.step.name, terms.kind)
    return key if issue == 1 else f"{key}:{issue}"


def resource_of(run: Snapshot, step: Step) -> str:
    """What a step that is done holds at its participant; empty if it names nothing, or that is missing."""
    try:
        return fill_text(step.resource, scope_of(run)) if step.resource else ""
    except MissingValue:
        return ""
