"""Reading runs into the snapshots that the rules work on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property
from uuid import UUID, uuid4

from django.db import connection
from pydantic import TypeAdapter

from ledger import chain
from ledger.models import Entry, Run, Step
from ledger.policy.schema import Policy
from ledger.rules.snapshot import Progress, Snapshot, StepRecord
from ledger.rules.states import RunState, StepState

PROGRESS = TypeAdapter(Progress)
STEP_RECORD = TypeAdapter(StepRecord)

_CLAIM = """
    UPDATE ledger_run SET lease = %(lease)s, due_at = %(until)s, held_by = ''
    WHERE id = ANY(ARRAY(
        SELECT due.id FROM ledger_workflow, LATERAL (
            SELECT id, due_at FROM ledger_run
            WHERE workflow_id = name AND due_at <= statement_timestamp()
            ORDER BY due_at
            LIMIT coalesce((%(quotas)s::jsonb ->> name)::int, %(limit)s)
            FOR NO KEY UPDATE SKIP LOCKED
        ) due
        ORDER BY due.due_at LIMIT %(limit)s
    ))
    RETURNING *, (SELECT sealed FROM ledger_entry WHERE run_id = ledger_run.id AND seq = 1) AS sealed_input
"""

_NEXT_DUE = """
    SELECT min((SELECT min(due_at) FROM ledger_run WHERE workflow_id = name AND due_at > %s))
    FROM ledger_workflow
"""


@dataclass(slots=True)
class StepRow:
    """A Step's columns, at a tenth of the cost of a model."""

    run_id: UUID
    name: str
    position: int
    participant: str
    state: str = StepState.REQUESTED
    resource: str = ""
    record: str = ""


@dataclass
class Loaded:
    """A run with all that the rules need."""

    row: Run
    sealed_input: bytes | memoryview | None = None
    steps: dict[str, StepRow] = field(default_factory=dict)

    @property
    def policy(self) -> Policy:
        return self.row.spec

    @cached_property
    def snapshot(self) -> Snapshot:
        """Read on first use, so that a run that cannot be read holds up no other in its batch."""
        row = self.row
        return Snapshot(
            id=str(row.id),
            key=row.key,
            input=json.loads(chain.unseal(self.sealed_input).body) if self.sealed_input else None,
            state=RunState(row.state),
            version=row.case_version,
            progress=PROGRESS.validate_json(row.progress),
            steps={name: STEP_RECORD.validate_json(step.record) for name, step in self.steps.items()},
            output=row.output,
        )


def load(run_id: UUID, *, lock: bool = False) -> Loaded:
    runs = Run.objects.select_for_update(no_key=True) if lock else Run.objects.all()
    return load_all([runs.get(id=run_id)])[0]


def load_all(rows: Sequence[Run]) -> list[Loaded]:
    inputs = dict(Entry.objects.filter(run__in=[row.id for row in rows], seq=1).values_list("run", "sealed"))
    return _with_steps([Loaded(row, inputs.get(row.id)) for row in rows])


def claim(limit: int, *, until: datetime, quotas: Mapping[str, int] = {}) -> list[Loaded]:
    """Lease the runs that have been due longest. `quotas` holds some workflows to less than `limit`."""
    params = {"lease": uuid4(), "until": until, "limit": limit, "quotas": json.dumps(quotas)}
    rows = Run.objects.raw(_CLAIM, params)
    return _with_steps([Loaded(row, vars(row).pop("sealed_input")) for row in rows])


def _with_steps(runs: list[Loaded]) -> list[Loaded]:
    """Steps are read after their runs, so they are never the older; if they are newer, the fence tells."""
    if begun := {run.row.id: run for run in runs if run.row.state != RunState.QUEUED}:
        columns = [column.name for column in fields(StepRow)]
        for values in Step.objects.filter(run__in=begun).values_list(*columns):
            step = StepRow(*values)
            begun[step.run_id].steps[step.name] = step
    return runs


def next_due_at(*, after: datetime = chain.EPOCH) -> datetime | None:
    with connection.cursor() as cursor:
        cursor.execute(_NEXT_DUE, [after])
        return cursor.fetchone()[0]
