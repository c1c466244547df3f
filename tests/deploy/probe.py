"""The `sagaops` command plus one task, which shows what a worker receives and how it stops."""

import os
from importlib import import_module

from celery import shared_task, signals

from sagaops.cli import main


@shared_task(name="probe.echo")
def echo(word):
    print(f"heard {word}", flush=True)


@signals.worker_init.connect
def starting(**kwargs):
    if "PROBE_NEVER_POLLS" in os.environ:
        import_module("sagaops.broker").LONGEST_WAIT_SECONDS = 3600


@signals.worker_shutting_down.connect
def stopping(**kwargs):
    print("signal: shutting down", flush=True)


@signals.worker_shutdown.connect
def stopped(**kwargs):
    print("signal: shut down", flush=True)


if __name__ == "__main__":
    main()
