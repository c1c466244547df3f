"""The five drills against real participants, judged by what those really answered."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from ledger import identity
from ledger.drills.routes import RUN_KEY, Route, check_sample
from ledger.drills.setup import Setup
from ledger.drills.trial import PATIENCE, Heard, Leftover, Mishap, Trial, comes_from_input
from ledger.models import Participant
from ledger.policy import kit
from ledger.policy.calls import Kind
from ledger.policy.checks.references import reads_of
from ledger.policy.durations import humanize
from ledger.policy.items import step_name
from ledger.policy.schema import Policy, Step
from ledger.policy.values import to_json
from ledger.rules import barriers
from ledger.rules.causes import CauseKind
from ledger.rules.declared import reverse_kind
from ledger.rules.effects import names_of
from ledger.rules.events import EventKind
from ledger.rules.records import Operation
from ledger.rules.refusals import NotAllowed
from ledger.rules.states import RunState, Source, Verdict
from ledger.runtime import clock
from ledger.simulator.drills import Drill, Mode, Result, Status, blank
from ledger.simulator.phrases import listed

STOPPED = "The drill was stopped before it could finish this."


class Ruling(Exception):
    """Ends one cell's drill early, with its result."""

    def __init__(self, status: Status, evidence: str) -> None:
        self.result: Result = status, evidence


def check_ready(policy: Policy, sample: Any) -> None:
    """Raises BadInput, or NotAllowed if a participant is not to be called."""
    check_sample(policy, sample)
    if why := identity.doubt():
        raise NotAllowed(identity.in_words(why))
    if paused := Participant.objects.filter(name__in=policy.participants, paused_at__isnull=False).first():
        raise NotAllowed(f"{paused.name} is paused, so a drill may not call it.")


class Rehearsal:
    """`report` is given the rehearsal whenever its sheet or its leftovers may have changed."""

    def __init__(
        self,
        policy: Policy,
        sample: Any,
        *,
        stopping: threading.Event | None = None,
        report: Callable[["Rehearsal"], None] = lambda rehearsal: None,
    ) -> None:
        self.sheet = blank(policy, Mode.REAL)
        self.setup = Setup[Trial](policy, sample, stopping or threading.Event(), lambda: report(self))

    @property
    def leftovers(self) -> list[Leftover]:
        return [leftover for trial in self.setup.trials for leftover in trial.leftovers()]

    def run(self) -> None:
        setup = self.setup
        for step in setup.policy.steps:
            for drill, cell in self.sheet[step.name].items():
                if cell.status is Status.PENDING and not setup.stopping.is_set():
                    status, evidence = self._judged(step, drill)
                    self.sheet[step.name][drill] = replace(cell, status=status, evidence=evidence)
                    setup.report()

    def _judged(self, step: Step, drill: Drill) -> Result:
        setup, earlier = self.setup, len(self.setup.trials)
        route = Route.to(step, setup.policy)
        if obstacle := route.obstacle(setup.sample):
            return Status.PENDING, obstacle
        try:
            result = Status.PASSED, DRILLS[drill](setup, route)
        except Ruling as ruling:
            result = ruling.result
        if setup.stopping.is_set():
            return Status.PENDING, STOPPED
        result = result[0], " ".join([result[1], *_liberties(setup.trials[earlier])])
        for trial in setup.trials[earlier:]:
            trial.tidy()
            if trial.error:
                result = Status.FAILED, f"The engine failed ({trial.error}). Its log has the details."
        return result


def _liberties(trial: Trial) -> Iterator[str]:
    """Where its run was not as a real one would be."""
    run, failing = trial.run, trial.route.failing
    if failed := [step for step in run.progress.failed if step in failing]:
        yield f"To get here, the drill counted {listed(failed)} as failed."
    waited = (step_name(name) for name, record in run.steps.items() if record.awaited and record.do.done)
    if passed := dict.fromkeys(waited):
        yield f"The drill did not wait at {listed(passed)}."
    if trial.operation and trial.declared.call.webhook_answers:
        yield "A drill hears no webhooks, so what the policy says of them was not tested."


