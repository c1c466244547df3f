"""One verification of the whole ledger, and its record."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Exists, Max, OuterRef, Q, Value, When
from pydantic import ValidationError

from ledger import clock
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry
from ledger.models import Entry
from ledger.rules.events import EventKind
from review.integrity import checkpoints
from review.integrity.checkpoints import CheckpointFile, Seal
from review.integrity.replay import Finding
from review.integrity.runs import check_runs
from review.models import Checkpoint, Verification

# More than a page can usefully show. Every one is still reported as it is found.
MAX_KEPT = 200
AUDIT_BATCH = 2000
# The journal's times are read from the database's clock, but only this closely.
SKEW = timedelta(seconds=2 * clock.TOLERANCE_SECONDS)


class Verifier:
    """`on_progress` is told a stage, how much of it is done, and about how much there is."""

    def __init__(
        self,
        against: CheckpointFile | None = None,
        *,
        on_finding: Callable[[Finding], object] = lambda finding: None,
        on_progress: Callable[[str, int, int], object] = lambda stage, done, total: None,
    ) -> None:
        self.against, self.on_finding, self.on_progress = against, on_finding, on_progress
        self.result = Verification(runs=0, entries=0, audit_entries=0, alterations=0)
        self.result.against = against.heading.number if against else None

    def verify(self, actor: Actor) -> Verification:
        began, result = time.monotonic(), self.result
        kept: list[Finding] = []
        for stage in (self._runs, self._audit_log, self._checkpoints):
            for finding in stage():
                if finding not in kept:
                    result.alterations += 1
                    kept += [finding] if len(kept) < MAX_KEPT else []
                    self.on_finding(finding)
        result.at, result.actor, result.seconds = clock.now(), actor.name, time.monotonic() - began
        result.findings = [finding._asdict() for finding in kept]
        with transaction.atomic():
            result.save()
            audit.record(actor, "verify", data={"alterations": result.alterations, "against": result.against})
        return result

    def _runs(self) -> Iterator[Finding]:
        total = Entry.objects.aggregate(last=Max("id"))["last"] or 0
        for batch in check_runs():
            self.result.runs += batch.runs
            self.result.entries += batch.entries
            self.on_progress("Journals", self.result.entries, total)
            yield from batch.findings
        self.on_progress("Journals", self.result.entries, self.result.entries)

    def _audit_log(self) -> Iterator[Finding]:
        last, done = AuditEntry.objects.aggregate(last=Max("id"))["last"] or 0, 0
        erasure = Entry.objects.filter(
            run=OuterRef("run_id"), kind=EventKind.ERASED, at__gte=OuterRef("at") - SKEW
        )
        entries = AuditEntry.objects.filter(id__lte=last).order_by("id")
        # In a CASE, so that the journal is asked only about reasons that are gone.
        entries = entries.annotate(
            accounted_for=Case(
                When(~Q(reason_digest="") & Q(salt=""), then=Exists(erasure)), default=Value(True)
            )
        )
        while batch := list(entries.filter(id__gt=done)[:AUDIT_BATCH]):
            for entry in batch:
                if not audit.is_intact(entry):
                    yield Finding(f"Audit entry {entry.id}", "It does not match its hash.")
                elif not entry.accounted_for:
                    yield Finding(f"Audit entry {entry.id}", "Its reason is gone, with no erasure.")
            done = batch[-1].id
            self.result.audit_entries += len(batch)
            self.on_progress("Audit log", done, last)

    def _checkpoints(self) -> Iterator[Finding]:
        last = getattr(checkpoints.latest(), "number", 0)
        # The stored checkpoints up to this one are those of the file, and so are checked with it.
        vouched = 0
        for seal, digest in self.against or ():
            yield from seal.findings()
            if vouched == seal.number - 1:
                if Checkpoint.objects.filter(number=seal.number, digest=digest).exists():
                    vouched += 1
                else:
                    yield Finding(
                        f"Checkpoint {seal.number}", "The database no longer has the one in the file."
                    )
            self.on_progress("Checkpoint file", seal.number, self.result.against or 0)

        previous = ""
        for stored in checkpoints.stored(last):
            try:
                seal = Seal.model_validate_json(stored.seal)
                intact = seal.digest_after(previous) == stored.digest
                reach = seal.number, seal.entry_ids[1], seal.audit_ids[1]
            except ValidationError:
                intact = False
            if not intact or reach != (stored.number, stored.entry_id, stored.audit_id):
                yield Finding(f"Checkpoint {stored.number}", "It does not follow from the one before it.")
            elif stored.number > vouched:
                yield from seal.findings()
            previous = stored.digest
            self.on_progress("Checkpoints", stored.number, last)
