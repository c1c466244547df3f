import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from django.db import connection

from sagaops.local.postgres import Cluster
from tests.fixtures.stack import Redis, free_port

WAKE = """
import time
from sagaops.celery import app
for _ in range({times}):
    app.send_task("probe.echo", ["{word}"])
    time.sleep({pause})
"""
WAKE_IN_VAIN = """
import os
from kombu.exceptions import OperationalError
from sagaops.celery import app
app.send_task("probe.echo", ["first"])
os.kill({pid}, {signal})
try:
    app.send_task("probe.echo", ["second"])
except OperationalError:
    print("gave up")
"""


@pytest.fixture(autouse=True)
def _with_probe(stack):
    stack.program = Path(__file__).with_name("probe.py")


def wake_workers(stack, word, *, times=1, pause=0):
    result = stack.run("shell", "-c", WAKE.format(word=word, times=times, pause=pause))
    assert result.returncode == 0, result.stderr
    stack.wait_for_log("worker", f"heard {word}", times)


def test_the_default_broker_wakes_a_worker_that_never_polls(stack):
    stack.env["PROBE_NEVER_POLLS"] = "1"
    stack.start("worker")
    wake_workers(stack, "hello", times=9, pause=0.06)
    assert stack.log("worker").count("heard hello") == 9


def test_the_default_broker_wakes_a_worker_again_after_its_connections_are_cut(stack):
    stack.start("worker")
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
    wake_workers(stack, "burst", times=400)

    # Ctrl-C and then SIGTERM stop it once, and gently.
    stack.signal("worker", signal.SIGINT)
    assert stack.stop("worker") == 0
    assert re.findall("signal: (.*)", stack.log("worker")) == ["shutting down", "shut down"]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_waking_workers_through_a_dead_or_frozen_broker_gives_up(stack, tmp_path, fault):
    with Redis(tmp_path / "redis") as redis:
        script = WAKE_IN_VAIN.format(pid=redis.processes["broker"].pid, signal=int(fault))
        result = stack.run("shell", "--no-imports", "-c", script, seconds=30, CELERY_BROKER_URL=redis.url)
    assert result.stdout == "gave up\n", result.stderr


@pytest.fixture
def tls_server(tmp_path):
    """A PostgreSQL on loopback that takes only TLS and passwords there, with a certificate of its own."""
    server = Cluster(tmp_path, tuning={"fsync": "off"}, port=free_port())
    with server.running():
        pass  # Its data folder now exists, to hold the key.
    key, certificate = server.data / "server.key", server.data / "server.crt"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    key.chmod(0o600)
    for path in (key, certificate):
        os.chown(path, server.data.stat().st_uid, -1)
    rules = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
    (server.data / "pg_hba.conf").write_text(rules)
    server.tuning |= {"ssl": "on", "listen_addresses": "127.0.0.1"}
    with server.running():
        yield server


def test_an_ordinary_role_with_an_awkward_password_can_migrate_and_use_the_broker_over_tls(stack, tls_server):
    password = "p@ss w/o:r'd\\%#?&="
    with psycopg.connect(tls_server.url(), autocommit=True) as server:
        server.execute(f"CREATE ROLE awkward LOGIN PASSWORD $${password}$$")
        server.execute("CREATE DATABASE awkward OWNER awkward")

    def url(password, host="localhost"):
        options = f"hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={tls_server.data}/server.crt"
        return f"postgresql://awkward:{quote(password, safe='')}@{host}:{tls_server.port}/awkward?{options}"

    stack.env["DATABASE_URL"] = url(password)
    assert stack.run("migrate").returncode == 0
    stack.start("worker")
    wake_workers(stack, "hello")

    refused = stack.run("worker", DATABASE_URL=url("hunter2"))
    assert "password authentication failed" in refused.stderr
    assert "hunter2" not in refused.stderr
    assert "does not match host name" in stack.run("worker", DATABASE_URL=url(password, "127.0.0.1")).stderr
