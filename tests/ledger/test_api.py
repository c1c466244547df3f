"""The JSON API as a contract: statuses, shapes, problems and limits."""

import json
from functools import reduce
from unittest.mock import ANY
from uuid import uuid4

import pytest
from django.conf import settings

from ledger.access.audit import Actor
from ledger.commands import starting
from ledger.models import Run
from sagaops.demo import POLICIES
from tests.fixtures.costs import counting_calls
from tests.fixtures.people import api_as, signed_in
from tests.ledger.kit import at_once

MEGABYTE = 2**20


@pytest.fixture
def asking(shop, world):
    """The body that starts an order."""
    shop.publish("order")
    return lambda key="ORD-1", **input: {
        "workflow": "order",
        "key": key,
        "input": world.input("order", "ORD-1") | input,
    }


def fields(response, status=422):
    problem = response.json()
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json"), problem
    assert problem.keys() >= {"type", "title", "status", "detail"}
    return [error["field"] for error in problem.get("errors", [])]


def nested(levels):
    return reduce(lambda inner, _: [inner], range(levels - 1), [])


def test_publishing_makes_a_version_only_of_a_sound_change(world, admin, person):
    api, source = api_as(admin), (POLICIES / "order.yaml").read_text()

    def put(text, name="order"):
        return api.put(f"/workflows/{name}", text, "application/yaml")

    answers = [put(source), put("\ufeff" + source.replace("\n", "\r\n")), put(source + "deadline: 1h\n")]
    assert [(each.status_code, each.json()["version"]) for each in answers] == [(201, 1), (200, 1), (201, 2)]
    wrong = put(source.replace("retries: 1", "retrys: 1") + "deadline: soon\n")
    assert len(fields(wrong)) == 2
    assert all(error["line"] and error["hint"] for error in wrong.json()["errors"])
    assert fields(put(source, "other")) == ["workflow"]
    assert all(fields(put(text)) for text in (b"\xff\xfe\x00", "[]", source + "#" * MEGABYTE))
    joined = api.put("/workflows/order", source.replace("\n", ""), "application/x-www-form-urlencoded")
    assert "--data-binary" in joined.json()["detail"]
    assert person.api.put("/workflows/order", source).status_code == 403
    assert api.get("/workflows/Order").json().items() >= {"version": 2, "halted": False}.items()
    assert api.get("/workflows/order/versions/1").json()["source"] == source


def test_a_warning_has_the_shape_of_an_error(world, admin):
    policy = json.dumps(world.policy("order"))
    published = api_as(admin).put("/workflows/order", policy, "application/x-www-form-urlencoded")
    warning = next(each for each in published.json()["warnings"] if each["field"] == "steps[2].undo")
    assert warning["severity"] == "warning"
    assert set(warning) == {"field", "message", "line", "hint", "severity"}


def test_a_parameter_that_would_be_ignored_is_refused(caller, asking):
    assert fields(caller.get("/runs?worklow=order")) == ["worklow"]
    assert fields(caller.get("/runs?state=completed&state=accepted")) == ["state"]
    assert fields(caller.post("/runs/batch?wait=5", {"runs": [asking()]})) == ["wait"]
    assert not Run.objects.exists()


def test_an_id_is_found_in_capitals(caller, asking):
    run = caller.post("/runs", asking()).json()
    assert caller.get(f"/runs/{run['id'].upper()}").json() == run


def test_a_run_is_started_once_and_read_back(shop, caller, asking):
    created = caller.post("/runs", asking())
    assert (created.status_code, created.json()["state"], created.json()["steps"]) == (201, "queued", [])
    shop.work()
    again = asking(" ORD-1 ", amount=4900.0) | {"workflow": "Order"}
    replayed = caller.post("/runs", again | {"input": dict(reversed(again["input"].items()))})
    assert (replayed.status_code, replayed.json()) == (
        200,
        caller.get(f"/runs/{created.json()['id']}").json() | {"steps": ANY},
    )
    assert (
        replayed.json().items()
        >= {
            "workflow": "order",
            "key": "ORD-1",
            "state": "completed",
            "label": "Shipped",
            "output": {"charge": "CH-2", "shipment": "SHIP-3"},
            "steps": [{"name": name, "state": "done"} for name in ("reserve", "charge", "ship")],
            "cancelled": False,
            "waiting_for": [],
            "case": None,
        }.items()
    )
    assert fields(caller.post("/runs", asking(amount=1)), 409) == []

    shop.publish("order", input=["something_new"])
    assert caller.post("/runs", asking()).status_code == 200


