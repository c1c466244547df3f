import logging
import threading
from typing import Any

from django.core.management import BaseCommand

from sagaops.local.supervisor import on_stop_signal

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Wake workers for whatever has come due. Any number may run."

    def handle(self, **options: Any) -> None:
        from ledger import sweep

        stop = threading.Event()
        on_stop_signal(stop.set)
        logger.info("Scheduler ready")
        sweep.run_forever(stop)
