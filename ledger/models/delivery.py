from uuid import uuid4

from django.db import models
from django.db.models import Q


class Delivery(models.Model):
    """The outbox: one event, for one address or Python handler. Deleted once it is delivered."""

    id = models.UUIDField(primary_key=True, default=uuid4)  # The `webhook-id` of every attempt.
    event = models.TextField()
    workflow = models.TextField(blank=True)
    run_id = models.UUIDField(null=True, db_index=True)
    # An address and a secret stay templates, and are filled in at send time.
    url = models.TextField(blank=True)
    secret = models.TextField(blank=True)
    handler = models.TextField(blank=True)
    body = models.TextField()
    created_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True)  # Null once it has been given up.
    attempts = models.IntegerField(default=0)
    problem = models.TextField(blank=True)  # Why the last attempt failed.

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(name="delivery_due", fields=["due_at"], condition=Q(due_at__isnull=False)),
            models.Index(name="delivery_failing", fields=["created_at", "id"], condition=~Q(problem="")),
        ]

    def __str__(self) -> str:
        return f"{self.event} to {self.url or self.handler}"