def test_waiting_ends_at_review_or_when_its_time_is_up(shop, world, caller, asking):
    assert caller.post("/runs?wait=0.1", asking()).json()["state"] == "queued"
    world.on("charge").commit_then_drop()
    shop.work()
    run = caller.post("/runs?wait=60", asking()).json()
    assert (run["state"], run["case"]) == ("needs_review", str(Run.objects.get().case_id))
    assert [fields(caller.post(f"/runs?wait={wait}", asking())) for wait in (-1, 61, "nan")] == [["wait"]] * 3


def bad_runs(asking):
    """Each as JSON, with the field at fault."""
    missing = asking()
    del missing["input"]["amount"]
    bodies = [
        (missing, "input.amount"),
        (asking() | {"workflow": "unheard_of"}, "workflow"),
        (asking() | {"input": []}, "input"),
        (asking() | {"inptu": {}}, "inptu"),
        ({"workflow": "order"}, "key"),
        *((asking(key), "key") for key in (" ", "k" * 201, "a\nb", "a\x00", "\ud800", 7)),
        (asking(card="\x00"), "input.card"),
        (asking(amount=float("nan")), "input.amount"),
        (asking(more=nested(64)), "input.more[0]"),
        (asking(more="x" * MEGABYTE), "input"),
        (7, "body"),
    ]
    plain = json.dumps(asking())
    return [
        *((json.dumps(body), field) for body, field in bodies),
        (plain.replace("4900", "1e999"), "input.amount"),
        (plain.replace("4900", '1, "amount": 2'), "input.amount"),
    ]


def test_bad_input_is_refused_by_the_name_of_its_field(caller, asking):
    for body, field in bad_runs(asking):
        (named,) = fields(caller.post("/runs", body))
        assert named == field or (field.endswith("]") and named.startswith(field))
    assert [fields(caller.post("/runs", body), 400) for body in ("{", b"\xff")] == [[], []]
    assert not Run.objects.exists()


def test_input_at_each_limit_is_taken(caller, asking):
    bodies = [asking("😀" * 200), asking("deep", more=nested(63)), asking("large", more="é" * 524_000)]
    assert [caller.post("/runs", body).status_code for body in bodies] == [201] * 3


def test_input_far_past_a_limit_is_refused_without_being_read(caller, asking):
    many = json.dumps(asking(more=[])).replace("[]", f"[{'1,' * 4_000_000}1]")
    with counting_calls() as calls:
        assert "1 MB" in caller.post("/runs", many).json()["detail"]
    assert calls() < 400_000  # A tenth of its values.
    assert fields(caller.post("/runs", "[" * 500_000)) == ["body"]
    assert fields(caller.post("/runs/batch", {"runs": [asking()] * 1001})) == ["runs"]
    assert fields(caller.post("/runs/batch", " " * 11 * MEGABYTE), 413) == []


def test_one_bad_item_of_a_batch_spoils_no_other(caller, asking):
    caller.post("/runs", asking())
    good = [asking("NEW"), asking("NEW"), asking(), asking(amount=1)]
    bad = bad_runs(asking)
    runs = ",".join([*(body for body, _ in bad), *map(json.dumps, good)])
    response = caller.post("/runs/batch", f'{{"runs": [{runs}]}}')
    assert response.status_code == 200, response.json()["detail"]
    items = response.json()["items"]
    assert [item["status"] for item in items] == [422] * len(bad) + [201, 200, 200, 409]
    for item, (_, field) in zip(items, bad, strict=False):
        assert item["problem"]["errors"][0]["field"].startswith(field)
    assert items[-4]["run"] == items[-3]["run"]
    assert sorted(Run.objects.values_list("key", flat=True)) == ["NEW", "ORD-1"]
    assert [fields(caller.post("/runs/batch", body)) for body in ({}, [], {"runs": {}})] == [["runs"]] * 3


def test_batches_that_share_keys_in_any_order_do_not_deadlock(transactional_db, asking):
    orders = [starting.Order(**asking(str(number))) for number in range(200)]
    results = at_once(
        *(lambda way=way: starting.start_many(Actor("service"), orders[::way]) for way in (1, -1))
    )
    assert sum(each.created for batch in results for each in batch) == Run.objects.count() == 200


