"""What threads and background duties need of PostgreSQL."""

import time

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connection, connections, models
from psycopg.errors import InsufficientPrivilege, ReadOnlySqlTransaction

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


def is_unavailable(error: BaseException) -> bool:
    """Whether the database cannot be reached or written, which says nothing against what was asked of it."""
    return isinstance(error, OperationalError | InterfaceError) or isinstance(error.__cause__, UNWRITABLE)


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
