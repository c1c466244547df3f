from django.db import models


class Heartbeat(models.Model):
    """When a process of each kind last did its job."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"

    role = models.TextField(primary_key=True, choices=Role)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.role
