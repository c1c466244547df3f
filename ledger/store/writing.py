"""The statements that write runs.

Rows travel as JSON, so one prepared statement serves any batch. Payloads and records would swell in JSON and
be parsed twice, so they travel as they are, end to end in one value, and a row says where its own lies.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from django.db import connection, transaction
from django.db.models import QuerySet

from ledger import identity
from ledger.models import Run, Workflow
from ledger.rules.moves import Wait
from ledger.rules.next_move import next_move
from ledger.rules.states import ENDED
from ledger.runtime import clock, wakeups
from ledger.runtime.database import by_index
from ledger.signals import run_changed
from ledger.store import waiting
from ledger.store.changes import Change, EntryId, NewEntry, Row, stage
from ledger.store.loading import RUN_COLUMNS, Loaded, StepRow, keep, load, reload

_UPDATED = (
    *("id", "policy_id", "state", "case_id", "case_version", "seq", "head", "salt", "due_at", "lease"),
    *("held_by", "ended_at", "unknown_at", "attended", "erased_at"),
)

# Sibling CTEs run even when their run's does nothing, so each keeps to the ids that `written` returns.
_APPEND_ENTRIES = """
    INSERT INTO ledger_entry
        (run_id, seq, at, kind, step, operation, actor, run_state, step_state, data, sealed, digest, hash)
    SELECT run_id, seq, at, kind, step, operation, actor, run_state, step_state, data,
        substr(%(bulk)s, start, size), decode(digest, 'hex'), decode(hash, 'hex')
    FROM json_to_recordset(%(entries)s::json) AS new (
        run_id uuid, seq int, at timestamptz, kind text, step text, operation text, actor text,
        run_state text, step_state text, data jsonb, start int, size int, digest text, hash text
    )
    WHERE run_id IN (SELECT id FROM written)
"""
_LIST_REDACTED = """
    INSERT INTO ledger_redactedvalue (run_id, digest, value, term)
    SELECT run_id, digest, value, term
    FROM json_populate_recordset(NULL::ledger_redactedvalue, %(redacted)s::json)
    WHERE run_id IN (SELECT id FROM written)
    ON CONFLICT DO NOTHING
"""

_CREATE = f"""
    WITH written AS (
        INSERT INTO ledger_run (
            id, workflow_id, policy_id, key, input_digest, traceparent, state, progress, output_json,
            case_version, seq, head, salt, due_at, held_by, created_at, attended, tracestate
        )
        SELECT id, workflow_id, policy_id, key, decode(input_digest, 'hex'), traceparent, state, progress,
            output_json, 0, seq, decode(head, 'hex'), decode(salt, 'hex'), due_at, held_by, created_at, false,
            tracestate
        FROM json_to_recordset(%(runs)s::json) AS new (
            id uuid, workflow_id text, policy_id uuid, key text, input_digest text, traceparent text,
            state text, progress text, output_json text, seq int, head text, salt text, due_at timestamptz,
            held_by text, created_at timestamptz, tracestate text
        )
        ORDER BY workflow_id, key, id  -- Two batches that share keys take them in one order: no deadlock.
        ON CONFLICT (workflow_id, key) DO NOTHING
        RETURNING id
    ), entries AS ({_APPEND_ENTRIES}), redacted AS ({_LIST_REDACTED}), terms AS (
        INSERT INTO ledger_searchterm (term, run_id)
        SELECT term, run_id FROM json_to_recordset(%(terms)s::json) AS new (term text, run_id uuid)
        WHERE run_id IN (SELECT id FROM written)
    )
    SELECT id FROM written
