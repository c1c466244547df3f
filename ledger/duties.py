"""The scheduler's background duties. Each takes a bounded batch, and is safe to run twice at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from ledger.database import release_connection

logger = logging.getLogger(__name__)

Duty = TypeVar("Duty", bound=Callable[[], object])

_duties: dict[Callable[[], object], timedelta] = {}


def duty(*, every: timedelta) -> Callable[[Duty], Duty]:
    """Register a function for the scheduler to call. Its app's `ready()` must import it."""

    def register(run_once: Duty) -> Duty:
        _duties[run_once] = every
        return run_once

    return register


@contextmanager
def running() -> Iterator[None]:
    """Be a scheduler for the block. Each duty has a thread, so that a slow one never holds up the sweep."""
    stop = threading.Event()
    threads = [threading.Thread(target=_repeat, args=(*each, stop)) for each in _duties.items()]
    for thread in threads:
        thread.start()
    logger.info("Scheduler ready")
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _repeat(run_once: Callable[[], object], every: timedelta, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            run_once()
        except Exception:
            logger.exception("%s.%s failed, and will be tried again", run_once.__module__, run_once.__name__)
        finally:
            release_connection()
        stop.wait(every.total_seconds())
