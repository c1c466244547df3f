"""Taking an erased run's redacted values out of text that is not the run's own.

Typed text is masked before it is stored, so this finds only what is older than the value's listing.
"""

import json
from typing import Any
from urllib.parse import quote, quote_plus
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from ledger import store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry
from ledger.models import Delivery, Entry, Participant, RedactedValue, Workflow
from ledger.models.redaction import NO_RUN
from ledger.policy.values import to_json
from ledger.redaction import listing, typed
from ledger.rules.events import EventKind, Payload
from ledger.runtime import clock
from ledger.runtime.database import by_index
from ledger.signals import runs_erased

ENDS_A_PROPOSAL = (EventKind.APPROVED, EventKind.REJECTED, EventKind.PROPOSED, EventKind.CASE_OPENED)
# The audit log has each reason, but not the evidence beside it. This is what `evidence_by_wording` serves.
_WITH_EVIDENCE = """
    SELECT entry.run_id FROM unnest(%s::text[]) value, access_pieces(value) wanted, LATERAL (
        SELECT run_id FROM ledger_entry
        WHERE kind IN ('attested', 'proposed', 'masked') AND access_pieces(ledger_evidence(sealed)) @> wanted
        OFFSET 0
    ) entry
    WHERE wanted <> '{}'
"""


def forget_values(actor: Actor, run_ids: list[UUID]) -> None:
    """Once the runs are erased. A value that another run still holds waits for that run's erasure."""
    listed = RedactedValue.objects.filter(run__in=run_ids)
    elsewhere = RedactedValue.objects.filter(term=OuterRef("term")).exclude(term="").exclude(run__in=run_ids)
    with by_index():
        leaving = list(listed.exclude(term="").exclude(Exists(elsewhere)))
    terms = {each.term for each in leaving}
    spellings = terms | {spell(each.value) for each in leaving for spell in (str, quote, quote_plus)}
    entries = [each for each in audit.perhaps_holding(spellings) if _holds(each, terms)]
    runs_erased.send(actor, run_ids=run_ids, mentioning=entries, terms=terms)

    for run_id in sorted(
        {entry.run_id for entry in entries if entry.run_id} | _perhaps_in_evidence(spellings)
    ):
        _mask_run(run_id, terms)
    lasting = typed.terms_in([audit.lasting_text(entry) for entry in entries])
    for entry in entries:
        if not audit.lasting_text(entry):  # Then it is the reason that holds the value.
            audit.mask_reason(actor, entry)
    if terms:
        _mask_stops()

    kept = [
        RedactedValue(run_id=NO_RUN, digest=each.digest, term=each.term)
        for each in leaving
        if each.term in lasting
    ]
    RedactedValue.objects.bulk_create(kept, ignore_conflicts=True)
    with by_index():
        listed.delete()


@by_index()
def _perhaps_in_evidence(values: set[str]) -> set[UUID]:
    with connection.cursor() as cursor:
        cursor.execute(_WITH_EVIDENCE, [list(values)])
        return {run_id for (run_id,) in cursor.fetchall()}


def _holds(entry: AuditEntry, terms: set[str]) -> bool:
    return bool(typed.terms_in([entry.reason, audit.lasting_text(entry)]) & terms)


def _mask_run(run_id: UUID, terms: set[str]) -> None:
    """Replace each entry's words with a masked copy. What the run cannot do without becomes its own value."""
    with store.editing(run_id) as run:
        snapshot, progress = run.snapshot, run.snapshot.progress
        # A reason may have been sent to a participant, and a request must stay as it was sent.
        requests = [each.request for _, each in snapshot.calls() if each.request and progress.reason]
        needed: list[Any] = [[request.url, request.body, request.headers] for request in requests]
        worded = run.row.journal.filter(Q(kind=EventKind.MASKED) | ~Q(actor=""), seq__gt=1)
        for entry in worded.exclude(kind=EventKind.EVENT).order_by("seq"):  # That is data, as the input is.
            if not (entry.payload and typed.terms_in(words := entry.payload.head) & terms):
                continue
            if entry.kind == EventKind.AMENDED or _may_be_awaiting_approval(run, entry):
                needed.append(words)
                continue
            needed.append(words.get("output"))  # The step's record has it too.
            Entry.objects.filter(id=entry.id).update(sealed=None)
            copy = None if run.row.erased_at else Payload(typed.masked(words))
            author = entry.data.get("author", entry.actor)
            snapshot.record(EventKind.MASKED, clock.now(), payload=copy, entry=entry.seq, author=author)
        if snapshot.events:
            progress.stop_reason = typed.masked(progress.stop_reason)
            progress.reason = typed.masked(progress.reason)
    keep_masked(run_id, needed, terms)


def keep_masked(run_id: UUID, needed: Any, terms: set[str]) -> None:
    """For text that cannot be changed. The values in it are listed as this run's own, and go when it does."""
    held = [
        RedactedValue(**listing.row_of(run_id, text[start:end], term))
        for text, mentions in typed.mentions(typed.texts_in(needed)).items()
        for (start, end), term in mentions
        if term in terms
    ]
    RedactedValue.objects.bulk_create(held, ignore_conflicts=True)


def _may_be_awaiting_approval(run: store.Loaded, entry: Entry) -> bool:
    later = run.row.journal.filter(seq__gt=entry.seq, kind__in=ENDS_A_PROPOSAL)
    return entry.kind == EventKind.PROPOSED and run.snapshot.in_review and not later.exists()


def _mask_stops() -> None:
    typed.mask_column("halt_reason", Workflow.objects.all())
    typed.mask_column("pause_reason", Participant.objects.all())
    announced = list(Delivery.objects.filter(run_id=None).only("body"))
    bodies = [json.loads(each.body) for each in announced]
    for delivery, body, masked in zip(announced, bodies, typed.masked(bodies), strict=True):
        if masked != body:
            Delivery.objects.filter(id=delivery.id).update(body=to_json(masked))
