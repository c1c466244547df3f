"""The calls that an action would lead to, found by taking it on a copy and supposing that each succeeds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ledger.policy.calls import METHODS, Call, Kind, Target, expressions_of
from ledger.policy.expressions import MissingValue, evaluate, expressions_in, reads_item, steps_named
from ledger.policy.messages import Request
from ledger.policy.participants import Participant
from ledger.policy.schema import Policy, Step
from ledger.rules import aborts, decisions, waits, wording
from ledger.rules.action_targets import ActionTarget, in_doubt
from ledger.rules.advance import NOT_YET_KNOWN, Lease, OutgoingCall, send
from ledger.rules.causes import Cause, CauseKind
from ledger.rules.declared import Declared
from ledger.rules.driver import Driver
from ledger.rules.effects import names_of
from ledger.rules.events import EventKind, Word
from ledger.rules.moves import AskPerson, Send
from ledger.rules.outside import Outside
from ledger.rules.records import Operation
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import ENDED, RunState, Source, Verdict


class _Template(Request, frozen=True):
    """Stands in for a request that needs an answer still to come. It has no address to find fault with."""


@dataclass(frozen=True, slots=True)
class PlannedCall:
    declared: Declared
    # None for a manual task or a wait. Where it needs an answer still to come, the bare template.
    request: Request | None
    key: str = ""
    resource: str = ""
    resend: bool = False
    new_key: bool = False  # It has been sent before, under another.
    may_be_replayed: bool = False  # It failed under this key, and its participant may remember that.
    conditional: bool = False  # Its `when` turns on an answer still to come.
    unlisted: bool = False  # So does its `for_each`: it stands for all of its items.
    turn: int = 0  # Those of one turn go out together.

    def __str__(self) -> str:
        return self.phrase(f"each item of {self.declared.step.name}" if self.unlisted else self.declared.name)

    def phrase(self, name: str) -> str:
        declared, step = self.declared, self.declared.step
        if step.waits:
            what = f"the {step.wait.event} event" if step.wait and step.wait.event else name
            words = f"ask for the approval {name}" if step.approval else f"wait for {what}"
            return f"{words}{' if it applies' if self.conditional else ''}"
        if not self.request:
            return f"set the manual task for {declared.title}"
        verb = "send" if declared.kind is Kind.DO else declared.kind
        words = (
            f"resend {declared.title.removesuffix(declared.name)}{name}" if self.resend else f"{verb} {name}"
        )
        resource = f" ({self.resource})" if self.resource and name == declared.name else ""
        how = " under a new key" if self.new_key else " if it applies" if self.conditional else ""
        return f"{words}{resource} at {declared.system}{how}"


@dataclass(frozen=True, slots=True)
class Preview:
    calls: list[PlannedCall]
    state: RunState  # Where the run would come to rest.
    cause: Cause | None  # Why, if that is in review.

    def __str__(self) -> str:
        """Such as "undo charge at payments, then undo hold (H-12) at stock; the run ends compensated"."""
        turns = (
            f"{wording.listed(phrases)}{' together' if len(phrases) > 1 else ''}"
            for phrases in self.in_order()
        )
        calls = ", then ".join(turns) or "send nothing"
        return f"{calls}; the run ends {self.state}" if self.state in ENDED else f"{calls}; a new case opens"

    def in_order(self) -> list[list[str]]:
        return [[phrase_of(calls) for calls in turn] for turn in self.turns()]

    def turns(self) -> list[list[list[PlannedCall]]]:
        """The calls, by the turn in which they go. Like items of a list are together, in their first turn."""
        alike: dict[object, list[PlannedCall]] = {}
        for place, call in enumerate(self.calls):
            step = call.declared.step
            likeness = (step.name, call.declared.kind, call.resend, call.new_key)
            alike.setdefault(likeness if step.for_each and call.request else place, []).append(call)
        turns: dict[int, list[list[PlannedCall]]] = {}
        for calls in alike.values():
            turns.setdefault(calls[0].turn, []).append(calls)
        return list(turns.values())


def phrase_of(alike: list[PlannedCall]) -> str:
    first, *others = alike
    return first.phrase(f"{len(alike):,} items of {first.declared.step.name}") if others else str(first)


def preview(
    run: Snapshot,
    policy: Policy,
    outside: Outside,
    decide: Callable[[Snapshot, Policy, Word, datetime], None],
    *,
    now: datetime,
) -> Preview:
    run = run.copy()
    decide(run, policy, Word("preview"), now)
    for _, operation in run.operations():
        operation.stop_looking()

    to_come = {step.name for step in policy.steps if not _is_known(run, step)}
    unlisted = {
        step.name
        for step in policy.steps
        if step.for_each and step.name not in run.progress.lists and steps_named(step.for_each) & to_come
    }
    undecided = {step.name for step in policy.steps if _is_to_come(step.when, to_come, step.name in unlisted)}
    policy = policy.amended(
        steps=[_before_its_values(step, to_come, step.name in unlisted) for step in policy.steps]
    )
    obstacle = outside.obstacle
    outside = replace(
        outside,
        render=_lenient(outside, to_come),
        obstacle=lambda request, contract: (
            None if isinstance(request, _Template) else obstacle(request, contract)
        ),
        take_turn=lambda declared, now: None,
    )

    calls: list[PlannedCall] = []
    while not run.in_review and run.state not in ENDED:
        for declared, operation in in_doubt(run, policy):
            _suppose_settled(run, policy, declared, operation, now)
        unknown = {declared.id for declared, _ in in_doubt(run, policy)}
        run.progress.lookup_in_flight = None
        turn = Driver().decide(run, policy, outside, now=now)
        planned = [
            PlannedCall(Declared.of(policy, event.step, event.operation), None)
            for event in run.events
            if event.kind is EventKind.TASK_SET and event.operation
        ]
        run.events.clear()
        for outgoing in () if run.in_review else turn.calls:
            if outgoing.attempt is not None:
                planned.append(_planned(run, outgoing, resend=outgoing.about in unknown))
            _suppose_done(run, outgoing.declared, now)
        if not (turn.calls or run.in_review):
            if is_waiting := [] if _is_stopping(run, policy) else waits.waiting(run):
                planned += [PlannedCall(Declared.of(policy, each.name, Kind.DO), None) for each in is_waiting]
                for record in is_waiting:
                    record.do.settle("done", None, now)
            else:
                now = turn.wait.until or now
        place = calls[-1].turn + 1 if calls else 0
        for call in planned:
            step, is_do = call.declared.step.name, call.declared.kind is Kind.DO
            calls.append(
                replace(call, turn=place, conditional=is_do and step in undecided, unlisted=step in unlisted)
            )
    return Preview(calls, run.state, run.progress.cause)


def _is_stopping(run: Snapshot, policy: Policy) -> bool:
    return bool(run.progress.stop) or aborts.is_to_be_undone(run, policy)


def _is_known(run: Snapshot, step: Step) -> bool:
    """Whether its output, and whether it failed, are already what later steps will read."""
    behind = (
        name in run.steps and (run.steps[name].is_behind or run.steps[name].do.failed)
        for name in names_of(run, step)
        if name not in run.worklist.skipped
    )
    return all(behind)


def _planned(run: Snapshot, outgoing: OutgoingCall, *, resend: bool) -> PlannedCall:
    name, kind = outgoing.about
    record = run.steps[name]
    operation = record.operation(kind) or record.latest
    new_key = bool(operation.earlier_keys) and len(operation.attempts_under_key) == 1
    before = {each.verdict for each in operation.attempts_under_key if not (each.barrier or each.presumed)}
    failed = Verdict.REFUSED in before or bool(Verdict.ABSENT in before and outgoing.declared.idempotent_for)
    return PlannedCall(
        outgoing.declared,
        outgoing.request,
        operation.key,
        record.resource,
        resend,
        new_key,
        failed and not resend,
    )


def why_not_sent(
    run: Snapshot, policy: Policy, outside: Outside, target: ActionTarget, *, now: datetime
) -> str:
    """What would keep the undo of this one step from going out."""
    if target.declared.call.manual:
        return ""
    run = run.copy()
    decisions.undo(run, policy, target, Word("preview"), now)
    outside = replace(outside, take_turn=lambda declared, now: None)
    sent = send(run, policy, Send(target.declared), outside, Lease(), now)
    if isinstance(sent, AskPerson):
        return sent.cause.summary
    return "" if sent else wording.sentence(run.steps[target.step].latest.heard)


def stalls(plan: Preview, run: Snapshot) -> Cause | None:
    """Why the action would get the run nowhere, if it would not."""
    if plan.cause and not plan.calls:
        return plan.cause
    waived = any(step.waived_by for step in run.steps.values())
    forward = all(call.declared.kind is Kind.DO for call in plan.calls)
    missing = plan.cause and plan.cause.kind is CauseKind.MISSING_VALUE
    return plan.cause if waived and forward and missing else None


def _suppose_settled(
    run: Snapshot, policy: Policy, declared: Declared, operation: Operation, now: datetime
) -> None:
    """What is pending is confirmed, unless its abort has gone or is due."""
    record = run.steps[declared.name]
    due_at = aborts.due_at(run, policy, record, now) if declared.kind is Kind.DO else None
    if due_at and (due_at <= now or operation.abort_sent):
        operation.looked_up_at = max(due_at, now)  # No lookup comes before it.
    elif operation.abort_sent and not (operation.abort and operation.abort.failed):
        _suppose_done(run, Declared.of(policy, record.name, Kind.ABORT), now)
    elif due_at or (operation.pending_since and not operation.unknown):
        _suppose_done(run, declared, now)


def _suppose_done(run: Snapshot, declared: Declared, now: datetime) -> None:
    record = run.steps[declared.name]
    if declared.kind is Kind.ABORT:
        record.do.rule_out(Verdict.REFUSED)
        record.do.settle("failed", Source.ANSWER, now)
        record.do.heard = "its abort withdrew it"
    if operation := record.operation(declared.kind):
        operation.rule_out(Verdict.DONE)
        operation.settle("done", Source.ANSWER, now)
    if declared.kind is Kind.DO and declared.step.resource:
        record.resource = NOT_YET_KNOWN


def _is_to_come(expression: str | None, to_come: set[str], unlisted: bool) -> bool:
    return bool(expression and (steps_named(expression) & to_come or (unlisted and reads_item(expression))))


def _before_its_values(step: Step, to_come: set[str], unlisted: bool) -> Step:
    """Without a condition, a key, a list or a time that only an answer still to come can fill in."""

    def is_to_come(template: str | None) -> bool:
        return any(_is_to_come(each, to_come, unlisted) for each in expressions_in(template))

    def keyed(call: Call) -> Call:
        own = (
            f"{NOT_YET_KNOWN} ({step.name}${{index || ''}})"
            if step.for_each
            else f"{NOT_YET_KNOWN} ({step.name})"
        )
        return call.amended(key=own) if is_to_come(call.key) else call

    if any(call and call.key for call in map(step.call, Kind)):
        step = step.with_calls(keyed)
    if step.wait and is_to_come(step.wait.until):
        step = step.amended(wait=step.wait.amended(until=None))
    if step.approval and is_to_come(step.approval.ask):
        step = step.amended(approval=step.approval.amended(ask=NOT_YET_KNOWN))
    if _is_to_come(step.when, to_come, unlisted):
        step = step.amended(when=None)
    return step.amended(for_each=f"['{NOT_YET_KNOWN}']") if unlisted else step


def _lenient(outside: Outside, to_come: set[str]) -> Callable[..., Request]:
    """Render as the engine would, but let pass a value that only an answer still to come can give."""

    def render(target: Target, contract: Participant, scope: Mapping[str, Any], **more: Any) -> Request:
        unlisted = scope.get("item") == NOT_YET_KNOWN
        try:
            if not unlisted:
                return outside.render(target, contract, scope, **more)
        except MissingValue as missing:
            if not steps_named(missing.expression) & to_come:
                raise
        for expression in expressions_of(target):
            known_now = not _is_to_come(expression, to_come, unlisted) and not expression.startswith(
                "secret."
            )
            if known_now and evaluate(expression, scope) is None:
                raise MissingValue(expression)
        method = next((method for method in METHODS if getattr(target, method)), "python")
        return _Template(method.upper(), getattr(target, method))

    return render