"""

# A run that someone has locked is skipped like one that has changed, so it cannot hold up its batch.
_COMMIT = f"""
    WITH written AS (
        UPDATE ledger_run AS run SET
            policy_id = new.policy_id, state = new.state, progress = coalesce(new.progress, run.progress),
            output_json = coalesce(new.output_json, run.output_json), case_id = new.case_id,
            case_version = new.case_version, seq = new.seq, head = decode(new.head, 'hex'),
            due_at = new.due_at, lease = new.lease, held_by = new.held_by, ended_at = new.ended_at,
            unknown_at = new.unknown_at, attended = new.attended,
            erased_at = new.erased_at, salt = decode(new.salt, 'hex')
        FROM json_to_recordset(%(runs)s::json) AS new (
            id uuid, after_seq int, under_lease uuid, policy_id uuid, state text, progress text,
            output_json text, case_id uuid, case_version int, seq int, head text, due_at timestamptz,
            lease uuid, held_by text, ended_at timestamptz, unknown_at timestamptz, attended bool,
            erased_at timestamptz, salt text
        )
        WHERE run.id = ANY(ARRAY(
                SELECT id FROM ledger_run WHERE id = ANY(%(ids)s::uuid[]) FOR NO KEY UPDATE SKIP LOCKED
            ))
            AND run.id = new.id AND run.seq = new.after_seq AND run.lease IS NOT DISTINCT FROM new.under_lease
            AND %(database)s::text IN ('any', {identity.FINGERPRINT})
        RETURNING run.id
    ), entries AS ({_APPEND_ENTRIES}), redacted AS ({_LIST_REDACTED}), steps AS (
        INSERT INTO ledger_step (run_id, name, position, participant, state, resource, record)
        SELECT run_id, name, position, participant, state, resource,
            convert_from(substr(%(bulk)s, start, size), 'UTF8')
        FROM json_to_recordset(%(steps)s::json) AS new (
            run_id uuid, name text, position smallint, participant text, state text, resource text,
            start int, size int
        )
        WHERE run_id IN (SELECT id FROM written)
        ON CONFLICT (run_id, name) DO UPDATE
        SET state = excluded.state, resource = excluded.resource, record = excluded.record
    ), keys AS (
        INSERT INTO ledger_operationkey (term, digest, run_id, step, operation)
        -- An erased key has no term. One like it takes none either, and so still clashes with it.
        -- The lock waits for an erasure that is under way.
        SELECT coalesce((
            SELECT term FROM ledger_operationkey
            WHERE term IN ('', new.term) AND digest = new.digest FOR KEY SHARE
        ), term), digest, run_id, step, operation
        FROM json_populate_recordset(NULL::ledger_operationkey, %(keys)s::json) AS new
        WHERE run_id IN (SELECT id FROM written)
    )
    SELECT id FROM written
"""


def create(changes: Sequence[Change], terms: Mapping[UUID, Iterable[str]]) -> set[UUID]:
    """Insert new runs with their first entries, and give the ids of those whose keys were free."""
    bulk = bytearray()
    return _write(
        _CREATE,
        bulk=bulk,
        runs=[_columns(change.run.row) for change in changes],
        entries=[_placed(entry, "sealed", bulk) for change in changes for entry in change.entries],
        redacted=[row for change in changes for row in change.redacted],
        terms=[{"term": term, "run_id": run_id} for run_id, found in terms.items() for term in found],
    )


def commit(changes: Sequence[Change], *, if_sure: bool = False) -> set[UUID]:
    """Write one change for each of several runs, and give the ids of those that passed their fence.

    A worker's moves are `if_sure`: written only to the database in which this process last found no doubt.
    """
    assert len({change.run.row.id for change in changes}) == len(changes), "one change for each run"
    noteworthy, bulk = any(change.noteworthy for change in changes), bytearray()
    with transaction.atomic(savepoint=False) if noteworthy else nullcontext():
        written = _write(
            _COMMIT,
            database=identity.fingerprint() if if_sure else "any",
            ids="{" + ",".join(change.run.snapshot.id for change in changes) + "}",
            bulk=bulk,
            runs=[_update_of(change) for change in changes],
            entries=[_placed(entry, "sealed", bulk) for change in changes for entry in change.entries],
            steps=[_placed(step, "record", bulk) for change in changes for step in change.steps.values()],
            redacted=[row for change in changes for row in change.redacted],
            keys=[key for change in changes for key in change.keys],
        )
        passed = [change for change in changes if change.run.row.id in written]
        if if_sure:
            _remember_last_entry(passed)
        if at_rest := [change.run.snapshot.id for change in passed if change.comes_to_rest]:
            transaction.on_commit(partial(waiting.announce, at_rest))
        for change in passed:
            if change.noteworthy:
                run_changed.send(Run, change=change)
    return written


def commit_with_creation(runs: Sequence[Loaded]) -> None:
    """What their snapshots have recorded since their first entries, in the transaction that inserts them."""
    now = clock.now()
    written = commit([stage(run, _what_follows(run, now)) for run in runs])
    assert len(written) == len(runs), "nobody else can see the rows yet"


@by_index()
def has_landed(entry: EntryId) -> bool:
    """Whether it is in the journal, as after a commit whose connection was lost."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM ledger_entry WHERE run_id = %s AND seq = %s AND hash = %s", entry)
        return bool(cursor.fetchone())


