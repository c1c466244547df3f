"""The calls that an action would lead to, found by taking it on a copy and supposing that each succeeds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ledger.policy.expressions import MissingValue, evaluate, expressions_in, expressions_of, steps_named
from ledger.policy.messages import Request
from ledger.policy.schema import METHODS, Kind, Participant, Policy, Step, Target
from ledger.rules.advance import Errand, advance
from ledger.rules.causes import Cause, CauseKind
from ledger.rules.events import EventKind, Word
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import ENDED, RunState, Source, Verdict
from ledger.rules.subjects import in_doubt
from ledger.rules.surroundings import Surroundings
from ledger.rules.terms import Terms

NOT_YET_KNOWN = "not yet known"


class _Template(Request):
    """Stands in for a request that needs an answer still to come. It has no address to find fault with."""


@dataclass(frozen=True, slots=True)
class PlannedCall:
    terms: Terms
    request: (
        Request | None
    )  # None for a manual task. Where it needs an answer still to come, the bare template.
    key: str = ""
    resource: str = ""
    resend: bool = False
    conditional: bool = False  # Its `when` turns on an answer still to come.

    def __str__(self) -> str:
        terms = self.terms
        if not self.request:
            return f"set the manual task for {terms.title}"
        verb = {Kind.DO: "send", Kind.UNDO: "undo", Kind.CORRECT: "correct"}[terms.kind]
        words = f"resend {terms.title}" if self.resend else f"{verb} {terms.step.name}"
        resource = f" ({self.resource})" if self.resource else ""
        return f"{words}{resource} at {terms.system}{' if it applies' if self.conditional else ''}"


@dataclass(frozen=True, slots=True)
class Preview:
    calls: list[PlannedCall]
    state: RunState  # Where the run would come to rest.
    cause: Cause | None  # Why, if that is in review.

    def __str__(self) -> str:
        """Such as "undo charge at payments, then undo hold (H-12) at stock; the run ends compensated"."""
        calls = ", then ".join(map(str, self.calls)) or "send nothing"
        return f"{calls}; the run ends {self.state}" if self.state in ENDED else f"{calls}; a new case opens"


def preview(
    run: Snapshot,
    policy: Policy,
    around: Surroundings,
    decide: Callable[[Snapshot, Policy, Word, datetime], None],
    *,
    now: datetime,
) -> Preview:
    run = run.copy()
    for _, operation in run.operations():
        operation.lookups_asked = 0
    decide(run, policy, Word("preview"), now)

    to_come = {name for name in policy.by_name if not (step := run.steps.get(name)) or not step.waived_by}
    to_come -= {name for name, step in run.steps.items() if step.do.done}
    undecided = {step.name for step in policy.steps if step.when and steps_named(step.when) & to_come}
    policy = amended(policy, steps=[_before_its_values(step, to_come) for step in policy.steps])
    obstacle = around.obstacle
    around = replace(
        around,
        render=_lenient(around, to_come),
        obstacle=lambda request, contract: (
            None if isinstance(request, _Template) else obstacle(request, contract)
        ),
        take_turn=lambda terms, now: None,
    )

    calls = []
    while not run.in_review and run.state not in ENDED:
        for terms, operation in in_doubt(run, policy):
            if operation.pending_since and not operation.unknown:
                _suppose_done(run, terms, now)
        unknown = {terms.step.name for terms, _ in in_doubt(run, policy)}
        result = advance(run, policy, around, now=now)
        calls += [
            PlannedCall(Terms.of(policy, event.step, event.operation), None)
            for event in run.events
            if event.kind is EventKind.TASK_SET and event.operation
        ]
        run.events.clear()
        if not isinstance(result, Errand):
            now = result.until or now
        elif not run.in_review:
            name, record = result.terms.step.name, run.steps[result.terms.step.name]
            if result.attempt is not None:
                conditional = name in undecided and result.terms.kind is Kind.DO
                key, resend = record.latest.key, name in unknown
                calls.append(
                    PlannedCall(result.terms, result.request, key, record.resource, resend, conditional)
                )
            _suppose_done(run, result.terms, now)
    return Preview(calls, run.state, run.progress.cause)


def stalls(plan: Preview, run: Snapshot) -> Cause | None:
    """Why the action would get the run nowhere, if it would not."""
    if plan.cause and not plan.calls:
        return plan.cause
    waived = any(step.waived_by for step in run.steps.values())
    forward = all(call.terms.kind is Kind.DO for call in plan.calls)
    missing = plan.cause and plan.cause.kind is CauseKind.MISSING_VALUE
    return plan.cause if waived and forward and missing else None


def _suppose_done(run: Snapshot, terms: Terms, now: datetime) -> None:
    record = run.steps[terms.step.name]
    if operation := record.operation(terms.kind):
        operation.rule_out(Verdict.DONE)
        operation.settle("done", Source.ANSWER, now)
    if terms.kind is Kind.DO and terms.step.resource:
        record.resource = NOT_YET_KNOWN


def _before_its_values(step: Step, to_come: set[str]) -> Step:
    """Without a condition or a key that only an answer still to come can fill in."""
    changes: dict[str, Any] = {"when": None} if step.when and steps_named(step.when) & to_come else {}
    for kind in Kind:
        call = step.call(kind)
        if call and any(steps_named(expression) & to_come for expression in expressions_in(call.key)):
            changes[kind.value] = call.model_copy(update={"key": NOT_YET_KNOWN})
    return step.model_copy(update=changes) if changes else step


def amended(policy: Policy, **changes: Any) -> Policy:
    """`model_copy` would carry over the cached `by_name`, and with it the old steps."""
    return Policy.model_construct(**{name: getattr(policy, name) for name in Policy.model_fields} | changes)


def _lenient(around: Surroundings, to_come: set[str]) -> Callable[..., Request]:
    """Render as the engine would, but let pass a value that only an answer still to come can give."""

    def render(target: Target, contract: Participant, scope: Mapping[str, Any], **more: Any) -> Request:
        try:
            return around.render(target, contract, scope, **more)
        except MissingValue as missing:
            if not steps_named(missing.expression) & to_come:
                raise
        for expression in expressions_of(target):
            known_now = not steps_named(expression) & to_come and not expression.startswith("secret.")
            if known_now and evaluate(expression, scope) is None:
                raise MissingValue(expression)
        method = next((method for method in METHODS if getattr(target, method)), "python")
        return _Template(method.upper(), getattr(target, method))

    return render
