import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's PostgreSQL backend, which never hands out a connection that the server has closed.

    After a restart or a failover each pooled connection would otherwise fail one request. Django's own
    health check spends a round trip on every use, and backs off for seconds between dead connections.
    """

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        while True:
            connection = super().get_new_connection(conn_params)
            # An idle connection has nothing to read but the server's goodbye.
            goodbye = select.poll()
            goodbye.register(connection.fileno(), select.POLLIN)
            if not self.pool or not goodbye.poll(0):
                return connection
            connection.close()
            self.pool.putconn(connection)
