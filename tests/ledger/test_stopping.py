"""Cancels, deadlines, and the other reasons not to make the next call."""

from datetime import timedelta

import pytest

from tests.ledger.kit import entries, kinds, rows, step


def test_a_run_cancelled_in_the_queue_sends_nothing(shop, world, cancel):
    run = shop.start("order", "ORD-1")
    assert cancel(run).json()["state"] == "compensated"
    assert (shop.after_work(run).state, rows(run), world.requests()) == ("compensated", "", [])


def test_a_cancel_during_a_call_keeps_its_answer_and_undoes_it(shop, world, during, cancel):
    run = shop.start("order", "ORD-1")
    during("/charges", lambda: (cancel(run), cancel(run)))
    run = shop.after_work(run)
    assert (run.state, rows(run)) == ("compensated", "reserve compensated, charge compensated")
    assert (world.requests(), world.standing()) == (["reserve", "charge", "refund", "release"], [])
    assert (cancel(run).status_code, shop.fresh(run).head) == (200, run.head)
    assert kinds(run).count("cancelled") == 1


def test_a_cancel_waits_for_an_unknown_call_to_be_settled(shop, world, during, cancel, person):
    world.on("charge").commit_then_drop()
    run = shop.start("order", "ORD-1")
    during("/charges", lambda: cancel(run))
    assert (shop.after_work(run).state, world.requests()) == ("needs_review", ["reserve", "charge"])
    person.attest(run, "charge", happened=True, output={"id": "CH-2"})
    assert person.refusal(run, "resume") == "The run was cancelled."
    person.do(run, "compensate")
    assert (shop.after_work(run).state, world.requests()[2:]) == ("compensated", ["refund", "release"])


def test_a_cancel_between_calls_gives_up_the_retry(shop, world, cancel):
    world.on("charge").answer(429, retry_after=600)
    run = shop.run("order", "ORD-1")
    assert cancel(run).json()["state"] == "running"
    run = shop.after_work(run)
    assert (run.state, rows(run)) == ("compensated", "reserve compensated, charge failed_known")
    assert world.requests() == ["reserve", "charge", "release"]


def test_a_cancel_may_keep_what_is_done(shop, world, during, cancel):
    shop.publish("order", on_cancel="keep")
    run = shop.start("order", "ORD-1")
    during("/charges", lambda: cancel(run))
    run = shop.after_work(run)
    assert (run.state, rows(run)) == ("accepted", "reserve done, charge done")
    assert world.requests() == world.standing() == ["reserve", "charge"]
    assert "service" in str(entries(run, "ended")[0].data["accepted"])


def test_a_first_cancel_of_an_ended_run_is_a_conflict(shop, world, cancel):
    run = shop.run("order", "ORD-1")
    assert cancel(run).status_code == 409
    assert (shop.after_work(run).head, len(world.requests())) == (run.head, 3)


def test_a_deadline_cuts_a_long_backoff_short(shop, world, order):
    shop.publish(order, deadline="1h")
    world.on("charge").answer(429, retry_after=7200)
    run = shop.run("order", "ORD-1")
    assert run.due_at == pytest.approx(run.created_at + timedelta(hours=1), abs=timedelta(minutes=1))

    shop.publish(order, deadline="100ms")
    world.on("reserve").answer(429, retry_after=7200)
    run = shop.run("order", "ORD-2")
    assert (run.state, "deadline_passed" in kinds(run)) == ("compensated", True)
    assert world.requests("ORD-2") == ["reserve"]


def test_a_deadline_that_passes_during_a_call_undoes_it(shop, world, during, later):
    shop.publish("order", deadline="1h")
    during("/charges", lambda: later(timedelta(hours=2)))
    run = shop.run("order", "ORD-1")
    assert (run.state, world.requests()) == ("compensated", ["reserve", "charge", "refund", "release"])


def test_a_step_whose_condition_is_false_has_no_row(shop, world, order):
    step(order, "charge")["when"] = "input.amount > `0`"
    shop.publish(order)
    run = shop.run("order", "ORD-1", amount=0)
    assert (run.state, run.label, rows(run)) == ("completed", "Shipped", "reserve done, ship done")
    assert (world.requests(), run.output["charge"]) == (["reserve", "ship"], None)


@pytest.mark.parametrize("input", [{"amount": "4900"}, {"card": None}])
def test_a_value_is_never_guessed(shop, world, order, person, input):
    step(order, "charge")["when"] = "input.amount > `0`"
    shop.publish(order)
    run = shop.run("order", "ORD-1", **input)
    assert (shop.case(run).kind, rows(run), world.requests()) == (
        "missing_value",
        "reserve done",
        ["reserve"],
    )
    person.do(run, "compensate")
    assert (shop.after_work(run).state, world.standing()) == ("compensated", [])


def test_a_lapsed_hold_stops_the_run_before_the_charge(shop, world, order, person, during, later):
    step(order, "reserve")["expires_after"] = "15m"
    shop.publish(order)
    during("/reservations", lambda: later(timedelta(minutes=16)))
    run = shop.run("order", "ORD-1")
    assert (shop.case(run).kind, world.requests()) == ("expired", ["reserve"])
    person.do(run, "claim")
    assert "would only stop again" in person.refusal(run, "resume")
    assert "resume" in person.attest(run, "reserve", happened=True)["actions"]


def test_a_key_that_another_run_has_used_opens_a_case_before_anything_is_sent(
    transactional_db, shop, world, person
):
    shop.run("order", "ORD-1")
    run = shop.run("order", "AGAIN", order_id="ORD-1")
    assert (shop.case(run).kind, rows(run), world.requests("AGAIN")) == ("key_clash", "", [])
    person.do(run, "compensate")
    assert (shop.after_work(run).state, world.requests("AGAIN")) == ("compensated", [])
