from celery import shared_task

from ledger import bell
from ledger.database import release_connection
from review.bulk import jobs, previews


@shared_task(name=previews.TASK)
def work_on_bulk_jobs() -> None:
    try:
        if jobs.work():
            bell.ring(previews.TASK)
    finally:
        release_connection()
