"""What each event says, and who is to hear it."""

import html
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.conf import settings

from ledger import bell, clock
from ledger.calls import python
from ledger.models import Delivery, Participant, Run, Workflow
from ledger.policy.schema import EventName, Policy
from ledger.policy.values import to_json


def about_run(event: EventName, run: Run, text: str, **more: Any) -> None:
    described = {
        "id": str(run.id),
        "workflow": run.workflow_id,
        "key": run.key,
        "state": run.state,
        "label": run.label,
        "url": f"{settings.SAGAOPS_URL}/runs/{run.id}",
    }
    data = {"run": described, **more}
    url = data.get("case", described)["url"]
    _post(event, [run.spec], data, f"{run.workflow_id} {run.key}: {text}", url, run_id=run.id)


def about_case(event: EventName, run: Run, case_id: UUID | str, text: str, **case: Any) -> None:
    url = f"{settings.SAGAOPS_URL}/cases/{case_id}"
    about_run(event, run, text, case={"id": str(case_id), "url": url, "team": run.spec.review.team, **case})


def workflow_halted(workflow: Workflow) -> None:
    data = {
        "workflow": {"name": workflow.name, "by": workflow.halted_by or None, "reason": workflow.halt_reason}
    }
    text = f"{workflow.name} is halted, and starts no runs. {workflow.halt_reason}"
    _post("workflow.halted", [workflow.spec], data, text, f"{settings.SAGAOPS_URL}/overview")


def participant_paused(participant: Participant) -> None:
    name, reason = participant.name, participant.pause_reason
    data = {"participant": {"name": name, "by": participant.paused_by or None, "reason": reason}}
    policies = [each.spec for each in Workflow.objects.all() if name in each.spec.participants]
    text = f"{name} is paused, and calls to it wait. {reason}"
    _post("participant.paused", policies, data, text, f"{settings.SAGAOPS_URL}/overview")


def _post(
    event: EventName,
    policies: Iterable[Policy],
    data: dict[str, Any],
    text: str,
    url: str,
    *,
    run_id: UUID | None = None,
) -> None:
    now = clock.now()
    bodies = {
        "json": to_json({"type": event, "timestamp": now.isoformat(), "data": data}),
        # Slack reads & < > as markup, by which a run's key could page a whole channel.
        "slack": to_json({"text": f"{html.escape(text, quote=False)} <{url}|Open in sagaops>"}),
    }
    shared: dict[str, Any] = {"event": event, "run_id": run_id, "created_at": now, "due_at": now}
    # Workflows that share a participant often share an address too, and it should hear of a pause once.
    by_address = {
        (target.url, target.format): Delivery(
            workflow=policy.workflow,
            url=target.url,
            secret=target.secret or "",
            body=bodies[target.format],
            **shared,
        )
        for policy in policies
        for target in policy.notify
        if target.events is None or event in target.events
    }
    handled = [Delivery(handler=name, body=bodies["json"], **shared) for name in python.handlers(event)]
    if Delivery.objects.bulk_create([*by_address.values(), *handled]):
        bell.ring_on_commit(bell.DELIVER)
