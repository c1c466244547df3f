"""Reading runs into the snapshots that the rules work on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID, uuid4

from django.db import connection
from pydantic import TypeAdapter

from ledger import chain
from ledger.models import Entry, Run, Step
from ledger.policy.schema import Policy
from ledger.rules.snapshot import Progress, Snapshot, StepRecord
from ledger.rules.states import RunState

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
    RETURNING *
"""

_NEXT_DUE = """
    SELECT min((SELECT min(due_at) FROM ledger_run WHERE workflow_id = name AND due_at > %s))
    FROM ledger_workflow
"""


@dataclass
class Loaded:
    """A run with all that the rules need."""

    row: Run
    sealed_input: bytes | memoryview | None = None
    steps: dict[str, Step] = field(default_factory=dict)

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
    """Steps are read after their runs, so they are never the older; if they are newer, the fence tells."""
    loaded = {row.id: Loaded(row) for row in rows}
    for run_id, sealed in Entry.objects.filter(run__in=loaded, seq=1).values_list("run", "sealed"):
        loaded[run_id].sealed_input = sealed
    for step in Step.objects.filter(run__in=[row.id for row in rows if row.state != RunState.QUEUED]):
        loaded[step.run_id].steps[step.name] = step
    return list(loaded.values())


def claim(limit: int, *, until: datetime, quotas: Mapping[str, int] = {}) -> list[Loaded]:
    """Lease the runs that have been due longest. `quotas` holds some workflows to less than `limit`."""
    params = {"lease": uuid4(), "until": until, "limit": limit, "quotas": json.dumps(quotas)}
    return load_all(list(Run.objects.raw(_CLAIM, params)))


def next_due_at(*, after: datetime = chain.EPOCH) -> datetime | None:
    with connection.cursor() as cursor:
        cursor.execute(_NEXT_DUE, [after])
        return cursor.fetchone()[0]