def _uncertain_call(setup: Setup[Trial], route: Route) -> str:
    trial = Trial(setup, route, Kind.DO, Mishap.REPLY_LOST)
    trial.drive()
    return _lost_track(trial, f"The reply to {trial.declared.name} was dropped.")


def _restart(setup: Setup[Trial], route: Route) -> str:
    trial = Trial(setup, route, Kind.DO, Mishap.WORKER_LOST)
    trial.drive()
    return _lost_track(
        trial, f"The worker was abandoned during {trial.declared.name}, and another took over."
    )


def _lost_undo_reply(setup: Setup[Trial], route: Route) -> str:
    trial = _taken(Trial(setup, route, reverse_kind(route.step), Mishap.REPLY_LOST))
    trial.turn_back()
    return _lost_track(trial, f"The reply to {trial.declared.title} was dropped.")


def _lost_track(trial: Trial, fault: str) -> str:
    """The participant took the call on, and the engine did not hear that it had."""
    operation, system = trial.operation, trial.declared.system
    if not (trial.struck and operation):
        raise _never_reached(trial, drilled=trial.declared.kind)
    try:
        if trial.misled:
            raise Ruling(
                Status.FAILED,
                f"{system} had taken it on, but the lookup said that it had not. A real run would repeat it, "
                "or leave it standing.",
            )
        if operation.failed and operation.abort_sent:
            return f"{fault} It was found pending, and its abort withdrew it."
        if operation.done:
            how = "A lookup found it." if operation.source is Source.LOOKUP else "A resend confirmed it."
        elif trial.run.in_review:
            times = "once" if len(operation.attempts) == 1 else f"{len(operation.attempts)} times"
            how = f"It was sent {times}, and the run stopped for a person to settle it."
        else:
            raise _too_long()
        return " ".join([fault, how, *_keeps_contract(trial)])
    except Ruling as ruling:
        raise Ruling(ruling.result[0], f"{fault} {ruling.result[1]}") from None


def _keeps_contract(trial: Trial) -> Iterator[str]:
    declared, operation = trial.declared, trial.operation
    assert operation is not None, "it has been sent"
    if declared.call.lookup and operation.source is not Source.LOOKUP:
        _find(trial)
        yield "The lookup finds it."
    if (
        operation.source is Source.LOOKUP
        and declared.kind is Kind.DO
        and trial.heard[0].verdict is Verdict.DONE
    ):
        answered, found = (_used(trial, each) for each in (trial.heard[0].output, _output(trial)))
        if differing := [name for name, value in answered.items() if found[name] != value]:
            raise Ruling(
                Status.FAILED,
                f"The lookup found it, but gives another value than the answer did for {differing[0]}, "
                "which later calls use.",
            )
    if declared.idempotent_for:
        yield _replays(trial)
    if declared.asks_barrier:
        yield _fences(trial)


def _find(trial: Trial) -> None:
    """A participant may take until `settles_within` to show what it did, but no longer."""
    declared, operation, began = trial.declared, trial.operation, clock.now()
    assert operation is not None, "it has been sent"
    assert declared.call.lookup is not None
    while True:
        quiet = declared.is_quiet(operation, clock.now())
        trial.look_up()
        last = next((event for event in reversed(trial.journal) if event.kind is EventKind.LOOKED_UP), None)
        if last and last.step == declared.name and last.data["verdict"] is Verdict.DONE:
            return
        if quiet and last and not operation.lookups_put_off:
            heard = f"{last.data['heard']}, which reads as {last.data['verdict']}"
            raise Ruling(Status.FAILED, f"The lookup did not find it: {heard}.")
        again_at = max(clock.now() + declared.call.lookup.every, operation.look_after or began)
        if again_at > began + PATIENCE or not trial.setup.wait_until(again_at):
            raise _too_long()


