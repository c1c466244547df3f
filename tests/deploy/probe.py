"""The `sagaops` command plus one task, which shows what a worker receives and how it stops."""

import time

from celery import shared_task, signals

from sagaops.cli import main


@shared_task(name="probe.echo")
def echo(word, sent_at):
    print(f"heard {word} after {time.time() - sent_at:.3f}", flush=True)


@signals.worker_shutting_down.connect
def stopping(**kwargs):
    print("signal: shutting down", flush=True)


@signals.worker_shutdown.connect
def stopped(**kwargs):
    print("signal: shut down", flush=True)


if __name__ == "__main__":
    main()
