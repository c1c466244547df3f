import logging
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import MTServer

from sagaops.local import ports

logger = logging.getLogger(__name__)

# A request that waits for a run holds a thread but no connection, so there are more threads than the
# pool has connections; many more, and a burst would queue for the pool past its timeout.
THREADS = 64


class SingleProcessServer(MTServer):
    """Granian without its parent process, which would double the memory and, if killed, leave an orphan."""

    def _check_gil(self) -> None:
        """Granian wants free threading so that several workers run at once. There is only one."""


class Command(BaseCommand):
    help = "Serve the console and the API."

    def add_arguments(self, parser: CommandParser) -> None:
        ports.add_arguments(parser)
        parser.add_argument(
            "--threads", type=ports.count, default=THREADS, help="Requests at once (default: %(default)s)."
        )

    def handle(self, *, host: str, port: int, threads: int, **options: Any) -> None:
        server = SingleProcessServer(
            "sagaops.wsgi:application",
            interface=Interfaces.WSGI,
            address=ports.free_address(host, port),
            port=port,
            blocking_threads=threads,
            log_level=LogLevels.error,
            log_dictconfig=settings.LOGGING,
        )
        logger.info("Serving on %s port %s", host, port)
        server.serve()
