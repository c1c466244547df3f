"""Reading runs into the snapshots that the rules work on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db import DEFAULT_DB_ALIAS, connection

from ledger.formats import PROGRESS, STEP_RECORD, Unparseable
from ledger.journal import chain
from ledger.models import Entry, Run
from ledger.policy import unreadable
from ledger.policy.calls import Kind
from ledger.policy.limits import MEGABYTE
from ledger.policy.schema import Policy
from ledger.policy.values import from_json
from ledger.rules import inputs
from ledger.rules.events import EventKind
from ledger.rules.records import Operation, StepRecord
from ledger.rules.snapshot import Snapshot
from ledger.rules.states import RunState, StepState
from ledger.runtime import clock
from ledger.runtime.database import by_index
from ledger.store import parts, rebuilding, windows
from ledger.store.recent import Recent

# What every saga reads is asked in SQL: the ORM takes longer to build a query than the database to run it.
RUN_COLUMNS = [column.attname for column in Run._meta.fields]
_RUN = ", ".join(RUN_COLUMNS)

_CLAIM = f"""
    UPDATE ledger_run SET lease = %(lease)s, due_at = %(until)s, held_by = ''
    WHERE id = ANY(ARRAY(
        SELECT due.id FROM ledger_workflow, LATERAL (
            SELECT id, due_at FROM ledger_run
            WHERE workflow_id = name AND due_at <= %(now)s
            ORDER BY due_at
            LIMIT coalesce((%(quotas)s::jsonb ->> name)::int, %(limit)s)
            FOR NO KEY UPDATE SKIP LOCKED
        ) due
        ORDER BY due.due_at LIMIT %(limit)s
    ))
        -- A worker that has yet to learn of a jump in the ledger's time would take a lease that is over.
        AND NOT EXISTS (SELECT FROM ledger_timekeeping WHERE id AND moved > %(moved)s)
    RETURNING {_RUN}, (SELECT sealed FROM ledger_entry WHERE run_id = ledger_run.id AND seq = 1)
"""

_STEPS = f"""
    SELECT run_id, name, position, participant, state, '',
        CASE WHEN %s OR state = '{StepState.WAITING}' THEN record ELSE '' END
    FROM ledger_step WHERE run_id = ANY(%s) ORDER BY run_id, position
"""

_INPUTS = "SELECT run_id, sealed FROM ledger_entry WHERE run_id = ANY(%s) AND seq = 1"
_WHOLE_STEPS = """
    SELECT run_id, name, position, participant, state, resource, record
    FROM ledger_step WHERE run_id = ANY(%s) ORDER BY position
"""

_NEXT_DUE = """
    SELECT min((SELECT min(due_at) FROM ledger_run WHERE workflow_id = name AND due_at > %s))
    FROM ledger_workflow
"""

_ENTRIES_FROM = "SELECT kind, step, hash FROM ledger_entry WHERE run_id = %s AND seq >= %s ORDER BY seq"
_STEPS_NAMED = """
    SELECT run_id, name, position, participant, state, resource, record
    FROM unnest(%s::text[]) AS wanted, LATERAL (
        SELECT * FROM ledger_step WHERE run_id = %s AND name = wanted LIMIT 1
    ) AS step ORDER BY position
"""
# These change more than the run's row and the step that they name. So does a new salt, as in an erasure.
_FAR_REACHING = frozenset({EventKind.LISTED, EventKind.REPINNED, EventKind.AMENDED, EventKind.REBUILT})

# With this many steps, a run takes longer to read than to ask what has changed in it.
LONG_RUN = 20
# A turn looks at each step that is under way. Where those are many, news is gathered this long for each.
GATHER_FOR_EACH = timedelta(microseconds=100)


@dataclass
class StepRow:
    """A Step's columns, at a tenth of the cost of a model."""

    run_id: UUID
    name: str
    position: int
    participant: str
    state: str = StepState.REQUESTED
    resource: str = ""
    record: str = ""

    @property
    def part(self) -> dict[str, Any]:
        return parts.of_step(vars(self))

    def read(self, policy: Policy) -> StepRecord:
        """Raises Unparseable, also for a record that has lost something and so reads as another state."""
        record = STEP_RECORD.read(self.record, policy)
        if (record.name, record.state) != (self.name, self.state):
            raise Unparseable(f"It is that of {record.name}, which is {record.state}.")
        return record


