"""Bodies far over the limit, sent to the real server while it cannot grow by much."""

import resource
import select
import socket
import time
from contextlib import suppress
from pathlib import Path

import pytest
from django.conf import settings

from tests.faults.client import Client
from tests.fixtures.people import token_for

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux caps another process.")

MEGABYTE = 2**20
OFFERED = 2000 * MEGABYTE
HEADROOM = 200 * MEGABYTE
ADDRESSES = [
    ("POST /api/v1/runs", "application/json"),
    ("POST /api/v1/runs/batch", "application/json"),
    ("PUT /api/v1/workflows/order", "application/yaml"),
    ("POST /callbacks/anything", "application/json"),
    ("POST /hooks/order/payments", "application/json"),
    ("POST /login", "application/x-www-form-urlencoded"),
    ("POST /login", "multipart/form-data; boundary=x"),
]


def kilobytes(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def offer(port, request, headers, *, chunked):
    """Send until the server answers or hangs up. Gives its status, and how much it let be sent."""
    piece = b" " * MEGABYTE
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {OFFERED}"
    sent = 0
    with socket.create_connection(("127.0.0.1", port), timeout=20) as client:
        client.sendall(
            "\r\n".join([f"{request} HTTP/1.1", "Host: 127.0.0.1", framing, *headers, "", ""]).encode()
        )
        with suppress(ConnectionError):
            while sent < OFFERED and not select.select([client], [], [], 0)[0]:
                client.sendall(b"%x\r\n%b\r\n" % (len(piece), piece) if chunked else piece)
                sent += len(piece)
        return int(client.recv(4096).split()[1]), sent


def test_a_body_over_the_limit_is_refused_quickly_whether_or_not_its_length_is_declared(site, stack):
    token = token_for(site.user)
    api = Client(stack.url, token)
    stack.start("web")
    assert api.get("/runs").status_code == 200
    pid = stack.processes["web"].pid
    cap = kilobytes(pid, "VmData") * 1024 + HEADROOM
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))

    for request, media_type in ADDRESSES:
        headers = [
            f"Authorization: Bearer {token}",
            f"Content-Type: {media_type}",
            f"Cookie: csrftoken={'a' * 32}",
        ]
        for chunked in (False, True):
            began = time.monotonic()
            status, sent = offer(stack.port, request, headers, chunked=chunked)
            assert status == 413, (request, media_type, chunked)
            # Beyond the limit, only what the two sockets' buffers hold.
            assert sent < 3 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            assert time.monotonic() - began < 5

    assert api.get("/runs").status_code == 200
    assert api.server_errors == []
