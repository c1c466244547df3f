"""Sending what is in the outbox."""

import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from ledger import bell, calls, clock
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.calls import python, secrets, webhooks
from ledger.calls.failures import NotSent
from ledger.database import release_connection
from ledger.duties import duty
from ledger.models import Delivery
from ledger.policy.messages import Request
from ledger.policy.schema import DEFAULT_PARTICIPANT
from ledger.rules.terms import doubled

logger = logging.getLogger(__name__)

TIMEOUT = timedelta(seconds=10)
# After this, a delivery that some worker took and never reported on is taken again.
LEASE = timedelta(minutes=1)
FIRST_BACKOFF = timedelta(seconds=2)
LONGEST_BACKOFF = timedelta(hours=1)
# About three days in all, which outlasts a long weekend's outage.
MAX_ATTEMPTS = 80
AT_ONCE = 16

# One of the worker's task threads does the rounds; otherwise a dead address could occupy them all.
_on_the_round = threading.Lock()


@duty(every=timedelta(seconds=1))
def ring_if_due() -> None:
    if _due().exists():
        bell.ring(bell.DELIVER)


def deliver_due(stopping: threading.Event) -> None:
    if not _on_the_round.acquire(blocking=False):
        return
    free = threading.Semaphore(AT_ONCE)
    try:
        with ThreadPoolExecutor(AT_ONCE, thread_name_prefix="courier") as senders:
            while free.acquire() and not stopping.is_set() and (delivery := _take()):
                release_connection()
                senders.submit(_deliver, delivery).add_done_callback(lambda _: free.release())
    finally:
        release_connection()
        _on_the_round.release()


@transaction.atomic
def retry(actor: Actor, delivery_id: UUID) -> None:
    """Send a failing delivery now, even if it had been given up."""
    delivery = Delivery.objects.select_for_update().get(id=delivery_id)
    delivery.due_at = clock.now()
    delivery.save()
    audit.record(actor, "delivery.retry", target=str(delivery), run_id=delivery.run_id)
    bell.ring_on_commit(bell.DELIVER)


@transaction.atomic
def discard(actor: Actor, delivery_id: UUID, *, reason: str) -> None:
    delivery = Delivery.objects.select_for_update().get(id=delivery_id)
    audit.record(actor, "delivery.discard", target=str(delivery), reason=reason, run_id=delivery.run_id)
    delivery.delete()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=clock.now())


@transaction.atomic
def _take() -> Delivery | None:
    delivery = _due().select_for_update(skip_locked=True).order_by("due_at").first()
    if delivery:
        delivery.due_at = clock.now() + LEASE
        delivery.attempts += 1
        delivery.save(update_fields=["due_at", "attempts"])
    return delivery


def _deliver(delivery: Delivery) -> None:
    stored = Delivery.objects.filter(id=delivery.id)
    try:
        if problem := _hand_over(delivery) if delivery.handler else _post(delivery):
            logger.info("%s was not delivered: %s", delivery.event, problem, extra={"run": delivery.run_id})
            again_at = clock.now() + doubled(FIRST_BACKOFF, delivery.attempts - 1, LONGEST_BACKOFF)
            stored.update(problem=problem, due_at=again_at if delivery.attempts < MAX_ATTEMPTS else None)
        else:
            stored.delete()
    except Exception:
        logger.exception("A delivery was left for its lease to expire", extra={"run": delivery.run_id})
    finally:
        release_connection()


def _post(delivery: Delivery) -> str:
    """Why it failed, or nothing."""
    headers = {"Content-Type": "application/json"}
    try:
        url = secrets.reveal(delivery.url)
        if delivery.secret:
            headers |= webhooks.sign(delivery.secret, str(delivery.id), delivery.body)
    except NotSent as error:
        return str(error)
    request = Request("POST", url, headers, delivery.body)
    reply = calls.send(request, DEFAULT_PARTICIPANT, deadline=time.monotonic() + TIMEOUT.total_seconds())
    return reply.problem or ("" if 200 <= (reply.status or 0) < 300 else f"it answered {reply.status}")


def _hand_over(delivery: Delivery) -> str:
    handler = python.handlers(delivery.event).get(delivery.handler)
    if not handler:
        return "no module in SAGAOPS_ACTIONS registers this handler"
    try:
        handler(json.loads(delivery.body))
    except Exception as error:
        logger.warning("Handler %s failed", delivery.handler, exc_info=True)
        return f"the handler raised {type(error).__name__}"
    return ""