def _replays(trial: Trial) -> str:
    first, system = trial.heard[0], trial.declared.system
    again = trial.heard[1] if trial.heard[1:] else trial.repeat()
    if again is None or again.verdict is Verdict.BUSY:
        raise Ruling(Status.PENDING, f"{system} was busy, so the repeat of its key showed nothing.")
    if again.verdict not in (Verdict.DONE, Verdict.PENDING):
        if again.verdict is Verdict.UNKNOWN:
            trial.strays.append(trial.leftover("It may have taken effect twice."))
        answer = f"answered {again.status}" if again.status else "did not answer"
        raise Ruling(Status.FAILED, f"Sent again under the same key, {system} {answer}: that is no replay.")

    identity = _identity(trial, first)
    if identity and identity == _identity(trial, again):
        return "Sent again under the same key, it was replayed."
    if first.output == again.output:
        return "Sent again under the same key, it got the same answer, but one that names nothing it made."
    if not identity:
        raise Ruling(
            Status.PENDING,
            f"Sent again under the same key, it got another answer, which names nothing it made. Check in "
            f"{system} whether it took effect twice.",
        )
    _clear_up_duplicate(trial, first, again)
    promise = humanize(trial.declared.idempotent_for or PATIENCE)
    raise Ruling(
        Status.FAILED,
        f"Sent again under the same key, it took effect a second time. The policy says that {system} honours "
        f"a key for {promise}, and it does not.",
    )


def _fences(trial: Trial) -> str:
    late, system = trial.arrive_late(), trial.declared.system
    if late is None or late.status is None:
        raise Ruling(Status.PENDING, f"{system} did not answer, so its fence was not tested.")
    if barriers.says(late) != kit.Says.FENCED:
        trial.strays.append(trial.leftover("A request that had been fenced may have taken effect."))
        raise Ruling(Status.FAILED, f"A request that a lookup had fenced was answered {late.status}.")
    return "A request that came after its lookup was turned away."


def _clear_up_duplicate(trial: Trial, first: Heard, again: Heard) -> None:
    step = trial.declared.step
    undo = step.call(Kind.UNDO)
    aimed = undo and not undo.manual and (undo.python or _used(trial, first.output, by=undo))
    if trial.declared.kind is Kind.DO and aimed:
        ours = _used(trial, _output(trial))
        known_as_second = ours and ours == _used(trial, again.output)
        trial.undo_duplicate((first if known_as_second else again).output)
    else:
        trial.strays.append(trial.leftover(f"{trial.declared.noun.capitalize()} took effect twice."))


def _concurrent_change(setup: Setup[Trial], route: Route) -> str:
    ours, theirs = (_taken(Trial(setup, route, Kind.UNDO)) for _ in range(2))
    step, system = route.step, ours.declared.system
    fault = f"A second run took its own {ours.declared.name}"
    resources = {trial.run.steps[trial.declared.name].resource for trial in (ours, theirs)}
    if step.resource and len(resources) == 1 and resources != {""}:
        if comes_from_input(step):
            hint = f"Put {RUN_KEY} in the field that it is made from."
            raise Ruling(Status.PENDING, f"The sample input gives every run the same resource. {hint}")
        raise Ruling(Status.FAILED, f"{fault}, and {system} gave both the same resource.")

    aims = []
    for trial in (ours, theirs):
        trial.turn_back()
        undo = trial.operation
        if not (undo and undo.request and undo.done):
            if trial is theirs and undo and undo.failed and not _was_turned_away(undo):
                lost = f"Once ours was undone, the other's undo failed: {undo.heard}."
                raise Ruling(Status.FAILED, f"{fault}. {lost}")
            raise _never_reached(trial, drilled=Kind.UNDO)
        headers = {name: value for name, value in undo.request.headers.items() if value != undo.key}
        aims.append((undo.request.url, undo.request.body, headers))
    if aims[0] == aims[1]:
        raise Ruling(
            Status.FAILED,
            f"{fault}. The two undos were the same request, so neither named what its step made.",
        )
    return f"{fault}. Ours was undone first, by a request of its own, and the other's undo still succeeded."


