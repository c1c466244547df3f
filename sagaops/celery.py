"""Celery is only the doorbell: PostgreSQL holds the work, so a lost or doubled message does no harm."""

from celery import Celery
from django.conf import settings

# A request that rings must not wait long on a sick broker; the next sweep rings again.
RING_SECONDS = 1

app = Celery("sagaops")
app.set_default()
app.conf.update(
    task_default_queue="sagaops",
    task_ignore_result=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},  # Once more, on a fresh connection.
    broker_connection_timeout=RING_SECONDS,
    broker_pool_acquire_timeout=RING_SECONDS,
    broker_channel_error_retry=True,
    worker_pool="threads",
    worker_concurrency=8,  # Calls run on the engine's own lanes, not on these threads.
    # The threads pool acknowledges late, in bursts; a small window would stall for seconds between them.
    worker_prefetch_multiplier=32,
    worker_disable_rate_limits=True,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)

if not settings.CELERY_BROKER_URL:
    app.conf.update(
        broker_url="pgmq://ledger",  # Only a name for logs: the transport connects as Django does.
        broker_transport="sagaops.broker:Transport",
        broker_transport_options={
            "use_notify": True,
            "wait_time_seconds": 0,
            "visibility_timeout": 60,
            "max_retries": 0,
        },
    )
elif settings.CELERY_BROKER_URL.startswith("redis"):
    app.conf.broker_transport_options = {
        "socket_connect_timeout": RING_SECONDS,
        "socket_timeout": 2 * RING_SECONDS,  # Outlasts the consumer's blocking read.
        "socket_keepalive": True,
        "max_retries": 0,
    }
else:
    app.conf.broker_transport_options = {
        "read_timeout": 2 * RING_SECONDS,
        "write_timeout": RING_SECONDS,
        "max_retries": 0,
    }

app.autodiscover_tasks(["ledger", "review"])
