"""A policy reworded for the fake participants: nothing that needs input, and all that decides recovery."""

from ledger.policy.checks.references import reads_of
from ledger.policy.schema import Answers, Call, Kind, Lookup, Policy, Step
from ledger.rules.preview import amended
from ledger.simulator.books import LOOKUP_TESTS

URL = "http://participant.invalid"
# What a step of Python calls is called, where it names no participant.
APPLICATION = "the application"
# A Python lookup gives these findings by what it returns or raises, with no test.
PYTHON_FINDINGS = ("done", "absent", "refused")


def stand_in(policy: Policy) -> Policy:
    """Every condition holds, every value is there, and each answer means what its status says."""
    participants = {
        step.participant or APPLICATION: policy.participant_of(step).model_copy(
            update={"url": URL, "headers": {}, "answers": Answers()}
        )
        for step in policy.steps
    }
    return amended(
        policy, participants=participants, steps=[_step(step) for step in policy.steps], output=None
    )


def _step(step: Step) -> Step:
    own = f"${{steps.{step.name}.id}}"
    aimed = {Kind.DO: False, Kind.UNDO: _undo_is_aimed(step), Kind.CORRECT: True}
    calls = {
        kind.value: _call(call, {"of": own} if aimed[kind] else None)
        for kind in Kind
        if (call := step.call(kind))
    }
    participant, resource = step.participant or APPLICATION, step.resource and own
    return step.model_copy(update={**calls, "participant": participant, "when": None, "resource": resource})


def _undo_is_aimed(step: Step) -> bool:
    """Whether the undo says what its own step made. A Python one is handed that."""
    undo = step.call(Kind.UNDO)
    if not undo or not undo.method:
        return True
    reads = reads_of([undo.path, undo.query, undo.body, undo.form, undo.headers])
    resource = reads_of(step.resource)
    return any(path[:2] == ("steps", step.name) for path in reads) or bool(resource and resource <= reads)


def _call(call: Call, body: dict[str, str] | None) -> Call:
    if call.manual:
        return call
    kept = ("timeout", "retries", "backoff", "confirm_within", "on_unknown")
    return Call(
        post="/jobs",
        body=body,
        lookup=call.lookup and _lookup(call.lookup),
        **{name: getattr(call, name) for name in kept},
    )


def _lookup(lookup: Lookup) -> Lookup:
    tests = {
        finding: test
        for finding, test in LOOKUP_TESTS.items()
        if getattr(lookup, finding) or (lookup.python and finding in PYTHON_FINDINGS)
    }
    kept = {"timeout": lookup.timeout, "tries": lookup.tries, "every": lookup.every}
    return Lookup.model_validate({"get": "/jobs/${operation.key}", **kept, **tests})
