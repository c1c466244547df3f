from collections import Counter

from django.db import models
from django.db.models import Q

from ledger.models import PolicyVersion
from ledger.models.base import choices
from ledger.simulator.drills import Cell, Drill, Mode, Sheet, Status


class DrillSheet(models.Model):
    """The results of one drill of one version. A real one fills in while a worker runs it."""

    policy = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="drill_sheets")
    mode = models.TextField(choices=choices(Mode))
    author = models.TextField()
    asked_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)  # If no worker has been heard from by then, it is given up.
    sample = models.TextField(blank=True)  # JSON, only until a worker takes it.
    cells = models.JSONField()  # Each as [step, drill, status, evidence], in order.
    leftovers = models.JSONField(default=list)
    problem = models.TextField(blank=True)  # Why it did not run to its end.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_drill_at_a_time", fields=["policy"], condition=Q(finished_at=None)
            ),
            models.CheckConstraint(
                name="a_sample_is_not_kept", condition=Q(sample="") | Q(started_at=None, finished_at=None)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.mode} drill {self.pk}"

    @staticmethod
    def cells_of(sheet: Sheet) -> list[list[str]]:
        return [[c.step, c.drill, c.status, c.evidence] for row in sheet.values() for c in row.values()]

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        rows: dict[str, list[Cell]] = {}
        for step, drill, status, evidence in self.cells:
            rows.setdefault(step, []).append(
                Cell(step, Drill(drill), Mode(self.mode), Status(status), evidence)
            )
        return [*rows.items()]

    @property
    def counts(self) -> list[tuple[Status, int]]:
        found = Counter(status for _, _, status, _ in self.cells)
        return [
            (status, found[status])
            for status in (Status.FAILED, Status.PENDING, Status.PASSED)
            if found[status]
        ]
