"""What a ring of the bell does. No message carries anything: the work is in PostgreSQL."""

import threading
from functools import cache
from typing import Any

from celery import shared_task, signals
from django.conf import settings

from ledger import bell
from ledger.engine.crew import Crew
from ledger.notify import courier

_starting = threading.Lock()


@cache
def _only_crew() -> Crew:
    return Crew(settings.SAGAOPS_LANES)


def _crew() -> Crew:
    with _starting:
        return _only_crew()


@shared_task(name=bell.DRIVE)
def drive() -> None:
    _crew().answer_bell()


@shared_task(name=bell.DELIVER)
def deliver() -> None:
    courier.deliver_due(_crew().equipment.stopping)


@signals.worker_shutting_down.connect
def start_no_more_calls(**kwargs: Any) -> None:
    _crew().stop()
