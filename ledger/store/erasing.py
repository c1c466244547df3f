"""Removing ended runs' customer data. What happened stays, and so does the chain."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from ledger import chain
from ledger.models import Entry, OperationKey, SearchTerm
from ledger.models.identifiers import fold
from ledger.rules.events import EventKind, Word
from ledger.store.changes import Change, stage
from ledger.store.loading import STEP_RECORD, Loaded
from ledger.store.writing import commit


def erase(runs: Sequence[Loaded], word: Word, now: datetime) -> None:
    """The caller holds the runs' locks."""
    keys = {run.row.id: fold(run.row.key) for run in runs}
    _blank_operation_keys(list(keys))
    Entry.objects.filter(run__in=keys, sealed__isnull=False).update(sealed=None)
    SearchTerm.objects.filter(run__in=keys).delete()
    SearchTerm.objects.bulk_create(SearchTerm(term=term, run_id=id) for id, term in keys.items() if term)
    written = commit([_emptied(run, word, now) for run in runs])
    assert written == set(keys), "the rows are locked, so their fences hold"


def _emptied(run: Loaded, word: Word, now: datetime) -> Change:
    snapshot, progress = run.snapshot, run.snapshot.progress
    snapshot.input = snapshot.output = None
    progress.erased, progress.stop_reason, progress.reason = True, "", None
    for record, operation in snapshot.operations():
        record.output, record.resource = None, ""
        operation.request = operation.accepted = None
        call = run.policy.by_name[record.name].call(operation.kind)
        if not call or call.key or not operation.key.startswith(f"{run.row.workflow_id}:"):
            operation.key = ""  # A default key says no more than the run's own, which stays.
    snapshot.record(EventKind.ERASED, now, actor=word.by, payload=word.payload())
    run.row.attended |= bool(word.by)

    change = stage(run, None)
    for name, step in run.steps.items():  # No event names them, since none changes its state.
        step.resource = ""
        step.record = STEP_RECORD.dump_json(snapshot.steps[name], exclude_defaults=True).decode()
        change.steps[name] = step
    return change


def _blank_operation_keys(ids: list[UUID]) -> None:
    """Their digests stay, so that no other run can ever send them (rule 2)."""
    firsts = Entry.objects.filter(run__in=ids, data__has_key="new_key")
    built = firsts.exclude(data__has_key="key").values_list("sealed", flat=True)
    terms = [fold(chain.unseal(sealed).head["key"]) for sealed in built.iterator(chunk_size=20) if sealed]
    OperationKey.objects.filter(term__in=terms, run__in=ids).update(term="")