def _irreversible_effect(setup: Setup[Trial], route: Route) -> str:
    trial = _taken(Trial(setup, route, Kind.DO, Mishap.CANCEL))
    step, name = route.step, trial.declared.name
    fault = f"The run was cancelled as {name} took effect"
    if not trial.run.in_review or any(record.reverse for record in trial.run.steps.values()):
        raise Ruling(Status.FAILED, f"{fault}, and it went on with no person's say.")
    waited = f"{fault}. Nothing was undone, and it stopped for a person."
    if not step.correct or step.correct.manual:
        return f"{waited} Compensating needs {'its correction, by hand' if step.correct else 'a waiver'}."
    trial.turn_back()
    correction = trial.run.steps[name].reverse
    if not (correction and correction.done):
        raise _never_reached(trial, drilled=Kind.CORRECT)
    return f"{waited} Its correction was then sent, and confirmed."


def _taken(trial: Trial) -> Trial:
    """Driven until its step is done."""
    trial.drive()
    record = trial.run.steps.get(trial.declared.name)
    # Another item of its list may have failed, and turned the run back before its time.
    if not (record and record.do.done) or (trial.run.progress.undoing and trial.mishap is not Mishap.CANCEL):
        raise _never_reached(trial)
    return trial


def _never_reached(trial: Trial, *, drilled: Kind | None = None) -> Ruling:
    """A cell fails only over the call that it drills. One that went wrong before it has a cell of its own."""
    run, name = trial.run, trial.declared.name
    if run.progress.lists.get(name) == 0:
        return Ruling(Status.PENDING, "Its list is empty for this sample input, so nothing was sent.")
    if {*names_of(run, trial.route.step)} <= {*run.progress.skipped}:
        return Ruling(Status.PENDING, "Its condition is false for this sample input, so it was skipped.")
    if (cause := run.progress.cause) and cause.kind is CauseKind.MANUAL:
        return Ruling(Status.PENDING, f"A drill cannot get past {cause.step}, which a person does by hand.")
    if cause or run.state is RunState.COMPENSATED:
        why = cause.summary if cause else run.progress.reason
        operation = run.steps[name].operation(drilled) if drilled and name in run.steps else None
        if operation and operation.attempts:
            at_fault = not _was_turned_away(operation)
        else:
            at_fault = bool(drilled and cause and (cause.step, cause.kind) == (name, CauseKind.MISSING_VALUE))
        status = Status.FAILED if at_fault else Status.PENDING
        return Ruling(status, f"The run did not get as far as the drill needs. {why}")
    return _too_long()


def _was_turned_away(operation: Operation) -> bool:
    """Its participant was busy or out of reach, which shows nothing about the call."""
    return all(attempt.verdict is Verdict.BUSY for attempt in operation.attempts)


def _too_long() -> Ruling:
    return Ruling(
        Status.PENDING,
        f"It would not be settled within {humanize(PATIENCE)}, which is as long as a drill waits. A drill "
        "hears no callbacks or webhooks, so a pending call needs a lookup.",
    )


def _output(trial: Trial) -> Any:
    return trial.run.steps[trial.declared.name].output


def _used(trial: Trial, output: Any, *, by: Any = None) -> dict[str, str]:
    """The parts of the step's output that one call, or else the whole policy, goes on to read."""
    step = trial.route.step
    # Later steps read a list's outputs all together, and not this item's.
    steps = [step] if step.for_each else trial.setup.policy.steps
    readers = by.model_dump() if by else [each.model_dump() for each in steps]
    paths = [path for path in reads_of(readers) if path[:2] == ("steps", step.name)]
    return {".".join(map(str, path)): to_json(reduce(_member, path[2:], output)) for path in sorted(paths)}


def _member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else value


def _identity(trial: Trial, heard: Heard) -> list[str]:
    """What in an answer tells one effect from another: its `id`, or else what the policy reads of it."""
    if isinstance(heard.output, dict) and heard.output.get("id") is not None:
        return [to_json(heard.output["id"])]
    used = _used(trial, heard.output) if trial.declared.kind is Kind.DO else {}
    return [value for value in used.values() if value != "null"]


DRILLS: dict[Drill, Callable[[Setup, Route], str]] = {
    Drill.UNCERTAIN_CALL: _uncertain_call,
    Drill.LOST_UNDO_REPLY: _lost_undo_reply,
    Drill.RESTART: _restart,
    Drill.CONCURRENT_CHANGE: _concurrent_change,
    Drill.IRREVERSIBLE_EFFECT: _irreversible_effect,
}
