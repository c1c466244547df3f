"""Checking stored runs against their journals, a batch at a time."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import orjson
from django.db import connection, transaction
from psycopg.rows import RowFactory, args_row, dict_row, tuple_row
from psycopg.types.json import set_json_loads

from ledger import chain
from ledger.commands.starting import Order
from ledger.models import PolicyVersion
from ledger.store.loading import STEP_RECORD
from review.integrity.replay import Finding, Link, Replay

# Their inputs and step records are in memory together.
BATCH = 250
FIRST, LAST = str(UUID(int=0)), str(UUID(int=2**128 - 1))

Policies = dict[str, tuple[str, int]]  # Workflow and version, by id.

_RUNS = """
    SELECT id::text, workflow_id AS workflow, key, state, seq AS entries, encode(head, 'hex') AS head,
        case_id::text AS "case", created_at, ended_at, erased_at, policy_id::text AS policy, attended,
        input_digest
    FROM ledger_run run WHERE run.id >= %s::uuid ORDER BY run.id LIMIT %s
"""
# The database hashes the payloads, so that only inputs have to travel.
_ENTRIES = """
    SELECT run_id::text, seq, at, kind, step, operation, actor, run_state, step_state, data, digest, hash,
        CASE WHEN sealed IS NOT NULL THEN sha256(sealed) END, CASE WHEN seq = 1 THEN sealed END
    FROM ledger_entry entry WHERE entry.run_id BETWEEN %s::uuid AND %s::uuid ORDER BY entry.run_id, seq
"""
_STEPS = (
    "SELECT run_id::text, name, state, record FROM ledger_step WHERE run_id BETWEEN %s::uuid AND %s::uuid"
)
_CASES = """
    SELECT run_id::text, id::text, opened_at, owner, resolved_at, resolved_by
    FROM review_case WHERE run_id BETWEEN %s::uuid AND %s::uuid
"""


@dataclass(frozen=True)
class Batch:
    runs: int
    entries: int
    findings: list[Finding]


@dataclass(slots=True)
class StoredEntry(Link):
    digest_now: bytes | None  # Of the payload that it holds today.
    sealed_input: bytes | None


@dataclass(slots=True)
class Stored:
    """All that the database holds under one run's id. Any part of it may be missing."""

    row: dict[str, Any] | None = None
    entries: list[StoredEntry] = field(default_factory=list)
    steps: list[tuple[str, str, str]] = field(default_factory=list)  # Name, state and record.
    cases: dict[str, dict[str, Any]] = field(default_factory=dict)


def check_runs() -> Iterator[Batch]:
    """The batches' ranges of ids leave no gaps, so they also meet what a deleted run left behind."""
    start: str | None = FIRST
    while start:
        found, policies, start = _read_from(start)
        findings = [finding for id, stored in found.items() for finding in _check(id, stored, policies)]
        yield Batch(len(found), sum(len(stored.entries) for stored in found.values()), findings)


def _read_from(start: str) -> tuple[dict[str, Stored], Policies, str | None]:
    found: dict[str, Stored] = defaultdict(Stored)
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        # One snapshot for a batch, so a run that moves meanwhile raises no alarm. One for the whole ledger
        # would keep vacuum from the engine's tables for minutes.
        if outermost:
            connection.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        rows = _fetch(_RUNS, start, BATCH + 1, shape=dict_row)
        following = rows.pop()["id"] if len(rows) > BATCH else None
        ids = start, str(UUID(int=UUID(following).int - 1)) if following else LAST
        for row in rows:
            found[row["id"]].row = row
        for entry in _fetch(_ENTRIES, *ids, shape=args_row(StoredEntry)):
            found[entry.run_id].entries.append(entry)
        for run_id, name, state, record in _fetch(_STEPS, *ids, shape=tuple_row):
            found[run_id].steps.append((name, state, record))
        for case in _fetch(_CASES, *ids, shape=dict_row):
            found[case["run_id"]].cases[case["id"]] = case
        pinned = PolicyVersion.objects.filter(id__in={row["policy"] for row in rows})
        policies = {
            str(id): (name, number) for id, name, number in pinned.values_list("id", "workflow", "version")
        }
    return found, policies, following


def _fetch(query: str, *params: object, shape: RowFactory[Any]) -> list[Any]:
    # In binary, since Django reads a time from text in Python, at the cost of hashing its whole entry.
    cursor = connection.connection.cursor(row_factory=shape, binary=True)
    set_json_loads(_data, cursor)
    with connection.wrap_database_errors, cursor:
        # Planned afresh, since only the ids tell how narrow the range is.
        return cursor.execute(query, params, prepare=False).fetchall()


def _data(text: bytes | str) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:  # PostgreSQL takes larger numbers than we ever write. The entry will fail its hash.
        return None


def _check(id: str, stored: Stored, policies: Policies) -> list[Finding]:
    replay, row = Replay(), stored.row
    for entry in stored.entries:
        replay.read(entry)
    if row:
        problems = replay.against(row, {name: state for name, state, _ in stored.steps}, stored.cases)
        if replay.seq:
            problems += _payloads(stored, replay)
            problems += _records(stored)
            problems += _origin(row, stored.entries[0], replay, policies)
    else:
        problems = ["The run was deleted."]
    named = replay.start if "key" in replay.start else row
    subject = f"{named.get('workflow')}/{named['key']}" if named else "A run"
    return [Finding(subject, problem, id) for problem in problems]


def _payloads(stored: Stored, replay: Replay) -> Iterator[str]:
    for entry in stored.entries:
        if entry.seq <= replay.erased_up_to:
            if entry.digest_now:
                yield f"Entry {entry.seq} has a payload, though it was erased."
        elif entry.digest_now != entry.digest:
            how = "was altered" if entry.digest_now else "is gone, with no erasure"
            yield f"The payload of entry {entry.seq} {how}."


def _records(stored: Stored) -> Iterator[str]:
    """The engine acts on a step's record, of which its state is only a summary."""
    for name, state, record in stored.steps:
        try:
            if (recorded := STEP_RECORD.validate_json(record).state) != state:
                yield f"The {name} step is given as {state}, but its record says {recorded}."
        except ValueError:
            yield f"The record of the {name} step cannot be read."


def _origin(row: dict[str, Any], first: StoredEntry, replay: Replay, policies: Policies) -> Iterator[str]:
    workflow, version = policies.get(row["policy"], ("", 0))
    if workflow != replay.start.get("workflow") or (
        version != replay.repinned_to if replay.repinned_to else row["policy"] != replay.start.get("policy")
    ):
        yield "It is not pinned to the policy that its journal names."
    if replay.attended and not row["attended"]:
        yield "It is given as untouched, but by the journal a person acted on it."
    if first.sealed_input and first.digest_now == first.digest:
        try:
            order = Order(row["workflow"], row["key"], json.loads(chain.unseal(first.sealed_input).body))
            if order.digest() != row["input_digest"]:
                yield "Its input digest is not that of its name and input."
        except ValueError:
            yield "Its input cannot be read."
