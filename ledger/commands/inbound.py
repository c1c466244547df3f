"""What participants tell us unasked: a callback is evidence, and a webhook only a reason to look."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.http import Http404

from ledger import callback_urls, clock, store
from ledger.api.problems import Problem
from ledger.calls import secrets, webhooks
from ledger.models import OperationKey, Run, Workflow
from ledger.policy.expressions import MissingValue, evaluate
from ledger.policy.limits import MAX_REPLY_BYTES
from ledger.policy.schema import Kind
from ledger.policy.values import parse_answer
from ledger.rules.events import EventKind
from ledger.rules.evidence import hear_callback
from ledger.rules.terms import Terms

# Counted from when the operation should have been confirmed. Banks return payments weeks later.
CALLBACK_LIFE = timedelta(days=30)


def callback(token: str, body: bytes) -> None:
    to = callback_urls.read(token)
    if not to or not Run.objects.filter(id=to.run_id).exists():
        raise Http404("This is not a callback address that was given out here.")
    message = _read(body)
    outcome = str(message.get("outcome")).strip().lower()
    if outcome not in ("done", "refused"):
        raise Problem.invalid(("outcome", "Must be done or refused"))

    with store.editing(to.run_id) as run:
        now, record = clock.now(), run.snapshot.steps.get(to.step)
        operation = record and record.operation(to.kind)
        attempts = [each for each in operation.attempts if each.issue == to.issue] if operation else []
        if not attempts:  # Only a ledger that was restored from a backup can have forgotten it.
            raise Problem(409, "The ledger has no record of this operation yet. Try again later.")
        terms = Terms.of(run.policy, to.step, to.kind)
        if now > attempts[-1].ends_at + terms.confirm_within + CALLBACK_LIFE:
            raise Problem(410, "This callback address has expired.")
        hear_callback(
            run.snapshot,
            run.policy,
            terms,
            issue=to.issue,
            done=outcome == "done",
            output=message.get("output"),
            body=body,
            now=now,
        )


def webhook(workflow: str, participant: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Whether it led to a lookup. Providers also send events about other things, and those are no error."""
    found = Workflow.objects.filter(name=workflow).first()
    contract = found.spec.participants.get(participant) if found else None
    if not contract or not contract.webhook:
        raise Http404("No policy declares a webhook at this address.")
    try:
        webhooks.verify(contract.webhook, headers, body)
    except webhooks.BadSignature as error:
        raise Problem(400, str(error)) from None
    except secrets.MissingSecret as error:  # Our fault, so the provider should try again.
        raise Problem(503, f"The webhook cannot be verified: {error}.") from None

    scope = {"body": _read(body), "headers": {name.lower(): value for name, value in headers.items()}}
    try:
        key = evaluate(contract.webhook.operation, scope)
    except MissingValue:
        return False
    named = OperationKey.objects.at(participant, key).first() if isinstance(key, str) else None
    return named is not None and _look_up(named)


def _look_up(named: OperationKey) -> bool:
    with store.editing(named.run_id) as run:
        terms = Terms.of(run.policy, named.step, Kind(named.operation))
        operation = run.snapshot.steps[named.step].operation(terms.kind)
        if not (operation and terms.call.lookup) or run.snapshot.progress.erased:
            return False
        operation.lookups_asked += 1
        run.snapshot.record(
            EventKind.WEBHOOK,
            clock.now(),
            step=named.step,
            operation=terms.kind,
            participant=terms.participant,
        )
    return True


def _read(body: bytes) -> dict[str, Any]:
    if len(body) > MAX_REPLY_BYTES:
        raise Problem(413, "The body is larger than 1 MB.")
    try:
        message = parse_answer(body)
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Problem(400, "The body must be a JSON object.")
    return message