def mend(runs: Sequence[Loaded]) -> None:
    """Commit the case of each run that proves to be damaged. The caller holds their locks."""
    if changes := [stage(run, None) for run in runs if run.snapshot.events]:
        commit(changes)


@contextmanager
def editing(run_id: UUID, *, often: bool = False) -> Iterator[Loaded]:
    """Lock a run, for anyone but its worker, and commit whatever the block records on its snapshot.

    A worker that has the run keeps it, and finds the new entries. An edit that may come `often`, as for each
    item of a list, leaves the run in memory for the next. So its snapshot must not be used after the block.
    """
    with transaction.atomic():
        run = reload(run_id) if often else load(run_id, lock=True)
        mend([run])  # First, so that whatever a person saw of it is out of date.
        yield run
        if run.snapshot.events:
            now, was_due_at = clock.now(), run.row.due_at
            run.latest_policy = Workflow.objects.only("policy").get(name=run.row.workflow_id).spec
            then = None if run.row.lease else _what_follows(run, now)
            written = commit([stage(run, then)])
            assert written, "the row is locked, so its fence holds"
            until = then.until if then else None
            if until == now or (until and until != was_due_at and until <= now + run.time_to_gather):
                wakeups.wake_workers_on_commit()
        if often:  # Under the lock, or the next edit might miss it.
            keep(run)


def wake(runs: QuerySet[Run], *, limit: int) -> int:
    """Make held runs due, oldest first. One whose hold still applies will only be held again."""
    with transaction.atomic():
        chosen = runs.filter(lease=None).select_for_update(no_key=True, skip_locked=True)
        ids = list(chosen.order_by("workflow_id", "id").values_list("id", flat=True)[:limit])
        if ids:
            wakeups.wake_workers_on_commit()
        return Run.objects.filter(id__in=ids).update(due_at=clock.now(), held_by="")


def _remember_last_entry(written: Iterable[Change]) -> None:
    """One stands for the whole commit. A database that later lacks it has lost what a call may follow."""
    if last := next(filter(None, (change.last_entry for change in written)), None):
        transaction.on_commit(partial(identity.remember, *last))


def _what_follows(run: Loaded, now: datetime) -> Wait:
    """A run at rest needs a worker only if the edit gave it something to do."""
    snapshot = run.snapshot
    if snapshot.in_review or snapshot.state in ENDED:
        move = next_move(snapshot, run.policy, now=now)
        if isinstance(move, Wait):
            return move
    if gather := run.time_to_gather:
        return Wait(min(now + gather, run.row.due_at or now + gather))
    return Wait(now)


def _columns(row: Run) -> Row:
    columns = vars(row)
    return {name: columns[name] for name in RUN_COLUMNS}


def _update_of(change: Change) -> Row:
    """What is left out is null. For the two large columns, that means as they were."""
    columns = vars(change.run.row)
    update = {name: value for name in _UPDATED if (value := columns[name]) is not None}
    if columns["progress"] != change.progress_before:
        update["progress"] = columns["progress"]
    if columns["output_json"] != change.output_before:
        update["output_json"] = columns["output_json"]
    return update | {"after_seq": change.after_seq, "under_lease": change.under_lease}


def _placed(row: NewEntry | StepRow, large: str, bulk: bytearray) -> Row:
    """The row, with its large column moved to the end of `bulk`."""
    columns = vars(row).copy()
    if (value := columns.pop(large)) is not None:
        start = len(bulk)
        bulk += value.encode() if isinstance(value, str) else value
        columns["start"], columns["size"] = start + 1, len(bulk) - start
    return columns


@by_index()
def _write(statement: str, **params: Any) -> set[UUID]:
    as_json: dict[str, Any] = {
        name: value if isinstance(value, str | bytearray) else orjson.dumps(value, default=bytes.hex).decode()
        for name, value in params.items()
    }
    with connection.cursor() as cursor:
        cursor.execute(statement, as_json)
        return {run_id for (run_id,) in cursor.fetchall()}
