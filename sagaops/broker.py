"""Kombu's pgmq transport, on the ledger's own database."""

import atexit
from functools import cache
from typing import Any

from kombu.transport import pgmq, virtual
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool

from ledger.database import UNWRITABLE
from sagaops.celery import RING_SECONDS
from sagaops.database.preparation import conninfo

# A worker notices that it should stop only between two waits.
LONGEST_WAIT_SECONDS = 0.5


@cache
def _pool() -> ConnectionPool:
    """One for the process: kombu would open one for each thread that publishes."""
    pool = ConnectionPool(
        conninfo(), min_size=1, max_size=2, timeout=RING_SECONDS, reconnect_timeout=1, open=True
    )
    atexit.register(pool.close)
    return pool


class Channel(pgmq.Channel):
    """The queue and its trigger come from a migration.

    Kombu would make them again on each connection, with locks that wait behind a running backup and
    hold up every message meanwhile.
    """

    def _new_queue(self, queue: str, **kwargs: Any) -> None:
        pass

    def _maybe_enable_notify(self, queue: str, queue_name: str | None = None) -> None:
        self.connection._register_notify_queue(self._queue_name(queue))


class Transport(pgmq.Transport):
    """Connects with Django's parameters: kombu's own reading of a URL loses sockets, TLS and quoting."""

    Channel = Channel
    # A database that cannot be written, as in a failover, is waited out like one that cannot be reached.
    connection_errors: Any = (*pgmq.Transport.connection_errors, *UNWRITABLE)

    def _create_pgmq_client(self) -> PGMQueue:
        return PGMQueue(conn_string=None, pool=_pool(), init_extension=False)

    def _get_notify_waiter(self) -> pgmq._NotifyWaiter:
        self._notify_waiter: pgmq._NotifyWaiter = self._notify_waiter or pgmq._NotifyWaiter(conninfo())
        return self._notify_waiter

    def establish_connection(self) -> virtual.Transport:
        _pool().check()  # Kombu reconnects after an error, when the pool's other connections are dead too.
        return super().establish_connection()

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        super().drain_events(connection, timeout=timeout and min(timeout, LONGEST_WAIT_SECONDS))
