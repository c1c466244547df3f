"""What participants tell us unasked: a callback is evidence, and a webhook only a reason to look."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from ledger import clock, store
from ledger.callback_urls import Addressee
from ledger.models import OperationKey
from ledger.policy.expressions import MissingValue, evaluate
from ledger.policy.schema import Kind, Webhook
from ledger.rules.decisions import NotAllowed
from ledger.rules.events import EventKind
from ledger.rules.evidence import hear_callback
from ledger.rules.terms import Terms

# Counted from when the operation should have been confirmed. Banks return payments weeks later.
CALLBACK_LIFE = timedelta(days=30)


class Expired(NotAllowed):
    """A callback came after its address's life."""


def callback(to: Addressee, *, done: bool, output: Any, body: bytes) -> None:
    with store.editing(to.run_id) as run:
        now, record = clock.now(), run.snapshot.steps.get(to.step)
        operation = record and record.operation(to.kind)
        attempts = [each for each in operation.attempts if each.issue == to.issue] if operation else []
        if not attempts:  # Only a ledger that was restored from a backup can have forgotten it.
            raise NotAllowed("The ledger has no record of this operation yet. Try again later.")
        terms = Terms.of(run.policy, to.step, to.kind)
        if now > attempts[-1].ends_at + terms.confirm_within + CALLBACK_LIFE:
            raise Expired("This callback address has expired.")
        hear_callback(
            run.snapshot, run.policy, terms, issue=to.issue, done=done, output=output, body=body, now=now
        )


def webhook(participant: str, declared: Webhook, headers: Mapping[str, str], message: dict[str, Any]) -> bool:
    """Whether it led to a lookup. Providers also send events about other things, and those are no error."""
    scope = {"body": message, "headers": {name.lower(): value for name, value in headers.items()}}
    try:
        key = evaluate(declared.operation, scope)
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
