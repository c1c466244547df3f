"""A failure that is known: what is undone, in what order, and what is left to a person."""

from tests.ledger.kit import entries, identities, rows, step


def test_a_refused_invoice_releases_the_hold_and_never_starts_the_email(shop, world, booking):
    shop.publish(booking)
    world.on("invoice").refuse()
    run = shop.run("booking", "B-1")
    assert (run.state, rows(run)) == ("compensated", "hold compensated, invoice failed_known")
    assert (world.requests(), world.standing()) == (["hold", "invoice", "release"], [])


def test_a_busy_carrier_is_retried_with_the_same_bytes_and_then_all_is_undone_in_reverse(shop, world, order):
    shop.publish(order)
    world.always("ship").answer(503)
    run = shop.run("order", "ORD-1")
    assert world.requests() == ["reserve", "charge", "ship", "ship", "refund", "release"]
    assert [key for key, _ in identities(world, "ship")] == ["ORD-1-ship"]
    assert (run.state, world.standing()) == ("compensated", [])
    assert rows(run) == "reserve compensated, charge compensated, ship failed_known"


def test_a_503_that_is_not_declared_busy_is_sent_once_and_opens_a_case(shop, world, order):
    del order["participants"]["carrier"]["answers"]
    shop.publish(order)
    world.always("ship").answer(503)
    run = shop.run("order", "ORD-1")
    assert world.requests() == ["reserve", "charge", "ship"]
    assert (shop.case(run).kind, rows(run)) == ("unknown", "reserve done, charge done, ship unknown")


def test_a_refused_first_step_undoes_nothing(shop, world):
    world.on("reserve").refuse()
    run = shop.run("order", "ORD-1")
    assert (run.state, rows(run), world.requests()) == ("compensated", "reserve failed_known", ["reserve"])


def test_a_refused_second_step_undoes_only_the_first(shop, world):
    world.on("charge").refuse()
    run = shop.run("order", "ORD-1")
    assert (run.state, rows(run)) == ("compensated", "reserve compensated, charge failed_known")
    assert world.requests() == ["reserve", "charge", "release"]


def test_a_refused_refund_holds_back_the_release_until_a_person_tries_again(shop, world, person):
    world.on("ship").refuse()
    world.on("refund").refuse()
    run = shop.run("order", "ORD-1")
    assert rows(run) == "reserve done, charge compensation_failed, ship failed_known"
    assert (run.state, shop.case(run).kind) == ("needs_review", "undo_failed")
    assert world.requests() == ["reserve", "charge", "ship", "refund"]

    person.do(run, "claim")
    assert person.refusal(run, "resume") == "Not after an undo."
    person.do(run, "compensate")
    assert shop.after_work(run).state == "compensated"
    assert (world.requests()[4:], len(identities(world, "refund"))) == (["refund", "release"], 1)


def test_an_undo_that_waits_for_no_other_goes_past_a_stuck_refund(shop, world, order, person):
    step(order, "reserve")["undo_after"] = []
    shop.publish(order)
    world.on("ship").refuse()
    world.on("refund").drop()
    run = shop.run("order", "ORD-1")
    assert rows(run) == "reserve compensated, charge compensation_unknown, ship failed_known"
    assert world.requests() == ["reserve", "charge", "ship", "refund", "release"]
    assert [(each["step"], each["key"]) for each in person.case(run)["obligations"]] == [
        ("charge", "ORD-1-refund")
    ]


def test_a_failure_under_review_undoes_nothing_and_resumes_under_the_same_key(shop, world, person):
    shop.publish("order", on_failure="review")
    world.on("charge").refuse()
    run = shop.run("order", "ORD-1")
    assert (shop.case(run).kind, world.requests()) == ("failed", ["reserve", "charge"])
    person.do(run, "resume")
    assert shop.after_work(run).state == "completed"
    assert (world.requests()[2:], len(identities(world, "charge"))) == (["charge", "ship"], 1)


def test_only_our_own_allocation_is_released(shop, world, capacity, during):
    shop.publish(capacity)
    world.on("capture", ref="OURS").refuse()
    during("/allocations", lambda: shop.run("capacity", "THEIRS"))
    ours = shop.run("capacity", "OURS")
    assert (ours.state, rows(ours)) == ("compensated", "reserve compensated, capture failed_known")
    assert world.requests("OURS") == ["reserve", "capture", "release"]
    assert [request.target for request in world.received("release")] == ["ALLOC-1"]
    assert (world.standing("OURS"), world.standing("THEIRS")) == ([], ["reserve", "capture", "confirm"])


def test_an_allocation_given_to_two_runs_is_not_released_and_halts_the_workflow(shop, world, caller):
    theirs = shop.run("capacity", "THEIRS")
    world.on("reserve").give_the_same_resource()
    world.on("capture").refuse()
    ours = shop.run("capacity", "OURS")
    assert rows(ours) == "reserve compensation_failed, capture failed_known"
    assert (shop.case(ours).kind, world.requests("OURS")) == ("resource_conflict", ["reserve", "capture"])
    assert str(theirs.id) in shop.case(ours).summary
    assert caller.get("/workflows/capacity").json()["halted"] is True
    assert shop.run("capacity", "NEXT").state == "queued"


def confirming_first(capacity):
    reserve, capture, confirm = capacity["steps"]
    return capacity | {"steps": [reserve, confirm, capture]}


def test_a_failure_past_an_irreversible_step_is_corrected_only_at_a_persons_word(
    shop, world, capacity, person
):
    shop.publish(confirming_first(capacity))
    world.on("capture").refuse()
    run = shop.run("capacity", "C-1")
    assert (shop.case(run).kind, world.requests()) == ("irreversible", ["reserve", "confirm", "capture"])

    person.do(run, "compensate")
    run = shop.after_work(run)
    assert (run.state, world.requests()[3:]) == ("accepted", ["retract", "release"])
    assert rows(run) == "reserve compensated, confirm corrected, capture failed_known"
    assert person.name in str(entries(run, "ended")[0].data["accepted"])


def test_a_cancel_after_the_email_needs_its_manual_correction(shop, world, booking, person, during, cancel):
    shop.publish(booking)
    run = shop.start("booking", "B-1")
    during("/emails", lambda: cancel(run))
    run = shop.after_work(run)
    assert (shop.case(run).kind, world.requests()) == ("irreversible", ["hold", "invoice", "email"])

    person.do(run, "compensate")
    shop.work()
    task = person.case(run)["cause"]
    assert (task["kind"], task["summary"]) == ("manual", "Tell the customer that the booking is cancelled.")
    assert len(world.requests()) == 3

    person.attest(run, "email", happened=True)
    person.do(run, "compensate")
    run = shop.after_work(run)
    assert (run.state, run.label) == ("accepted", "Settled by hand")
    assert rows(run) == "hold compensated, invoice compensated, email corrected"
    assert world.requests()[3:] == ["void", "release"]


def test_resuming_past_an_irreversible_step_overrides_the_cancel(
    shop, world, capacity, person, during, cancel
):
    shop.publish(confirming_first(capacity))
    run = shop.start("capacity", "C-1")
    during("/confirmations", lambda: cancel(run))
    shop.work()
    person.do(run, "resume")
    assert (shop.after_work(run).state, world.requests()) == ("completed", ["reserve", "confirm", "capture"])
    assert entries(run, "resumed")[0].data["overrides"] == "cancel"
