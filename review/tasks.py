from typing import Any

from celery import shared_task, signals

from ledger import bell
from ledger.database import release_connection
from review import drills
from review.bulk import jobs, previews


@shared_task(name=previews.TASK)
def work_on_bulk_jobs() -> None:
    try:
        if jobs.work():
            bell.ring(previews.TASK)
    finally:
        release_connection()


@shared_task(name=drills.TASK)
def run_a_real_drill() -> None:
    try:
        drills.work()
    finally:
        release_connection()


@signals.worker_shutting_down.connect
def stop_the_drill(**kwargs: Any) -> None:
    drills.shut_down()
