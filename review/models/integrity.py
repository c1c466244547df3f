import pgtrigger
from django.db import models


class Checkpoint(models.Model):
    """Seals the journal and audit entries that were written since the checkpoint before it."""

    number = models.IntegerField(primary_key=True)  # From 1, with no gaps.
    at = models.DateTimeField()
    # The ids that it reaches.
    entry_id = models.BigIntegerField()
    audit_id = models.BigIntegerField()
    seal = models.TextField()  # A line of the checkpoint file; see `review.integrity.checkpoints`.
    digest = models.TextField()  # Covers every earlier checkpoint too.

    class Meta:
        triggers = [
            pgtrigger.Protect(name="checkpoint_is_final", operation=pgtrigger.Update | pgtrigger.Delete)
        ]

    def __str__(self) -> str:
        return f"checkpoint {self.number}"


class Verification(models.Model):
    """What one `sagaops verify` found."""

    at = models.DateTimeField()
    actor = models.TextField()
    seconds = models.FloatField()
    runs = models.BigIntegerField()
    entries = models.BigIntegerField()
    audit_entries = models.BigIntegerField()
    against = models.IntegerField(null=True)  # The number of the checkpoint that was brought in a file.
    alterations = models.BigIntegerField()
    findings = models.JSONField()  # The first of them.

    def __str__(self) -> str:
        return f"verification of {self.at}"