@dataclass
class Loaded:
    """A run with all that the rules need."""

    row: Run
    sealed_input: bytes | memoryview | None = None
    steps: dict[str, StepRow] = field(default_factory=dict)
    sealed_lists: dict[str, bytes | memoryview | None] = field(default_factory=dict)
    sealed_amendments: list[bytes | memoryview | None] = field(default_factory=list)
    digests: dict[str, parts.Digest] = field(default_factory=dict)  # Of the parts written since loading.
    is_contended: bool = False  # Others have written to it between two uses of this copy.
    latest_policy: Policy | None = None  # Of its workflow. What that redacts is listed for this run too.

    def __post_init__(self) -> None:
        self.stored = parts.of_run(vars(self.row))  # As the database has them, whatever is then set on `row`.

    @property
    def policy(self) -> Policy:
        return windows.policy_of(self.row)

    @property
    def is_long(self) -> bool:
        return len(self.steps) >= LONG_RUN

    @property
    def time_to_gather(self) -> timedelta:
        """How long its next turn may be put off, so that one serves many answers or callbacks."""
        under_way = self.snapshot.worklist.count_unfinished() if self.is_long else 0
        return under_way * GATHER_FOR_EACH if under_way >= LONG_RUN else timedelta()

    @cached_property
    def size(self) -> int:
        """As it is stored, which is about a quarter of what it takes in memory. A change keeps it up."""
        sealed = (self.sealed_input, *self.sealed_lists.values(), *self.sealed_amendments)
        return sum(len(each or b"") for each in sealed) + sum(
            len(step.record) for step in self.steps.values()
        )

    @cached_property
    def snapshot(self) -> Snapshot:
        """Read on first use. If it is damaged, it comes with the events that mend it and open a case."""
        row, damaged = self.row, {}
        run = Snapshot(
            str(row.id), row.key, _value_in(self.sealed_input), RunState(row.state), row.case_version
        )
        run.clock_ahead = max(clock.row().correction, clock.ZERO)
        for name, sealed in self.sealed_lists.items():
            run.lists[name] = items if isinstance(items := _value_in(sealed), list) else []
        for name, step in self.steps.items():
            try:
                run.steps[name] = step.read(self.policy)
            except Unparseable:
                run.steps[name] = StepRecord(name, Operation(Kind.DO), resource=step.resource)
                damaged[name] = step.record
        try:
            run.progress = PROGRESS.read(row.progress)
        except Unparseable:
            damaged[parts.PROGRESS] = row.progress
        if parts.PROGRESS in damaged:
            _with_amendments({row.id: self})
        for sealed in self.sealed_amendments:
            run.earlier_inputs, run.input = run.inputs, amended(run.input, sealed)
        try:
            run.output = from_json(row.output_json)
        except ValueError:
            damaged[parts.OUTPUT] = row.output_json
        if damaged:
            rebuilding.rebuild(run, self.policy, damaged)
        return run

    def catch_up(self, row: Run) -> bool:
        """Read what has changed since this was committed. If that is not enough, it is spoilt."""
        entries = _rows(_ENTRIES_FROM, [row.id, self.row.seq]) if row.head != self.row.head else []
        if bytes(entries.pop(0)[2] if entries else row.head) != bytes(self.row.head):
            return False  # Its commit was rolled back, or a restore has lost it.
        if row.salt != self.row.salt or any(kind in _FAR_REACHING for kind, _, _ in entries):
            return False
        run, names = self.snapshot, list({step for _, step, _ in entries if step})
        try:
            for step in (StepRow(*each) for each in (_rows(_STEPS_NAMED, [names, row.id]) if names else ())):
                self.size += len(step.record) - len(
                    self.steps[step.name].record if step.name in self.steps else ""
                )
                self.steps[step.name], run.steps[step.name] = step, step.read(self.policy)
            run.progress, run.output = PROGRESS.read(row.progress), from_json(row.output_json)
        except ValueError:
            return False
        for kind, name, _ in entries:
            run.note(kind, name)
        run.state, run.version = RunState(row.state), row.case_version
        run.clock_ahead = max(clock.row().correction, clock.ZERO)
        self.row, self.stored, self.digests = row, parts.of_run(vars(row)), {}
        self.is_contended |= bool(entries)
        return True


# The long runs that this process last wrote: about twenty of 1,000 items. The database stays the truth, since
# one is used only if its last entry is still there.
recent: Recent[Loaded] = Recent(16 * MEGABYTE)


def keep(run: Loaded) -> None:
    """So that taking it up again costs what has changed. It is as last written, and is no longer in use."""
    if run.is_long and run.row.state in (RunState.RUNNING, RunState.COMPENSATING):
        recent.keep(run.row.id, run, run.size)


def _value_in(sealed: bytes | memoryview | None) -> Any:
    try:
        return from_json(chain.unseal(sealed).body) if sealed else None
    except ValueError:  # The journal cannot be mended. Whatever needs the value will open a case.
        return unreadable.DAMAGED