def test_a_full_batch_is_started_and_paged(caller, asking):
    keys = [f"ORD-{number}" for number in range(1000)]
    items = caller.post("/runs/batch", {"runs": [asking(key) for key in keys]}).json()["items"]
    assert [(item["status"], item["run"]["key"]) for item in items] == [(201, key) for key in keys]

    first = caller.get("/runs", {"workflow": "order", "state": "queued", "limit": 600}).json()
    rest = caller.get("/runs", {"limit": 1000, "cursor": first["next"]}).json()
    assert sorted(run["key"] for run in first["items"] + rest["items"]) == sorted(keys)
    assert rest["next"] is None
    assert [run["key"] for run in caller.get("/runs", {"key": "ORD-7"}).json()["items"]] == ["ORD-7"]
    for name, value in {"limit": 1001, "state": "failed", "cursor": "x"}.items():
        assert fields(caller.get("/runs", {name: value})) == [name]


def test_the_journal_carries_each_request_and_answer_masked_for_all_but_a_service(shop, caller, person):
    run = shop.run("order", "ORD-1")

    def charge(api):
        items = api.get(f"/runs/{run.id}/journal").json()["items"]
        return [item["payload"] for item in items if item["step"] == "charge"]

    (request, answer), (masked, _) = charge(caller), charge(person.api)
    assert (request["method"], request["headers"]["Idempotency-Key"]) == ("POST", "ORD-1-charge")
    assert (answer["status"], answer["body"]["id"]) == (200, "CH-2")
    assert (request["body"]["card"], masked["body"]["card"]) == ("tok_visa", "[redacted]")


def test_a_journal_is_filtered_by_who_what_where_and_when(shop, world, person, caller):
    world.on("charge").commit_then_drop()
    run = shop.run("order", "ORD-1")
    person.do(run, "claim")

    def kinds(**query):
        return [item["kind"] for item in caller.get(f"/runs/{run.id}/journal", query).json()["items"]]

    assert kinds(actor=" Operator ") == ["claimed"]
    assert kinds(step="Reserve", actor="") == ["sent", "answered"]
    assert kinds(kind="SENT", since="2020-01-01") == ["sent", "sent"]
    assert kinds(until="2020-01-01") == []


def test_a_case_says_what_may_be_done_now(shop, world, person, caller):
    world.on("charge").commit_then_drop()
    run = shop.run("order", "ORD-1")
    case = person.case(run)
    assert (case["run"], case["state"], case["owner"]) == (str(run.id), "open", None)
    assert (case["cause"]["kind"], case["actions"]) == ("unknown", ["claim", "assign", "note", "snooze"])
    assert "ORD-1-charge" in [each["key"] for each in case["obligations"]]
    assert [each["id"] for each in person.api.get("/cases", {"state": "open"}).json()["items"]] == [
        case["id"]
    ]
    assert fields(caller.get(f"/cases/{case['id']}"), 403) == []
    assert person.api.post(f"/cases/{case['id']}/claim", {"version": case["version"]}).status_code == 200
    assert person.ask(run, "resume").status_code == 202
    assert person.refusal(run, "claim") == "The case is resolved."


def test_an_argument_that_an_action_would_ignore_is_refused(shop, world, person):
    world.on("charge").commit_then_drop()
    case = shop.case(shop.run("order", "ORD-1"))
    asked = {"version": case.version, "reason": "Only this one.", "step": "reserve", "evidence": "Seen."}
    assert fields(person.api.post(f"/cases/{case.id}/compensate", asked)) == ["step", "evidence"]


def test_a_form_posted_from_a_session_is_a_400(asking, admin):
    browser = signed_in(admin, enforce_csrf_checks=True, headers={"X-CSRFToken": "a" * 32})
    browser.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    assert fields(browser.post("/api/v1/workflows/order/halt", {"reason": "An incident."}), 400) == []


def test_what_is_not_there_is_a_404(asking, person):
    nothing, why = uuid4(), {"reason": "None."}
    reads = [f"/runs/{nothing}", f"/runs/{nothing}/journal", "/runs/7", f"/cases/{nothing}", "/workflows/x"]
    writes = [f"/runs/{nothing}/cancel", "/workflows/x/halt", "/participants/x/pause"]
    answers = [
        *(person.api.get(path) for path in [*reads, f"/workflows/order/versions/{10**30}"]),
        *(person.api.post(path, why) for path in writes),
        person.api.post(f"/cases/{nothing}/claim", {"version": 1}),
    ]
    assert [fields(answer, 404) for answer in answers] == [[]] * 10
