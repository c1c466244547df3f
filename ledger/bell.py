"""Waking a worker. PostgreSQL holds the work, so a ring that is lost costs one sweep and no more."""

import logging
import time
from functools import partial

from celery import current_app
from django.db import transaction

logger = logging.getLogger(__name__)

DRIVE = "ledger.drive"
DELIVER = "ledger.deliver"

# After a failure, requests leave the ringing to the sweep for this long rather than each wait on the broker.
REST_SECONDS = 2.0

_failed_at = -REST_SECONDS


def ring(task: str = DRIVE) -> None:
    global _failed_at
    try:
        current_app.send_task(task, ignore_result=True)
    except Exception as error:  # Each broker's client has errors of its own.
        _failed_at = time.monotonic()
        logger.warning("Cannot reach the broker (%s)", type(error).__name__)


def ring_on_commit(task: str = DRIVE) -> None:
    if time.monotonic() - _failed_at > REST_SECONDS:
        transaction.on_commit(partial(ring, task))
