import hashlib

from django.conf import settings
from django.db import models
from django.urls import reverse


class Draft(models.Model):
    """One admin's unpublished policy for one workflow. It may have errors, but no credential."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    workflow = models.TextField()
    based_on = models.PositiveIntegerField()  # A version. 0 if the workflow had none.
    source = models.TextField()
    saved_at = models.DateTimeField()

    class Meta:
        ordering = ["workflow"]
        constraints = [models.UniqueConstraint(name="one_draft_per_admin", fields=["author", "workflow"])]

    def __str__(self) -> str:
        return f"{self.workflow} (draft)"

    def get_absolute_url(self) -> str:
        return reverse("draft", args=[self.workflow])

    @property
    def revision(self) -> str:
        """Names this very text. A form carries the one that its author saw."""
        return hashlib.sha256(self.source.encode()).hexdigest()
