"""Bodies far over the limit, or costly to refuse, sent to the real server while it cannot grow by much."""

import json
import select
import socket
from contextlib import suppress
from uuid import UUID

from django.conf import settings

from ledger.access.roles import Role
from tests.faults.client import Client
from tests.fixtures.caps import MEGABYTE, cap, needs_caps
from tests.fixtures.people import add_user, token_for

pytestmark = needs_caps

OFFERED = 2000 * MEGABYTE
ADDRESSES = [
    ("POST /api/v1/runs", "application/json"),
    ("POST /api/v1/runs/batch", "application/json"),
    ("PUT /api/v1/workflows/order", "application/yaml"),
    ("POST /callbacks/anything", "application/json"),
    ("POST /hooks/order/payments", "application/json"),
    ("POST /login", "application/x-www-form-urlencoded"),
    ("POST /login", "multipart/form-data; boundary=x"),
]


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
    cap(stack.processes["web"].pid, megabytes=200, seconds=30)

    for request, media_type in ADDRESSES:
        headers = [
            f"Authorization: Bearer {token}",
            f"Content-Type: {media_type}",
            f"Cookie: csrftoken={'a' * 32}",
        ]
        for chunked in (False, True):
            status, sent = offer(stack.port, request, headers, chunked=chunked)
            assert status == 413, (request, media_type, chunked)
            # Beyond the limit, only what the two sockets' buffers hold.
            assert sent < 3 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE

    assert api.get("/runs").status_code == 200
    assert api.server_errors == []


def test_unknown_fields_are_refused_in_little_memory_on_every_route(shop, stack):
    shop.publish("order")
    api = Client(stack.url, token_for(add_user("everyone", Role.SERVICE, Role.OPERATOR)))
    stack.start("web")
    assert api.get("/runs").status_code == 200
    cap(stack.processes["web"].pid, megabytes=130, seconds=20)

    def post(path, body):
        return api.session.post(api.url + path, data=body, timeout=60)

    def unknown(count):
        return "{" + ",".join(f'"{number:x}":0' for number in range(count)) + "}"

    megabyte, many = unknown(105_000), unknown(950_000)
    nobody = UUID(int=1)
    for path in (
        "/runs",
        "/bulk",
        f"/cases/{nobody}/note",
        f"/runs/{nobody}/cancel",
        "/workflows/order/halt",
    ):
        assert "105,000 fields" in post(path, megabyte).json()["detail"]
    assert post("/bulk", f'{{"action": "claim", "filter": {megabyte}}}').status_code == 422
    assert post("/bulk", f'{{"action": "claim", "cases": [{"0," * 500_000}0]}}').status_code == 422
    assert (
        post("/runs", '{"a": "' + "\\n" * 1_400_000 + '", "input": [' + "[]," * 2_200_000 + "0]}").status_code
        == 422
    )

    for whole in (many, f'{{"runs": [{"0," * 4_000_000}0]}}', f'{{"runs": [{"{}," * 3_000_000}0]}}'):
        assert post("/runs/batch", whole).status_code == 422
    good = json.dumps({"workflow": "order", "key": 'a "]} \\', "input": shop.world.input("order", "ORD-1")})
    for items in ([many], [megabyte] * 9, [unknown(1100)] * 999):
        answered = post("/runs/batch", f'{{"runs": [{",".join(items)}, {good}]}}').json()["items"]
        assert [item["status"] for item in answered[:-1]] == [422] * len(items)
        assert answered[-1]["run"]["key"] == 'a "]} \\'
    assert "line 2 column 10" in post("/runs/batch", '{"runs": [{},\n {"key": }]}').json()["detail"]