def amended(input: Any, sealed: bytes | memoryview | None) -> Any:
    """Going on with the old value, where an amendment cannot be read, would be a guess."""
    if not isinstance(input, dict):
        return input
    try:
        return inputs.patched(input, chain.unseal(sealed).head["input"]) if sealed else unreadable.DAMAGED
    except (ValueError, LookupError, TypeError):
        return unreadable.DAMAGED


def find(run_id: UUID) -> Run | None:
    return next(map(_run_of, _rows(f"SELECT {_RUN} FROM ledger_run WHERE id = %s", [run_id])), None)


def steps_to_show(run_ids: list[UUID], *, whole: bool) -> dict[UUID, list[StepRow]]:
    """Each step that has started, in order. Unless `whole`, only one that is waiting has its record."""
    steps: dict[UUID, list[StepRow]] = {}
    for values in _rows(_STEPS, [whole, run_ids]) if run_ids else ():
        steps.setdefault(values[0], []).append(StepRow(*values))
    return steps


@by_index()
def load(run_id: UUID, *, lock: bool = False) -> Loaded:
    runs = Run.objects.select_for_update(no_key=True) if lock else Run.objects.all()
    return load_all([runs.get(id=run_id)])[0]


@by_index()
def reload(run_id: UUID, known: Loaded | None = None) -> Loaded:
    """Lock a run. Of one that is `known` as it was last committed, or is recent, only the news is read."""
    rows = _rows(f"SELECT {_RUN} FROM ledger_run WHERE id = %s FOR NO KEY UPDATE", [run_id])
    if not rows:
        raise Run.DoesNotExist
    row = _run_of(rows[0])
    return _caught_up(row, known) or load_all([row])[0]


def _caught_up(row: Run, known: Loaded | None = None) -> Loaded | None:
    run = known or recent.take(row.id)
    return run if run and run.catch_up(row) else None


@by_index()
def load_all(rows: Sequence[Run]) -> list[Loaded]:
    inputs = dict(_rows(_INPUTS, [[row.id for row in rows]]))
    return _with_steps([Loaded(row, inputs.get(row.id)) for row in rows])


@by_index()
def claim(limit: int, *, until: datetime, quotas: Mapping[str, int] = {}) -> list[Loaded]:
    """Lease the runs that have been due longest. `quotas` holds some workflows to less than `limit`."""
    params = {"lease": uuid4(), "until": until, "limit": limit, "quotas": json.dumps(quotas)}
    params |= {"now": clock.now(), "moved": clock.row().moved + clock.TOLERANCE}
    claimed = [(_run_of(values), input) for *values, input in _rows(_CLAIM, params)]
    known = {row.id: run for row, _ in claimed if row.state != RunState.QUEUED and (run := _caught_up(row))}
    return [
        *known.values(),
        *_with_steps([Loaded(row, input) for row, input in claimed if row.id not in known]),
    ]


def _with_steps(runs: list[Loaded]) -> list[Loaded]:
    """Steps are read after their runs, so they are never the older; if they are newer, the fence tells."""
    if begun := {run.row.id: run for run in runs if run.row.state != RunState.QUEUED}:
        for values in _rows(_WHOLE_STEPS, [list(begun)]):
            step = StepRow(*values)
            begun[step.run_id].steps[step.name] = step
        if with_lists := [id for id, run in begun.items() if run.row.spec.has_lists]:
            listings = Entry.objects.filter(run__in=with_lists, kind=EventKind.LISTED)
            for id, name, sealed in listings.values_list("run", "step", "sealed"):
                begun[id].sealed_lists[name] = sealed
        if were_amended := {id: run for id, run in begun.items() if '"amendments":' in run.row.progress}:
            _with_amendments(were_amended)
    return runs


def _with_amendments(runs: Mapping[UUID, Loaded]) -> None:
    entries = Entry.objects.filter(run__in=runs, kind=EventKind.AMENDED).order_by("seq")
    found = list(entries.values_list("run", "seq", "sealed"))
    for id, run in runs.items():
        run.sealed_amendments = [sealed for of, seq, sealed in found if of == id and seq <= run.row.seq]


def journal_lengths(run_ids: list[UUID]) -> dict[UUID, int]:
    return dict(_rows("SELECT id, seq FROM ledger_run WHERE id = ANY(%s)", [run_ids]))


def next_due_at(*, after: datetime = chain.EPOCH) -> datetime | None:
    return _rows(_NEXT_DUE, [after])[0][0]


def _run_of(values: Sequence[Any]) -> Run:
    return Run.from_db(DEFAULT_DB_ALIAS, RUN_COLUMNS, values)


@by_index()
def _rows(statement: str, params: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return cursor.fetchall()
