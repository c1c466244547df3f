import re
import signal
from pathlib import Path
from statistics import median
from urllib.parse import quote

import pytest
from django.db import connection

from tests.fixtures.stack import Redis

RING = """
import time
from sagaops.celery import app
for _ in range({times}):
    app.send_task("probe.echo", ["{word}", time.time()])
    time.sleep({pause})
"""
RING_IN_VAIN = """
import os, signal, time
from kombu.exceptions import OperationalError
from sagaops.celery import app
app.send_task("probe.echo", ["first", 0])
os.kill({pid}, {signal})
started = time.monotonic()
try:
    app.send_task("probe.echo", ["second", 0])
except OperationalError:
    print(time.monotonic() - started)
"""


@pytest.fixture(autouse=True)
def _with_probe(stack):
    stack.program = Path(__file__).with_name("probe.py")


def ring(stack, word, *, times=1, pause=0):
    result = stack.run("shell", "-c", RING.format(word=word, times=times, pause=pause))
    assert result.returncode == 0, result.stderr
    stack.wait_for_log("worker", f"heard {word}", times)


def test_a_worker_is_woken_at_once_and_again_after_its_broker_restarts(stack, broker):
    stack.start("worker")
    ring(stack, "before", times=9, pause=0.06)
    delays = re.findall(r"heard before after (\S+)", stack.log("worker"))
    assert median(map(float, delays)) < 0.15  # Polling alone would give 0.25 s or more.

    if broker:
        broker.start()
    else:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
            )
    ring(stack, "burst", times=400)

    assert stack.stop("worker") == 0
    assert re.findall("signal: (.*)", stack.log("worker")) == ["shutting down", "shut down"]


def test_ctrl_c_and_then_sigterm_stop_a_worker_once_and_gently(stack):
    stack.start("worker")
    stack.signal("worker", signal.SIGINT)
    assert stack.stop("worker") == 0
    assert re.findall("signal: (.*)", stack.log("worker")) == ["shutting down", "shut down"]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_ringing_a_dead_or_frozen_broker_fails_within_seconds(stack, tmp_path, fault):
    with Redis(tmp_path / "redis") as redis:
        script = RING_IN_VAIN.format(pid=redis.processes["broker"].pid, signal=int(fault))
        result = stack.run("shell", "--no-imports", "-c", script, CELERY_BROKER_URL=redis.url)
    assert float(result.stdout or "inf") < 8, result.stderr


def test_an_ordinary_role_with_an_awkward_password_can_migrate_and_use_the_broker(stack, cluster):
    password = "p@ss w/o:r'd\\%#?&="
    rules = cluster.data / "pg_hba.conf"
    trusting = rules.read_text()
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE ROLE awkward LOGIN PASSWORD $${password}$$")
        cursor.execute("CREATE DATABASE awkward OWNER awkward")
        rules.write_text(f"local all awkward scram-sha-256\n{trusting}")
        cursor.execute("SELECT pg_reload_conf()")
    url = cluster.url("awkward")
    stack.env["DATABASE_URL"] = url.replace("sagaops@", f"awkward:{quote(password, safe='')}@")

    assert stack.run("migrate").returncode == 0
    stack.start("worker")
    ring(stack, "hello")

    refused = stack.run("worker", DATABASE_URL=url.replace("sagaops@", "awkward:hunter2@"))
    assert "password authentication failed" in refused.stderr
    assert "hunter2" not in refused.stderr
