import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from ledger.models import Entry, Run
from ledger.runtime import wakeups
from ledger.runtime.database import release_connection
from review.models import Case
from tests.fixtures.people import api_as
from tests.fixtures.stack import MANAGE, wait_until


def keys(prefix, count):
    return [f"{prefix}-{n}" for n in range(count)]


@pytest.mark.soak
def test_a_rolling_restart_under_load_with_two_schedulers_makes_no_unknown(site, stack, world):
    site.publish()
    for operation in ("reserve", "charge", "ship", "refund", "release"):
        world.always(operation).commit_late(0.1)
    stack.start("worker-1", "scheduler-1", "scheduler-2")

    for old, new in (("worker-1", "worker-2"), ("worker-2", "worker-3")):
        batch = keys(old, 100)
        held = [world.on("charge", ref=key).hold() for key in batch]
        for key in batch[::5]:
            world.on("ship", ref=key).refuse()
        site.start("order", *batch)
        world.wait_for("charge", times=len(site.started) - 80)
        stack.signal(old, signal.SIGTERM)
        stack.wait_for_log(old, "Stopping")
        stack.start(new)
        assert stack.processes[old].poll() is None
        for fault in held:
            fault.release()
        assert stack.processes[old].wait(60) == 0
        site.wait_for_ends()

    assert not Case.objects.exists()
    assert not Entry.objects.filter(step_state__contains="unknown").exists()
    assert Run.objects.filter(state="compensated").count() == 40
    assert site.failures() == {}


def test_a_freeze_past_settles_within_doubles_a_charge_and_the_case_says_so(site, stack, world, shop):
    site.publish(settles_within=0.2, timeout=1)
    stack.env["SAGAOPS_LEASE_MARGIN"] = "1"
    stack.program = Path(__file__).with_name("freezing.py")
    stack.start("worker")
    stack.program = MANAGE
    site.start("order", "ORD-7")
    stack.wait_for_log("worker", "freezing")

    # As another worker: the lease runs out, the charge is found absent, and is sent again.
    shop.work(waiting=timedelta(seconds=20))
    assert Run.objects.get().state == "completed"
    assert world.applied() == ["reserve", "charge", "ship"]

    stack.signal("worker", signal.SIGCONT)
    case = site.api.get(f"/cases/{wait_until(lambda: Run.objects.get().case_id)}").json()
    world.wait_until(lambda: world.applied().count("charge") == 2)
    assert case["cause"]["kind"] == "late_evidence"
    assert [(owed["kind"], owed["step"]) for owed in case["obligations"]] == [("duplicate", "charge")]


def test_workers_wakeups_and_operators_that_race_to_compensate_undo_each_step_once(site, stack, world, shop):
    site.publish()
    batch = keys("B", 24)
    world.always("email").refuse()
    for key in batch:
        world.on("void", ref=key).refuse()
    site.start("booking", *batch)
    shop.work()
    assert Case.objects.filter(kind="undo_failed").count() == len(batch)
    stack.start("worker-1", "worker-2", "scheduler")

    racers = [api_as(site.user) for _ in range(3)]
    together = threading.Barrier(len(racers) + 2)

    def race(act):
        together.wait()
        try:
            return act()
        finally:
            release_connection()

    with ThreadPoolExecutor(together.parties) as pool:
        for case in Case.objects.all():
            claimed = site.api.post(f"/cases/{case.id}/claim", {"version": case.version}).json()
            path, body = f"/cases/{case.id}/compensate", {"version": claimed["version"], "reason": "Again."}
            asks = [lambda api=api, path=path, body=body: api.post(path, body).status_code for api in racers]
            *answers, _, _ = pool.map(race, [*asks, wakeups.wake_workers, wakeups.wake_workers])
            assert sorted(answers) == [202, 409, 409]

    site.wait_for_ends()
    for key in batch:
        assert world.requests(key) == ["hold", "invoice", "email", "void", "void", "release"]
    assert site.failures() == {}


def test_logs_name_the_run_and_the_key_and_hold_nothing_that_the_run_carried(site, stack, world):
    site.publish()
    stack.env["SAGAOPS_LOG_LEVEL"] = "debug"
    stack.start("worker")
    world.on("invoice").commit_then_drop()
    site.start("booking", "B-1")
    wait_until(Case.objects.exists)
    assert stack.stop("worker") == 0

    lines = [json.loads(line) for line in stack.log("worker").splitlines()]
    calls = [(line["run"], line["operation"]) for line in lines if "operation" in line]
    assert calls == [(site.started["B-1"], f"booking:B-1:{step}") for step in ("hold", "invoice")]
    for carried in ("customer@example.com", "Room 2", "EUR", "HOLD-1"):
        assert carried not in stack.log("worker")
