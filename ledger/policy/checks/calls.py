"""One operation: what it sends, how its answers are judged, and its ways out of an unknown."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl

from ledger.policy.checks.credentials import check_fields, check_headers
from ledger.policy.checks.findings import Findings
from ledger.policy.checks.references import (
    ACCEPTED,
    ANSWER_ROOTS,
    CALLBACK,
    RUN_ROOTS,
    UNDOING,
    Sight,
    check_expression,
    check_template,
    reads_of,
    roots_of,
)
from ledger.policy.expressions import MissingValue, as_template, evaluate, leaves
from ledger.policy.problems import Path, excerpt, suggest
from ledger.policy.schema import (
    DEFAULT_PARTICIPANT,
    METHODS,
    Answers,
    Call,
    Kind,
    Lookup,
    Participant,
    Step,
    Target,
)

FINDINGS = ("done", "absent", "refused", "pending")
HTTP_ONLY = ("headers", "query", "form")
ROLES = {"do": ("do",), "undo": ("undo", "do"), "correct": ("undo", "do"), "lookup": ("lookup",)}


def check_call(found: Findings, index: int, step: Step, kind: Kind, call: Call) -> None:
    at: Path = ("steps", index, kind.value)
    forward = kind is Kind.DO
    sight = Sight((*RUN_ROOTS, "env"), index if forward else index + 1, UNDOING if forward else frozenset())
    if call.manual is not None:
        for key in sorted(call.model_fields_set - {"manual"}):
            found.error((*at, key), f"`{key}` has no effect on a manual task.", "Remove one of the two.")
        if "${" in call.manual:
            found.warn((*at, "manual"), "A manual task is shown as it is written.", "Nothing is filled in.")
        return

    sending = replace(sight.plus("operation"), unset=sight.unset | ACCEPTED)
    afterwards = replace(sending, unset=sight.unset | CALLBACK)
    _check_target(found, at, step, call, sending, afterwards)
    check_answers(found, (*at, "answers"), call.answers, afterwards)
    if call.key:
        _check_key(found, (*at, "key"), call.key, sight)
    if call.lookup:
        _check_target(found, (*at, "lookup"), step, call.lookup, afterwards, afterwards)
        _check_lookup(found, (*at, "lookup"), step, call.lookup, afterwards)
    _check_ways(found, at, step, call)


def _check_target(
    found: Findings, at: Path, step: Step, target: Target, sending: Sight, afterwards: Sight
) -> None:
    named = [key for key in (*METHODS, "python") if getattr(target, key) is not None]
    if not named:
        choices = "python" if isinstance(target, Lookup) else "python, manual"
        found.error(
            at, "This names nothing to call.", f"Give one of: {', '.join(METHODS)}, {choices}.", lacking=at
        )
    for key in named[1:]:
        found.error((*at, key), f"A call cannot be both `{named[0]}` and `{key}`.", "Keep one.")
    if target.python is not None:
        _check_action(found, at, target, target.python)
    elif target.method:
        _check_request(found, at, step, target, sending)
    for section in ("body", "form", "query"):
        check_template(found, (*at, section), getattr(target, section), sending)
        check_fields(found, (*at, section), getattr(target, section))
    check_template(found, (*at, "output"), as_template(target.output), afterwards.plus(*ANSWER_ROOTS))


def _check_action(found: Findings, at: Path, target: Target, name: str) -> None:
    for key in target.model_fields_set.intersection(HTTP_ONLY):
        found.error((*at, key), f"`{key}` has no effect on a Python action.", "Pass values in `body`.")
    if found.actions is None:
        return
    roles = ROLES[str(at[-1])]
    fitting = [action for action, role in found.actions.items() if role in roles]
    hint = suggest(name, fitting) if fitting else "List the module that registers it in SAGAOPS_ACTIONS."
    if name not in found.actions:
        found.error((*at, "python"), f"No action `{excerpt(name)}` is registered.", hint)
    elif name not in fitting:
        found.error(
            (*at, "python"), f"`{name}` is registered for `{found.actions[name]}`, not `{at[-1]}`.", hint
        )


def _check_request(found: Findings, at: Path, step: Step, target: Target, sight: Sight) -> None:
    here = (*at, target.method)
    route, _, query = target.path.partition("?")
    check_template(found, here, target.path, sight)
    check_headers(found, (*at, "headers"), target.headers, sight)
    check_fields(found, here, dict(parse_qsl(query)))
    if not route.startswith("/"):
        found.error(here, "A path starts with /.", "The scheme and host go in the participant's `url`.")
    elif "#" in route or {".", ".."} & set(route.split("/")):
        found.error(here, "A path cannot hold a #, or a . or .. segment.", "Write the path in full.")

    contract = found.policy.participants.get(step.participant or "")
    if step.participant is None:
        message = "An HTTP call needs a participant."
        found.error(at[:2], message, "Give the step a `participant` that has a `url`.", lacking=at[:2])
    elif contract and contract.url is None:
        home = ("participants", step.participant)
        found.error(home, "This participant is called over HTTP, but has no `url`.", "Add it.", lacking=home)
    if (
        contract
        and contract.oauth2
        and "authorization" in map(str.lower, {**contract.headers, **target.headers})
    ):
        found.error(at, "`oauth2` sets the Authorization header.", "Remove the header, or `oauth2`.")

    bodies = [key for key in ("body", "form") if getattr(target, key) is not None]
    if bodies and target.method == "get":
        found.error((*at, bodies[0]), "A GET has no body.", "Use `query`, or another method.")
    elif len(bodies) > 1:
        found.error((*at, "form"), "A call cannot have both `body` and `form`.", "Keep one.")
    for path, leaf in leaves({"form": target.form or {}, "query": target.query}, at):
        if leaf is None:
            found.error(path, "Only a JSON body can carry a null.", 'Write "" for an empty value.')


def check_answers(found: Findings, at: Path, answers: Answers, sight: Sight) -> None:
    verdicts: dict[int, str] = {}
    for verdict, proof in answers:
        if isinstance(proof, str):
            _check_test(found, (*at, verdict), proof, sight)
        elif proof:
            if twice := next((status for status in proof if status in verdicts), None):
                found.error((*at, verdict), f"{twice} is also listed as `{verdicts[twice]}`.", "Keep one.")
            verdicts |= dict.fromkeys(proof, verdict)


def _check_test(found: Findings, at: Path, test: str, sight: Sight) -> None:
    check_expression(found, at, test, sight.plus(*ANSWER_ROOTS))
    with suppress(MissingValue):
        if "body" in roots_of(as_template(test)) and evaluate(test, {"body": {}, "headers": {}}) is True:
            found.warn(
                at, "This test also holds for an empty answer.", "Test for what the answer does say, with ==."
            )


def _check_key(found: Findings, at: Path, key: str, sight: Sight) -> None:
    check_template(found, at, key, sight)
    reads = reads_of(key)
    varies = any(
        path[:1] in (("input",), ("steps",)) or path in (("run", "id"), ("run", "key")) for path in reads
    )
    if not varies:
        hint = "Include ${run.key}, or leave `key` out. A participant would take every run for the first."
        found.error(at, "This key does not vary by run.", hint)


def _check_lookup(found: Findings, at: Path, step: Step, lookup: Lookup, sight: Sight) -> None:
    for finding in FINDINGS:
        if (test := getattr(lookup, finding)) is not None:
            _check_test(found, (*at, finding), test, sight)
    if lookup.method and lookup.done is None:
        found.error(
            at, "A lookup needs a `done` test.", "Write one such as: body.state == 'captured'", lacking=at
        )
    if lookup.absent and roots_of(as_template(lookup.absent)) == {"status"}:
        hint = (
            "A wrong path or a proxy answers 404 too, and the call would be repeated. Test the body as well."
        )
        found.warn((*at, "absent"), "`absent` is judged on a bare 404.", hint)

    contract = _contract(found, step)
    if (lookup.absent or lookup.python) and contract and "settles_within" not in contract.model_fields_set:
        found.error(
            at,
            "A lookup that can find a call absent needs `settles_within` on the step's participant.",
            "State how long after a call ends it may still take effect.",
            lacking=("participants", step.participant) if step.participant else at[:2],
        )


def _check_ways(found: Findings, at: Path, step: Step, call: Call) -> None:
    ways, here = call.on_unknown or [], (*at, "on_unknown")
    if len(set(ways)) < len(ways):
        found.error(here, "A way is listed twice.", "List each once.")
    elif "review" in ways[:-1]:
        found.error(here, "Nothing is tried after `review`.", "Put it last.")
    if "lookup" in ways and not call.lookup:
        found.error(here, "There is no lookup to try.", "Give this call a `lookup`.", lacking=at)
    if "resend" in ways:
        _check_resend(found, here, step, call)
    elif not call.lookup and call.method != "get":
        hint = "Add a `lookup`, or `on_unknown: resend` if the participant honours keys."
        found.warn(at, "This write has no lookup: every timeout here needs a person.", hint, lacking=at)


def _check_resend(found: Findings, at: Path, step: Step, call: Call) -> None:
    contract = _contract(found, step)
    if contract is None:
        return
    if contract.idempotent_for is None:
        found.error(
            at,
            "`resend` needs `idempotent_for` on the step's participant.",
            "State how long it honours a key. If it does not, a resend could take effect twice.",
            lacking=("participants", step.participant) if step.participant else at[:2],
        )
    elif (call.timeout or contract.timeout) + contract.settles_within >= contract.idempotent_for:
        hint = "`idempotent_for` must be longer than `timeout` plus `settles_within`."
        found.warn(at, "There is never time to resend.", hint)
    elif call.retries == 0:
        found.warn(at, "A resend uses up a retry, and this call has none.", "Raise `retries`.")


def _contract(found: Findings, step: Step) -> Participant | None:
    """None if the step lacks the participant that it needs, which is reported once, elsewhere."""
    if step.participant:
        return found.policy.participants.get(step.participant)
    return None if any(call.method for kind in Kind if (call := step.call(kind))) else DEFAULT_PARTICIPANT
