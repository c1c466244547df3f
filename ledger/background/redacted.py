"""Listing the redacted values of runs that were written before those values were known to be redacted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from time import monotonic
from uuid import UUID

from django.db import connection, transaction
from django.db.models.functions import Length

from ledger.background.duties import duty
from ledger.journal import chain
from ledger.models import Entry, PolicyVersion, RedactedValue, Run, UnreadRuns, Workflow
from ledger.policy.schema import Policy
from ledger.redaction import listing
from ledger.redaction.fields import Fields
from ledger.runtime.database import by_index
from ledger.signals import redaction_widened
from ledger.store import batches

# Erasures wait for a batch.
BATCH = 200
SHIFT_SECONDS = 5


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """A transaction for erasing or listing. Two erasures at once would each leave a value to the other."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock('ledger_redactedvalue'::regclass::oid::bigint)")
        yield


def read_again(workflow: Workflow, *, was: Policy) -> None:
    """After a publish. A name that it has added holds for the older runs too."""
    if Fields(workflow.spec.redact).names - Fields(was.redact).names:
        unread = [UnreadRuns(policy=each) for each in workflow.versions.order_by("-version").only("id")[1:]]
        UnreadRuns.objects.bulk_create(
            unread, update_conflicts=True, unique_fields=["policy"], update_fields=["before"]
        )
        transaction.on_commit(lambda: redaction_widened.send(Workflow, workflow=workflow), robust=True)


@duty(every=timedelta(seconds=2))
def read_older_runs() -> None:
    stop_at = monotonic() + SHIFT_SECONDS
    while monotonic() < stop_at and UnreadRuns.objects.exists():
        _read_batch()


@one_at_a_time()
def _read_batch() -> None:
    if not (unread := UnreadRuns.objects.select_for_update().order_by("-before").first()):
        return
    runs = Run.objects.filter(policy=unread.policy_id, id__lt=unread.before).order_by("-id")
    names = _names(unread.policy)
    with by_index():
        ids = list(runs.values_list("id", flat=True)[:BATCH]) if names else []
    if ids:
        _read(ids, names)
        unread.before = ids[-1]
        unread.save()
    else:
        unread.delete()


def complete(runs: Sequence[Run]) -> None:
    """List whatever these runs have that may not be listed yet."""
    unread = set(UnreadRuns.objects.values_list("policy", flat=True))
    for policy in (
        PolicyVersion.objects.filter(id__in={run.policy_id for run in runs})
        .select_related("workflow")
        .only("workflow__policy")
    ):
        names = _names(policy)
        if names and (policy.id in unread or names != Fields(policy.spec.redact).names):
            _read([run.id for run in runs if run.policy_id == policy.id], names)


def _names(policy: PolicyVersion) -> frozenset[str]:
    return Fields(policy.spec.redacted_under(policy.workflow.spec)).names


@by_index()
def _read(ids: list[UUID], names: frozenset[str]) -> None:
    sizes = Entry.objects.filter(run__in=ids, sealed__isnull=False).values_list("id", Length("sealed"))
    for batch in batches.by_size(sizes.order_by("run_id", "seq"), lambda entry: entry[1]):
        entries = Entry.objects.filter(id__in=[id for id, _ in batch]).order_by("run_id", "seq")
        rows: dict[tuple[UUID, UUID], RedactedValue] = {}
        for run_id, kind, sealed in entries.values_list("run", "kind", "sealed"):
            with suppress(ValueError):  # `sagaops verify` names a damaged payload. It must not stop the rest.
                for row in listing.rows_of(run_id, names, kind, chain.unseal(sealed or b"")):
                    rows.setdefault((run_id, row["digest"]), RedactedValue(**row))
        RedactedValue.objects.bulk_create(rows.values(), ignore_conflicts=True, batch_size=1000)
