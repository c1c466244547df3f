import http.client
import os
import re
import signal
import socket
import subprocess
from contextlib import closing

import psycopg
import pytest
from django.db import connection
from granian.server import MTServer

from sagaops.local.ports import is_listening
from sagaops.management.commands.web import SingleProcessServer
from tests.fixtures.stack import Stack, wait_until

CHILDREN = {"web", "worker-1"}


def fetch(stack, path, *, method="GET", body=None, headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", stack.port, timeout=20)) as client:
        client.request(method, path, body, headers or {})
        response = client.getresponse()
        response.text = response.read().decode()
        return response


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def add_service(stack, name):
    added = stack.run("adduser", name, "--role", "service", "--token")
    assert added.returncode == 0, added.stderr
    return {"Authorization": f"Bearer {added.stdout.split()[-1]}"}


def test_up_keeps_its_data_and_its_children_through_every_kind_of_death(tmp_path):
    home = tmp_path / ("a long, awkward name " * 6) / "home"
    with Stack(tmp_path, SAGAOPS_HOME=str(home)) as stack:
        early = add_service(stack, "before_first_start")
        assert not stack.cluster.is_alive()

        def status_for(headers):
            return fetch(stack, "/api/v1/openapi.json", headers=headers).status

        stack.up("--workers=1")
        stack.wait_for_log("up", " ready", times=2)
        assert status_for(add_service(stack, "while_running")) == 200
        assert status_for({"Authorization": "Bearer nothing"}) == 401

        first = stack.children()
        assert first.keys() == CHILDREN
        for pid in (*first.values(), stack.cluster.pid):
            os.kill(pid, signal.SIGKILL)
        stack.wait_for_log("up", " ready", times=3)
        stack.wait_for("up", lambda: is_listening("127.0.0.1", stack.port))
        assert status_for(early) == 200
        with psycopg.connect(stack.cluster.url(), autocommit=True) as database:
            database.execute("DELETE FROM ledger_heartbeat")
        stack.wait_for("up", lambda: fetch(stack, "/readyz").status == 200)

        second = stack.children()
        stack.signal("up", signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, second.values())))
        assert not stack.cluster.is_alive()

        stack.up("--workers=1")
        assert status_for(early) == 200
        assert stack.stop("up") == 0
        assert not any(map(is_running, stack.children().values()))
        assert not stack.cluster.is_alive()
        assert "Traceback" not in stack.log("up")


def test_the_web_server_answers_again_as_soon_as_the_database_is_back(fresh_install):
    stack = fresh_install
    with stack.cluster.running() as cluster:
        token = add_service(stack, "shop")
        stack.start("web")
        assert fetch(stack, "/api/v1/openapi.json", headers=token).status == 200

        os.kill(cluster.pid, signal.SIGQUIT)
        wait_until(lambda: not cluster.is_alive())
        assert fetch(stack, "/api/v1/openapi.json", headers=token).status == 503

        cluster.start()
        assert [fetch(stack, "/api/v1/openapi.json", headers=token).status for _ in range(12)] == [200] * 12


def test_behind_a_tls_proxy_cookies_are_secure_and_plain_http_is_turned_away(stack):
    stack.env["SAGAOPS_URL"] = " HTTPS://Sagaops.Example.com:443/ "
    checked = stack.run("check", "--deploy", "--fail-level=WARNING")
    assert checked.returncode == 0, checked.stderr
    stack.start("web")
    proxied = {"Host": "sagaops.example.com", "X-Forwarded-Proto": "https"}

    page = fetch(stack, "/login", headers=proxied)
    assert "Secure" in page.headers["Set-Cookie"]
    stylesheet = re.search(r'href="(/static/[^"]+\.css[^"]*)"', page.text)[1]
    assert fetch(stack, stylesheet, headers=proxied).status == 200
    assert fetch(stack, "/login").headers["Location"] == "https://sagaops.example.com/login"
    assert fetch(stack, "/login", headers=proxied | {"Host": "other.example.com"}).status == 400
    assert fetch(stack, "/healthz").status == 200

    # A proxy that does not buffer sends the form in chunks, with no length.
    csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    form = proxied | {
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": page.headers["Set-Cookie"].partition(";")[0],
        "Origin": "https://sagaops.example.com",
    }
    chunks = iter([b"username=nobody&password=wrong&", f"csrfmiddlewaretoken={csrf}".encode()])
    assert 'value="nobody"' in fetch(stack, "/login", method="POST", body=chunks, headers=form).text

    with socket.create_connection(("127.0.0.1", stack.port)):  # An idle connection must not delay a stop.
        assert stack.stop("web") == 0


def test_a_busy_port_gets_one_sentence(stack):
    with socket.create_server(("127.0.0.1", stack.port), reuse_port=True):
        result = stack.run("up", f"--port={stack.port}")
    assert result.returncode == 1
    assert result.stderr == f"Port {stack.port} is already in use: choose another with --port.\n"


@pytest.mark.parametrize(
    ("database", "advice"), [("postgres", "run `sagaops migrate`"), ("missing", '"missing" does not exist')]
)
def test_an_outside_database_that_is_not_ready_gets_one_sentence(stack, cluster, database, advice):
    result = stack.run("worker", DATABASE_URL=cluster.url(database))
    assert result.returncode == 2  # From `verify`, 1 would say that the journal was altered.
    (sentence,) = result.stderr.splitlines()
    assert advice in sentence


def test_a_database_that_cannot_hold_every_character_is_refused(stack, cluster):
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    assert "encoding is LATIN1" in stack.run("migrate", DATABASE_URL=cluster.url("latin")).stderr


def test_help_needs_no_database_and_offers_no_way_around_the_audit_trail(fresh_install):
    assert re.search(r"^  up +Migrate", fresh_install.run("--help").stdout, re.MULTILINE)
    options = re.findall(r"^  (--[\w-]+)", fresh_install.run("up", "--help").stdout, re.MULTILINE)
    assert options == ["--host", "--port", "--workers", "--traceback", "--skip-checks"]
    assert fresh_install.run("adduser", b"caf\xe9").stderr == "An argument is not UTF-8 text.\n"
    assert "There is no command 'createsuperuser'" in fresh_install.run("createsuperuser").stderr
    assert not fresh_install.cluster.folder.exists()


def test_granian_still_has_the_private_methods_that_the_web_server_overrides():
    overridden = {name for name, member in vars(SingleProcessServer).items() if callable(member)}
    assert overridden == {"_check_gil", "_init_shared_socket"}
    assert overridden <= set(dir(MTServer))
