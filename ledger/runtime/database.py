"""What threads and background duties need of PostgreSQL."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import (
    DEFAULT_DB_ALIAS,
    Error,
    InterfaceError,
    OperationalError,
    connection,
    connections,
    models,
)
from psycopg.errors import IdleInTransactionSessionTimeout, InsufficientPrivilege, ReadOnlySqlTransaction

# A frozen writer is cut off after 30 s (idle_in_transaction_session_timeout), so this is rarely reached.
LONGEST_WAIT_SECONDS = 5.0

UNWRITABLE = (ReadOnlySqlTransaction, InsufficientPrivilege)

_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = %s::text::regclass AND mode = 'RowExclusiveLock'
        AND pid IS DISTINCT FROM pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


def release_connection() -> None:
    """Give this thread's connection back to the pool. Do so before any wait: lanes outnumber connections."""
    own = connections[DEFAULT_DB_ALIAS]
    if own.connection and not own.in_atomic_block:
        own.close()


@contextmanager
def own_connection() -> Iterator[None]:
    """For a thread that runs the same few statements all day, each of them `by_index`.

    It keeps its connection from one block to the next, with sequential scans off, and so saves taking one
    and setting it up. A connection that has failed is closed, and never goes back to the pool as it is.
    """
    own = connections[DEFAULT_DB_ALIAS]
    if own.connection and not own.connection.is_alive():
        _discard_connection()
    try:
        if not own.connection:
            with own.cursor() as cursor:
                own.connection.always_by_index = True
                cursor.execute("SET enable_seqscan = off")
        yield
    except Error:
        _discard_connection()
        raise


def _discard_connection() -> None:
    if connection.connection:
        connection.connection.close()
        connection.close()


def is_unavailable(error: BaseException) -> bool:
    """Whether the database cannot be reached or written, which says nothing against what was asked of it."""
    causes = (*UNWRITABLE, IdleInTransactionSessionTimeout)  # The last is how a frozen process is cut off.
    return isinstance(error, OperationalError | InterfaceError) or isinstance(error.__cause__, causes)


def why_unavailable(error: BaseException) -> str:
    """For a log. Only the lines after the first can quote data."""
    cause = error.__cause__ or error
    return f"{type(cause).__name__}: {cause}".partition("\n")[0]


@contextmanager
def by_index() -> Iterator[None]:
    """Plan the block's statements without sequential scans.

    It is for what each saga asks of a table that grows. A prepared plan outlives the moment at which its
    table was small enough to scan, and a burst of runs can make it large before it is next analyzed.
    It is also for counts of all open cases, which an index holds in a third of the pages.
    """
    with connection.execute_wrapper(_without_scans):
        yield


@contextmanager
def planned_afresh() -> Iterator[None]:
    """For statements whose best plan depends on their values, which a prepared plan comes to ignore."""
    connection.ensure_connection()
    session = connection.connection
    threshold, session.prepare_threshold = session.prepare_threshold, None
    try:
        yield
    finally:
        session.prepare_threshold = threshold


def among(column: str, ids: Iterable[UUID]) -> models.Func:
    """As `__in`, with one parameter for all. Django is slow to prepare a page's worth one by one."""
    return _Among(column, models.Value(list(ids)))


class _Among(models.Func):
    template, arg_joiner = "%(expressions)s)", " = ANY("
    output_field = models.BooleanField()


def _without_scans(execute: Callable[..., Any], *statement: Any) -> Any:
    session = connection.connection
    if session.always_by_index or session.pgconn.pipeline_status:  # In a pipeline, an outer block has.
        return execute(*statement)
    try:
        # A pipeline is one round trip, and one transaction unless it is already inside one.
        with connection.wrap_database_errors, session.pipeline():
            session.execute("SELECT set_config('enable_seqscan', 'off', true)", prepare=False)
            result = execute(*statement)
            if connection.in_atomic_block:
                session.execute("SET LOCAL enable_seqscan TO DEFAULT", prepare=False)
    finally:
        if not session.closed and session.pgconn.pipeline_status:  # As psycopg leaves it if the commit fails.
            session.close()
    return result


def settled_id(model: type[models.Model]) -> int | None:
    """An id of an append-only table, at or below which no row can still appear. None if a writer is stuck.

    Ids are drawn before they commit, so a reader that simply followed the highest would skip some for ever.
    """
    highest = model._default_manager.aggregate(id=models.Max("id"))["id"] or 0
    give_up_at = time.monotonic() + LONGEST_WAIT_SECONDS
    writers = _writers(model)
    while writers:
        if time.monotonic() > give_up_at:
            return None
        time.sleep(0.02)
        writers &= _writers(model)
    return highest


def _writers(model: type[models.Model]) -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS, [model._meta.db_table])
        return {transaction for (transaction,) in cursor.fetchall()}
