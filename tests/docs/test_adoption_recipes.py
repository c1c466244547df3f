"""The examples of docs/how-to/adoption.md: its request, a Celery chain, and Conductor's failure workflow."""

import json
import os
import subprocess
import sys

import pytest

from ledger.models import Run
from tests.docs import test_examples
from tests.docs.pages import ROOT, blocks
from tests.fixtures.people import api_as, token_for
from tests.fixtures.stack import Processes, Redis
from tests.fixtures.trips import LOOKUP
from tests.ledger.kit import step

typed = test_examples.typed

EXAMPLES = ROOT / "docs" / "examples"
PLACE_AND_WORK = """
import json, sys, celery_chain
for order in json.loads(sys.argv[1]):
    celery_chain.place(order)
celery_chain.app.worker_main(["worker", "--pool=solo", "--without-mingle", "--without-gossip"])
"""


@pytest.fixture(autouse=True)
def order(shop, world):
    policy = world.policy("order")
    step(policy, "charge")["do"]["lookup"] = LOOKUP
    shop.publish(policy)


def test_the_first_request_opens_a_case(typed, shop, world, service):
    run = json.loads(typed("adoption", "curl", TOKEN=token_for(service)))
    assert [(each["name"], each["state"]) for each in run["steps"]] == [
        ("reserve", "done"),
        ("charge", "unknown"),
    ]
    assert (shop.case(run["id"]).kind, world.requests()) == ("adopted", [])


def test_a_celery_chain_hands_over_its_failures(live_server, shop, world, service, operator, tmp_path):
    assert blocks("adoption", "python")[0] in (EXAMPLES / "celery_chain.py").read_text()
    world.on("charge", ref="LOST").commit_then_drop()
    world.on("ship", ref="REFUSED").refuse()
    orders = [world.input("order", key) for key in ("FINE", "LOST", "REFUSED")]
    with Redis(tmp_path) as redis, Processes(tmp_path) as app:
        env = {
            "PYTHONPATH": os.pathsep.join([str(EXAMPLES), str(ROOT / "sagaops" / "kit")]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "CELERY_BROKER_URL": redis.url,
            "SYSTEMS_URL": world.url,
            "ADOPT_URL": live_server.url,
            "ADOPT_TOKEN": token_for(service),
        }
        app.spawn("chain", [sys.executable, "-c", PLACE_AND_WORK, json.dumps(orders)], env)
        app.wait_for("chain", lambda: Run.objects.count() == 2 and len(world.standing("FINE")) == 3)
    lost, refused = Run.objects.order_by("key")
    assert shop.steps(lost) == {"reserve": "done", "charge": "unknown"}
    assert shop.steps(refused) == {"reserve": "done", "charge": "done", "ship": "failed_known"}

    for run, actions in ((lost, ("claim", "lookup", "resume")), (refused, ("claim", "compensate"))):
        for action in actions:
            shop.act(operator, run, action)
            shop.work()
    assert [shop.fresh(run).state for run in (lost, refused)] == ["completed", "compensated"]
    assert world.writes("LOST") == world.standing("LOST") == ["reserve", "charge", "ship"]
    assert (world.standing("REFUSED"), world.books.anomalies()) == ([], [])


def task(reference, status, key, reason=None, **output):
    request = {"method": "POST", "headers": {"Idempotency-key": key} if key else {}}
    return {
        "taskType": "HTTP",
        "referenceTaskName": reference,
        "status": status,
        "inputData": {"http_request": request},
        "outputData": output,
        "reasonForIncompletion": reason,
    }


def answered(status=200, key="k", reference="charge_card"):
    return task(reference, "COMPLETED", key, response={"statusCode": status, "body": {"id": "X-1"}})


def failed(why, key="k"):
    """As Conductor's HttpTask words every failure."""
    error = f"java.lang.Exception: {why}"
    return task("charge_card", "FAILED", key, f"Failed to invoke HTTP task due to: {error}", response=error)


TIMED_OUT = 'I/O error on POST request for "http://payments.example.com/402 ": Read timed out'
DECLINED = '402 Payment Required: "declined"'
ATTEMPTS = [
    ([failed(TIMED_OUT)], "unknown", "k"),
    ([failed('503 Service Unavailable: "java.lang.Exception: 400 Bad Request"')], "unknown", "k"),
    ([failed("409 Conflict: [no body]")], "unknown", "k"),
    ([failed(DECLINED)], "failed_known", None),
    ([failed(TIMED_OUT), failed(DECLINED)], "unknown", "k"),
    ([failed(TIMED_OUT), answered()], "done", "k"),
    ([failed(TIMED_OUT, key="first"), answered()], "unknown", None),
    ([failed(TIMED_OUT, key=None), answered(key=None)], "unknown", None),
    ([failed("429 Too Many Requests: [no body]", key="first"), answered()], "done", "k"),
    ([answered(key=n, reference=f"charge_card__{n}") for n in (1, 2)], "unknown", None),
    ([answered(202)], "unknown", "k"),
    ([task("charge_card", "IN_PROGRESS", "k")], "unknown", "k"),
    ([task("charge_card", "SKIPPED", None)], "not_started", None),
    (
        [task("charge_card", "COMPLETED", None, id="X-1", response="ok") | {"taskType": "SIMPLE"}],
        "done",
        None,
    ),
]


def test_conductors_failure_workflow_reports_a_timeout_as_unknown(shop, world, service):
    built = subprocess.check_output(["bash", "-c", blocks("adoption", "sh")[1]], cwd=ROOT)
    describe, post = (each["inputParameters"] for each in json.loads(built)["tasks"])
    assert post["http_request"]["body"] == "${describe.output.result}"
    assert "${" not in describe["queryExpression"], "Conductor would fill that in"

    def given(attempts, last="book_shipment"):
        forks = [[{"taskReferenceName": name}] for name in ("reserve_stock", "charge_card", last)]
        tasks = [answered(key="r", reference="reserve_stock"), *attempts]
        execution = {"workflowId": "7f3a", "input": world.input("order", "ORD-7"), "tasks": tasks}
        execution |= {
            "reasonForIncompletion": "Failed",
            "workflowDefinition": {"tasks": [{"forkTasks": forks}]},
        }
        return json.dumps(describe | {"failed": execution})

    executions = "".join(given(attempts) for attempts, *_ in ATTEMPTS) + given([], last="misspelt")
    printed = subprocess.check_output(["jq", "-c", describe["queryExpression"]], input=executions, text=True)
    *bodies, misspelt = map(json.loads, printed.splitlines())
    assert [each["state"] for each in misspelt["adopt"]["steps"]] == ["done", "not_started", "unknown"]
    charges = [body["adopt"]["steps"][1] for body in bodies]
    assert [(each["state"], each.get("key")) for each in charges] == [(*row[1:],) for row in ATTEMPTS]
    assert {each["output"]["id"] for each in charges if each["state"] == "done"} == {"X-1"}

    run = api_as(service).post("/runs", bodies[0]).json()
    assert shop.steps(Run.objects.get(id=run["id"])) == {"reserve": "done", "charge": "unknown"}
