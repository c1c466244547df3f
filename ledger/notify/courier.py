"""Sending what is in the outbox."""

import json
import logging
import threading
import time
import traceback
from collections import Counter
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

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
AT_ONCE = 32
# So that an address or a handler that hangs holds up no other.
AT_ONCE_FOR_EACH = 8

# One of the worker's task threads does the rounds; otherwise a dead address could occupy them all.
_on_the_round = threading.Lock()
_news = threading.Event()  # A sender has finished, or the bell has rung.


@duty(every=timedelta(seconds=1))
def ring_if_due() -> None:
    if _due().exists():
        bell.ring(bell.DELIVER)


def deliver_due(stopping: threading.Event) -> None:
    """Work until nothing is due or under way. If a thread already is, only tell it to look again."""
    _news.set()
    if not _on_the_round.acquire(blocking=False):
        return
    senders: list[Sender] = []
    try:
        while not stopping.is_set():
            _news.clear()
            senders = [sender for sender in senders if not sender.finished]
            counts = Counter(sender.delivery.url or sender.delivery.handler for sender in senders)
            crowded = [recipient for recipient, count in counts.items() if count >= AT_ONCE_FOR_EACH]
            if len(senders) < AT_ONCE and (delivery := _take(but_for=crowded)):
                senders.append(Sender(delivery))
                senders[-1].start()
            elif senders:
                release_connection()
                _news.wait(1)
            else:
                return
    finally:
        release_connection()
        give_up_at = time.monotonic() + TIMEOUT.total_seconds()
        for sender in senders:
            sender.join(max(give_up_at - time.monotonic(), 0))
        _on_the_round.release()


class Sender(threading.Thread):
    """A daemon, so that a handler that never returns cannot keep the worker from stopping."""

    def __init__(self, delivery: Delivery) -> None:
        super().__init__(name="courier", daemon=True)
        self.delivery, self.finished = delivery, False

    def run(self) -> None:
        try:
            _deliver(self.delivery)
        except Exception:
            about = {"run": self.delivery.run_id}
            logger.exception("A delivery was left for its lease to expire", extra=about)
        finally:
            release_connection()
            self.finished = True
            _news.set()


@transaction.atomic
def retry(actor: Actor, delivery_id: UUID) -> None:
    """Send a failing delivery now, even if it had been given up."""
    delivery = _locked(delivery_id)
    delivery.due_at = clock.now()
    delivery.save()
    audit.record(actor, "delivery.retry", target=str(delivery), run_id=delivery.run_id)
    bell.ring_on_commit(bell.DELIVER)


@transaction.atomic
def discard(actor: Actor, delivery_id: UUID, *, reason: str) -> None:
    delivery = _locked(delivery_id)
    audit.record(actor, "delivery.discard", target=str(delivery), reason=reason, run_id=delivery.run_id)
    delivery.delete()


def _locked(delivery_id: UUID) -> Delivery:
    """It may just have been delivered."""
    return get_object_or_404(Delivery.objects.select_for_update(), id=delivery_id)


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=clock.now())


@transaction.atomic
def _take(*, but_for: list[str]) -> Delivery | None:
    due = _due().exclude(url__in=but_for).exclude(handler__in=but_for)
    delivery = due.select_for_update(skip_locked=True).order_by("due_at").first()
    if delivery:
        if delivery.attempts and not delivery.problem:
            delivery.problem = "an attempt never finished"
        delivery.due_at = clock.now() + LEASE
        delivery.attempts += 1
        delivery.save(update_fields=["due_at", "attempts", "problem"])
    return delivery


def _deliver(delivery: Delivery) -> None:
    stored = Delivery.objects.filter(id=delivery.id)
    if problem := _hand_over(delivery) if delivery.handler else _post(delivery):
        logger.info("%s was not delivered: %s", delivery.event, problem, extra={"run": delivery.run_id})
        again_at = clock.now() + doubled(FIRST_BACKOFF, delivery.attempts - 1, LONGEST_BACKOFF)
        stored.update(problem=problem, due_at=again_at if delivery.attempts < MAX_ATTEMPTS else None)
    else:
        stored.delete()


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
        # The frames, but not the message, which may hold customer data or a secret.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.warning("Handler %s raised %s\n%s", delivery.handler, type(error).__name__, frames)
        return f"the handler raised {type(error).__name__}"
    return ""
