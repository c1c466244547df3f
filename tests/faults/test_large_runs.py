"""Many runs that each hold megabytes, read by real processes that cannot grow by as much."""

import json
import subprocess
import sys

import pytest

from ledger.access.roles import Role
from ledger.api import long_lists
from ledger.calls import python
from review.integrity import packets
from tests.faults.client import Client
from tests.fixtures.caps import cap, needs_caps
from tests.fixtures.people import add_user, api_as, signed_in, token_for
from tests.fixtures.stack import MANAGE

RUNS = 10
HEADROOM_MEGABYTES = 65
# Python keeps four bytes for every character of a text that has one such as this.
LARGE = "\N{PACKAGE}" + "x" * 1_000_000
POLICY = {
    "workflow": "print",
    "search": ["shelf"],
    "steps": [
        {"name": "scan", "do": {"python": "scan"}, "undo": "none"},
        {"name": "bind", "do": {"python": "bind"}, "undo": "none", "on_failure": "review"},
    ],
    "output": "${steps.scan}",
}
DUTIES = """
import os, django
from datetime import timedelta
django.setup()
from django.conf import settings
from ledger.commands import erasing
from review.integrity.runs import check_runs
from tests.fixtures.caps import cap

settings.SAGAOPS_RETENTION = timedelta(microseconds=1)
cap(os.getpid(), megabytes={megabytes}, seconds=20)
print(sum(batch.runs - len(batch.findings) for batch in check_runs()), sum(iter(erasing.erase_expired, 0)))
"""


@pytest.fixture
def printer(shop, monkeypatch):
    """Starts a run with a large answer, which ends with it as its output unless it is `stuck`."""
    monkeypatch.setattr(python, "_actions", {})

    @python.action
    def scan(order):
        return {"page": LARGE}

    @python.action
    def bind(order):
        if order["stuck"]:
            raise python.Refused("No glue.")

    shop.publish(POLICY)
    return lambda key, stuck=False: shop.start("print", key, like="order", shelf="A7", stuck=stuck)


@needs_caps
@pytest.mark.soak
def test_no_list_or_duty_holds_all_its_runs_at_once(stack, shop, printer):
    for number in range(RUNS):
        printer(f"done-{number}"), printer(f"stuck-{number}", stuck=True)
    shop.work()
    staff = add_user("staff", Role.OPERATOR, Role.AUDITOR)
    api = Client(stack.url, token_for(staff))
    service = Client(stack.url, token_for(add_user("service", Role.SERVICE)))
    for case in api_as(staff).get("/cases").json()["items"]:
        note = {"version": case["version"], "reason": "Seen."}
        assert api_as(staff).post(f"/cases/{case['id']}/note", note).status_code == 200
    stack.launch("web", "web", f"--port={stack.port}", "--threads=1")
    stack.wait_for_log("web", "Serving")
    assert api.get("/runs?limit=1").status_code == 200
    cap(stack.processes["web"].pid, megabytes=HEADROOM_MEGABYTES, seconds=40)

    def ask(client, method, path, body=None):
        answer = client.session.request(method, stack.url + path, json=body, timeout=60)
        assert answer.ok, (path, stack.log("web")[-2000:])
        return answer

    listed = ask(api, "GET", "/api/v1/runs?limit=1000").json()["items"]
    assert [run["output"] for run in listed] == [None, {"page": LARGE}] * RUNS
    again = [
        {
            "workflow": "print",
            "key": key,
            "input": shop.world.input("order", key) | {"shelf": "A7", "stuck": False},
        }
        for key in (f"done-{number}" for number in range(RUNS))
    ]
    replayed = ask(service, "POST", "/api/v1/runs/batch", {"runs": again}).json()["items"]
    assert [(item["status"], item["run"]["output"]) for item in replayed] == [(200, {"page": LARGE})] * RUNS
    assert len(ask(api, "GET", "/api/v1/search?q=A7").json()["items"]) == 2 * RUNS
    assert len(ask(api, "GET", "/api/v1/audit?kind=case.note").json()["items"]) == RUNS
    job = ask(api, "POST", "/api/v1/bulk", {"action": "claim", "filter": {}}).json()
    assert job["counts"]["ready"] == RUNS
    api.session.cookies.update({name: each.value for name, each in signed_in(staff).cookies.items()})
    assert "done-9" in ask(api, "GET", "/runs").text
    assert len(ask(api, "GET", "/runs.jsonl").text.splitlines()) == 2 * RUNS

    duties = subprocess.run(
        [sys.executable, "-c", DUTIES.format(megabytes=HEADROOM_MEGABYTES)],
        cwd=MANAGE.parent,
        env=stack.env | {"DJANGO_SETTINGS_MODULE": "sagaops.settings"},
        capture_output=True,
        text=True,
    )
    assert duties.stdout.split() == [str(2 * RUNS), str(RUNS)], duties.stderr[-2000:]


def test_a_page_that_grows_too_large_ends_early_and_loses_nothing(shop, printer, auditor, monkeypatch):
    runs = [printer(f"done-{number}") for number in range(2)]
    shop.work()
    api = api_as(auditor)

    def pages(path, cursor=""):
        page = json.loads(api.get(path, {"cursor": cursor}).getvalue())
        return [page["items"], *(pages(path, page["next"]) if page["next"] else [])]

    for path in ("/runs", f"/runs/{runs[0].id}/journal"):
        (whole,) = pages(path)
        with monkeypatch.context() as patch:
            patch.setattr(long_lists, "MAX_PAGE_BYTES", 500_000)
            parts = pages(path)
        assert len(parts) > 1
        assert [item for part in parts for item in part] == whole

    monkeypatch.setattr(packets, "MAX_PAYLOAD_BYTES", 500_000)
    assert api.get(f"/runs/{runs[0].id}/packet?payloads=true").status_code == 409
    assert api.get(f"/runs/{runs[0].id}/packet").status_code == 200
