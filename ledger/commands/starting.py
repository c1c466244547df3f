"""Starting runs. A run key starts work once (rule 12)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db import transaction

from ledger import bell, clock, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.calls.client import TRACEPARENT
from ledger.models import Run, Workflow
from ledger.models.identifiers import fold
from ledger.models.workflow import spec_of
from ledger.policy.expressions import leaves
from ledger.policy.limits import MAX_RUN_KEY_CHARS
from ledger.policy.problems import excerpt
from ledger.policy.schema import Policy
from ledger.policy.values import BadInput, canonical, check_input, to_json
from ledger.rules.decisions import NotAllowed
from ledger.rules.events import EventKind, Payload
from ledger.rules.moves import Wait
from ledger.rules.snapshot import Snapshot
from ledger.store import Change, Loaded

MAX_BATCH = 1000
# A search field that holds a long list would otherwise write a row for each item.
MAX_SEARCH_TERMS = 50


@dataclass(frozen=True, slots=True)
class Order:
    """A request for a run."""

    workflow: str
    key: str
    input: Any

    @property
    def name(self) -> tuple[str, str]:
        return self.workflow.strip().lower(), self.key.strip()

    def digest(self) -> bytes:
        # With the run's name in it, no table of common inputs can be looked up after an erasure.
        return sha256(canonical([*self.name, self.input])).digest()


@dataclass(frozen=True, slots=True)
class Started:
    run: Run
    created: bool


def start(actor: Actor, order: Order, *, traceparent: str = "") -> Started:
    """Raises BadInput, or NotAllowed if the key has been used with other input."""
    (result,) = start_many(actor, [order], traceparent=traceparent)
    if isinstance(result, Exception):
        raise result
    return result


def start_many(
    actor: Actor, orders: Sequence[Order], *, traceparent: str = ""
) -> list[Started | BadInput | NotAllowed]:
    """A result for each order, in one commit. One that is refused holds up no other."""
    policies = dict(Workflow.objects.values_list("name", "policy"))
    traceparent = traceparent if TRACEPARENT.fullmatch(traceparent) else ""
    drafts: list[Change | BadInput] = []
    for order in orders:
        try:
            drafts.append(_draft(actor, order, policies, traceparent))
        except BadInput as refusal:
            drafts.append(refusal)

    changes = [draft for draft in drafts if isinstance(draft, Change)]
    with transaction.atomic():
        created = store.create(changes, {change.run.row.id: _terms(change.run) for change in changes})
        if created:
            _audit(actor, [change.run.row for change in changes if change.run.row.id in created])
            bell.ring_on_commit()

    def is_new(draft: Change | BadInput) -> bool:
        return isinstance(draft, Change) and draft.run.row.id in created

    earlier = _runs_named(
        {order.name for order, draft in zip(orders, drafts, strict=True) if not is_new(draft)}
    )
    return [
        Started(draft.run.row, created=True)
        if isinstance(draft, Change) and is_new(draft)
        else _replay(order, earlier.get(order.name), draft)
        for order, draft in zip(orders, drafts, strict=True)
    ]


def _draft(actor: Actor, order: Order, policies: Mapping[str, UUID], traceparent: str) -> Change:
    workflow, key = order.name
    if workflow not in policies:
        raise BadInput([("workflow", f"No workflow is named {excerpt(workflow)}. Publish its policy first.")])
    if not 0 < len(key) <= MAX_RUN_KEY_CHARS or not key.isprintable():
        raise BadInput([("key", f"Must be 1 to {MAX_RUN_KEY_CHARS} printable characters.")])
    check_input(spec_of(policies[workflow]), order.input)

    now = clock.now()
    row = Run(
        id=clock.id_at(now),
        workflow_id=workflow,
        policy_id=policies[workflow],
        key=key,
        input_digest=order.digest(),
        traceparent=traceparent,
        created_at=now,
    )
    run = Loaded(row)
    run.snapshot = Snapshot(str(row.id), key, order.input)
    run.snapshot.record(
        EventKind.STARTED,
        now,
        actor=actor.name,
        payload=Payload(body=to_json(order.input).encode()),
        workflow=workflow,
        key=key,
        policy=str(row.policy_id),
    )
    return store.stage(run, Wait(now))


def _terms(run: Loaded) -> set[str]:
    values = _search_values(run.policy, run.snapshot.input)[:MAX_SEARCH_TERMS]
    return {term for value in (run.row.key, *values) if (term := fold(str(value)))}


def _search_values(policy: Policy, input: Any) -> list[Any]:
    """A field may be nested, as in `customer.id`, and may hold a list."""
    return [
        value
        for path, value in (leaves(input) if policy.search else ())
        if ".".join(key for key in path if isinstance(key, str)) in policy.search
        and not isinstance(value, bool | None)
    ]


def _audit(actor: Actor, runs: list[Run]) -> None:
    if len(runs) == 1:
        audit.record(actor, "run.start", target=str(runs[0]), run_id=runs[0].id)
    else:  # Each run's own journal names who started it.
        workflows = ", ".join(sorted({run.workflow_id for run in runs}))
        span = {"runs": len(runs), "first": runs[0].id, "last": runs[-1].id}
        audit.record(actor, "run.start", target=workflows, data=span)


def _runs_named(names: set[tuple[str, str]]) -> dict[tuple[str, str], Run]:
    workflows, keys = {workflow for workflow, _ in names}, {key for _, key in names}
    return {
        (run.workflow_id, run.key): run for run in Run.objects.filter(workflow__in=workflows, key__in=keys)
    }


def _replay(order: Order, earlier: Run | None, draft: Change | BadInput) -> Started | BadInput | NotAllowed:
    """A replay is honoured even if today's policy would refuse its input."""
    if earlier and bytes(earlier.input_digest) == order.digest():
        return Started(earlier, created=False)
    if isinstance(draft, BadInput):
        return draft
    return NotAllowed(f"The key {excerpt(order.name[1])} has already started a run with other input.")
