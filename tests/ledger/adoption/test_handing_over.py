"""Which requests to adopt a run are accepted, and from whom."""

from ledger.access.models import AuditEntry
from ledger.access.roles import Role
from ledger.models import Entry, OperationKey, Run
from review.models import Case
from tests.fixtures.people import add_user, api_as, signed_in
from tests.ledger.adoption.conftest import said, unheard
from tests.ledger.kit import at_once


def test_a_misfit_is_refused_by_its_step_and_nothing_is_stored(order, hand_over):
    for steps, field, words in [
        ([said("reserve"), said("bill")], "[1]", "no step named bill. It has reserve, charge, ship"),
        ([said("charge"), said(" Charge")], "[1]", "The charge step is listed more than once"),
        ([said("charge", "timed_out")], "[0]", "In the charge step, state: Input should be 'done'"),
        ([said("charge", result={})], "[0]", "In the charge step, result: Extra inputs"),
        ([said("charge", index=0)], "[0]", "The charge step has no `for_each`"),
        ([said("charge", "unknown", output={})], "[0]", "The charge step is unknown, so it has no output"),
        ([said("charge", "failed_known", undo={"state": "done"})], "[0]", "The charge step is failed_known"),
        (
            [said("ship"), said("charge", "failed_known")],
            "[0]",
            "The ship step cannot be done: it comes after charge",
        ),
        ([said("charge", key="k\r\nX: 1")], "[0].key", "The key of charge must be printable"),
        ([said("charge", key="k" * 9999)], "[0].key", "The key of charge is longer than"),
        (
            [said("charge", key="k", undo={"state": "done", "key": "k"})],
            "[0].undo.key",
            "also that of charge",
        ),
    ]:
        answer = hand_over(*steps)
        (error,) = answer.json()["errors"]
        assert (answer.status_code, error["field"]) == (422, f"adopt.steps{field}")
        assert words in error["message"]
    for field, value in [
        ("link", "javascript:alert(1)"),
        ("link", "https://u:p@example.com"),
        ("source", " "),
        ("reason", "a\0b"),
    ]:
        assert [each["field"] for each in hand_over(**{field: value}).json()["errors"]] == [f"adopt.{field}"]
    stored = (Run.objects, Entry.objects, Case.objects, OperationKey.objects)
    assert not any(rows.exists() for rows in (*stored, AuditEntry.objects.filter(kind__startswith="run.")))


def test_a_repeat_gives_the_same_run_and_a_key_serves_one_run(
    order, reserved, charged, hand_over, caller, world
):
    first = hand_over(reserved, charged).json()
    again = hand_over(charged | {"name": "CHARGE", "state": "Done "}, reserved)
    assert (again.status_code, again.json()["id"]) == (200, first["id"])
    assert hand_over(reserved, unheard(charged)).status_code == 409
    start = {"workflow": "order", "key": "ORD-7", "input": world.input("order", "ORD-7")}
    assert caller.post("/runs", start).status_code == 409

    (error,) = hand_over(charged, key="ORD-8").json()["errors"]
    assert error["message"] == "The key of charge is already that of another run's call to payments."
    adopt = {"source": "Celery", "steps": [said("charge", key="shared")]}
    batch = [start | {"key": key, "adopt": adopt} for key in ("ORD-8", "ORD-9")]
    caller.post("/runs/batch", {"runs": batch})
    assert sorted(Case.objects.values_list("key", flat=True)) == ["ORD-7", "ORD-8"]


def test_of_simultaneous_adoptions_one_gets_the_key(transactional_db, order, hand_over, service):
    posts = [(key, api_as(service)) for key in ("ORD-7", "ORD-8") * 2]
    answers = at_once(
        *(lambda post=post: hand_over(said("charge", key="k"), key=post[0], by=post[1]) for post in posts)
    )
    assert sorted(each.status_code for each in answers) == [200, 201, 422, 422]
    assert Case.objects.count() == 1


def test_only_a_service_of_the_workflows_teams_can_hand_a_run_over(shop, order, hand_over, operator):
    shop.publish(order, teams=["payments"])
    member = api_as(add_user("shop", Role.SERVICE, teams=["payments"]))
    assert hand_over(said("bill")).status_code == 404
    assert hand_over(by=api_as(add_user("clerk", Role.OPERATOR, teams=["payments"]))).status_code == 403
    case = hand_over(by=member).json()["case"]
    assert signed_in(operator).get(f"/cases/{case}").status_code == 404
