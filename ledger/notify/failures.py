"""The deliveries that have not got through."""

from django.db import transaction
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from ledger import bell, clock
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.models import Delivery

# Keeps one request to well under a second.
MAX_RETRIED = 10_000


def failing() -> QuerySet[Delivery]:
    # As a parameter, the empty string would hide from a prepared plan that the partial index serves.
    return Delivery.objects.filter(RawSQL("problem <> ''", (), BooleanField())).order_by("created_at", "id")


@transaction.atomic
def retry_all(actor: Actor) -> int:
    """For when a receiver is back after a long outage. The oldest go first; those already due are left."""
    now = clock.now()
    waiting = failing().exclude(due_at__lte=now).values("id")[:MAX_RETRIED]
    count = Delivery.objects.filter(id__in=waiting).update(due_at=now)
    audit.record(actor, "delivery.retry", target="all undelivered", data={"deliveries": count})
    bell.ring_on_commit(bell.DELIVER)
    return count
