"""Runs that another engine began, once they have been handed over."""

import json
from datetime import timedelta
from urllib.request import Request, urlopen

import pytest

from ledger import store
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry
from ledger.commands import erasing, restoring
from ledger.models import Run
from ledger.runtime import clock
from review.console import search
from review.integrity.runs import check_run
from tests.audit import conftest as audit
from tests.audit.tampering import as_superuser, in_record, undone
from tests.audit.test_privacy import shown_to
from tests.fixtures.people import signed_in
from tests.fixtures.trips import trip_policy
from tests.fixtures.waits import PACKED, SIGN_OFF
from tests.ledger.adoption.conftest import UNSENT, said, unheard
from tests.ledger.kit import kinds, step
from tests.review.pages import Tab, read, support_summary

download, verify = audit.download, audit.verify

NO_SHIPMENT = {"name": "ship", **UNSENT}
QUIET = timedelta(minutes=2)


def facts(user, run):
    page = signed_in(user).get(f"/runs/{run.id}").context["run_page"]
    return {line.fact.name: (line.fact.certainty, line.fact.basis) for line in page.lines}


def test_a_charge_that_timed_out_elsewhere_is_looked_up_and_not_repeated(
    shop, world, order, reserved, charged, hand_over, person, operator
):
    said = {"reason": "TimeoutError <b>", "link": "https://flower.example.com/task/7"}
    answer = hand_over(reserved, unheard(charged), NO_SHIPMENT, **said)
    assert (answer.status_code, answer.json()["state"]) == (201, "needs_review")
    run = shop.after_work(Run.objects.get())
    assert (world.requests(), shop.case(run).kind) == (["reserve", "charge"], "adopted")

    assert facts(operator, run) == {
        "reserve": ("reported", "On the word of Celery."),
        "charge": ("unverified", "Celery could not tell how it ended."),
        "ship": ("not_sent", "On the word of Celery."),
    }
    tab = Tab(operator, run.case_id)
    for page in (tab.text, read(operator, f"/runs/{run.id}")):
        assert "Adopted from Celery. Open it at flower.example.com TimeoutError <b>" in page
    assert "The reserve step took effect. (Reported by Celery.)" in support_summary(tab.response)

    person.do(run, "claim")
    # Payments honours a key for 24 hours, but nobody knows since when.
    assert (
        person.refusal(run, "resume") == person.refusal(run, "compensate") == "Not while charge is unknown."
    )
    person.do(run, "lookup")
    shop.work()
    assert [each.key for each in world.received("lookup")] == [charged["key"]]
    assert (facts(operator, run)["charge"][0], shop.case(run).finding) == ("confirmed", "happened")

    person.do(run, "resume")
    run = shop.after_work(run)
    assert (run.state, run.output["charge"]) == ("completed", charged["output"]["id"])
    assert world.writes() == ["reserve", "charge", "ship"]
    assert json.loads(world.received("ship")[0].body)["reservation"] == reserved["output"]["id"]


def test_absence_counts_from_the_adoption_and_their_key_is_never_sent(
    shop, world, order, reserved, person, later
):
    lost = {"name": "charge", "state": "unknown", "key": "ORD-7-charge"}  # As the policy would make it.
    run = shop.adopt("order", "ORD-7", reserved, lost, NO_SHIPMENT)
    person.do(run, "lookup")
    assert shop.steps(shop.after_work(run))["charge"] == "unknown"
    denial = {"step": "charge", "happened": False, "evidence": "Their books."}
    assert "could still take effect" in person.refusal(run, "attest", **denial)

    later(QUIET)
    person.do(run, "lookup")
    assert shop.steps(shop.after_work(run))["charge"] == "failed_known"
    person.do(run, "resume")
    assert shop.after_work(run).state == "completed"
    assert [each.key for each in world.received("charge")] == ["ORD-7-charge:2"]
    assert world.standing() == ["reserve", "charge", "ship"]


def test_a_known_failure_is_compensated_with_the_ids_that_were_reported(
    shop, world, order, reserved, charged, person, operator
):
    run = shop.adopt("order", "ORD-7", reserved, charged, {"name": "ship", "state": "failed_known"})
    assert "The ship step did not happen. On the word of Celery." in Tab(operator, run.case_id).text
    person.do(run, "compensate")
    assert shop.after_work(run).state == "compensated"
    assert (world.writes()[2:], world.standing()) == (["refund", "release"], [])
    assert facts(operator, run)["charge"][1].endswith("That it took effect is on the word of Celery.")


def test_what_is_not_listed_is_unknown_and_without_a_key_only_a_person_settles_it(
    shop, world, order, reserved, charged, person, later, operator
):
    run = shop.adopt(
        "order", "ORD-7", reserved, {"name": "charge", "state": "done", "output": charged["output"]}
    )
    assert shop.steps(run) == {"reserve": "done", "charge": "compensation_unknown", "ship": "unknown"}
    assert "Its key is not known" in Tab(operator, run.case_id).text
    person.do(run, "claim")
    assert "No key came from Celery" in person.refusal(run, "lookup")

    later(QUIET)
    person.attest(run, "ship", happened=False)
    assert person.refusal(run, "compensate") == "Not while the undo of charge is unknown."
    person.attest(run, "charge", operation="undo", happened=False)
    person.do(run, "resume")
    assert shop.after_work(run).state == "completed"
    assert world.requests() == ["reserve", "charge", "ship"]


def test_an_undo_that_they_sent_is_looked_up_and_not_repeated(
    shop, world, order, reserved, charged, elsewhere, person
):
    refund = elsewhere("refund", "/payments/refunds", charge=charged["output"]["id"])
    charged["undo"] = {"state": "unknown", "key": refund["key"]}
    run = shop.adopt("order", "ORD-7", reserved, charged, {"name": "ship", "state": "failed_known"})
    person.do(run, "lookup")
    shop.work()
    assert person.refusal(run, "resume") == "Not after an undo."
    person.do(run, "compensate")
    assert shop.after_work(run).state == "compensated"
    assert (world.writes(), world.standing()) == (["reserve", "charge", "refund", "release"], [])


def test_a_recheck_looks_it_up_but_leaves_the_decision_to_a_person(
    shop, world, order, reserved, charged, later
):
    shop.publish(order, review={"recheck": "1m"})
    run = shop.adopt("order", "ORD-7", reserved, unheard(charged), NO_SHIPMENT)
    for _ in range(2):
        later(QUIET)
        shop.work()
    assert (shop.fresh(run).state, shop.case(run).finding) == ("needs_review", "happened")
    assert world.requests() == ["reserve", "charge", "lookup"]


def test_their_word_ends_a_wait_but_gives_no_approval(
    shop, world, order, reserved, charged, person, operator
):
    order["steps"][2:2] = PACKED, SIGN_OFF
    shop.publish(order)
    ended = [{"name": name, "state": "done"} for name in ("packed", "sign_off")]
    run = shop.adopt("order", "ORD-7", reserved, charged, *ended, NO_SHIPMENT)
    assert facts(operator, run)["packed"] == ("reported", "On the word of Celery.")
    person.do(run, "resume")
    assert shop.steps(shop.after_work(run))["sign_off"] == "waiting"
    assert world.writes() == ["reserve", "charge"]


def test_a_wait_that_turns_out_not_to_apply_gives_later_steps_nothing(
    shop, world, order, reserved, charged, person
):
    """They took the timeout for a failure, and waited for a bank transfer instead."""
    step(order, "charge")["on_failure"] = "continue"
    order["steps"].insert(2, {"name": "transfer", "when": "failed.charge", "wait": {"event": "paid"}})
    step(order, "ship")["do"]["body"]["paid_by"] = "${not_null(steps.transfer.id, steps.charge.id)}"
    shop.publish(order, output=None)
    transfer = said("transfer", output={"id": "T-1"})
    run = shop.adopt("order", "ORD-7", reserved, unheard(charged), transfer, NO_SHIPMENT)
    for action in ("lookup", "resume"):
        person.do(run, action)
        shop.work()
    assert json.loads(world.received("ship")[0].body)["paid_by"] == charged["output"]["id"]


def test_a_secret_that_the_account_repeats_is_not_stored(shop, order, monkeypatch, auditor):
    monkeypatch.setenv("SAGAOPS_SECRET_PIN", "zq7/secret")
    step(order, "charge")["do"]["query"] = {"pin": "${secret.PIN}"}
    shop.publish(order)
    charge = said("charge", output={"id": "CH-1", "self": ["/charges?pin=zq7%2Fsecret"]})
    run = shop.adopt("order", "ORD-7", charge, reason="Timed out: /charges?pin=zq7/secret")
    stored = [*run.journal.values_list("sealed"), *run.steps.values_list("record")]
    assert "zq7" not in str([*stored, *AuditEntry.objects.values_list("reason")])
    assert "Timed out: /charges?pin=[secret]" in read(auditor, f"/runs/{run.id}")
    assert store.load(run.id).snapshot.steps["charge"].resource == "CH-1"
    assert "CH-1" in str(list(run.journal.values_list("sealed")))
    assert "unreadable" not in signed_in(auditor).get(f"/runs/{run.id}/packet", {"payloads": "true"}).text


@pytest.mark.parametrize(("action", "standing"), [("resume", 6), ("compensate", 0)])
def test_branches_a_fallback_and_a_list(
    action, standing, dispatched, shop, world, elsewhere, person, operator
):
    policy = trip_policy()
    step(policy, "seats")["do"]["body"]["line"] = "${index}"
    shop.publish(policy)
    steps = [
        elsewhere("flight", "/calendar/holds"),
        {"name": "hotel", "state": "failed_known"},
        unheard(elsewhere("hostel", "/billing/invoices")),
        elsewhere("seats", "/carrier/shipments", index=0, line=0),
        unheard(elsewhere("seats", "/carrier/shipments", index=1, line=1)),
        *({"name": name, **UNSENT} for name in ("seats", "pay")),
    ]
    input = {"travellers": [{"email": f"t{n}@example.com"} for n in range(3)]}
    run = shop.adopt("trip", "ORD-7", *steps, input=input)
    assert facts(operator, run)["seats"] == ("unverified", "For 1, on the word of Celery.")
    assert "Items of seats: 1 reported as done." in read(operator, f"/runs/{run.id}")

    person.do(run, "lookup")
    shop.work()
    person.do(run, action)
    assert shop.after_work(run).has_ended
    assert (len(world.standing()), world.received("capture")) == (standing, [])
    assert list(check_run(run.id)) == []


def test_after_a_restore_what_could_have_been_sent_from_here_is_in_doubt_too(
    shop, world, order, reserved, person, later
):
    """Since the backup, someone resumed it, and the charge went through under a key of ours."""
    run = shop.adopt("order", "ORD-7", reserved, said("charge", "failed_known", key="theirs"), NO_SHIPMENT)
    headers = {"Idempotency-Key": "ORD-7-charge:2", "Run-Reference": "ORD-7"}
    urlopen(Request(f"{world.url}/payments/charges", b"{}", headers)).close()
    restoring.quarantine_all(Actor("admin"))
    later(QUIET)
    person.do(run, "lookup")
    shop.work()
    steps = store.load(run.id).snapshot.steps
    assert (steps["charge"].do.done, steps["charge"].do.key) == (True, "ORD-7-charge:2")
    assert steps["ship"].state == "unknown"
    assert world.writes() == ["reserve", "charge"]


def test_it_is_verified_packed_masked_and_erased(
    shop, world, order, reserved, charged, person, auditor, admin, verify, download
):
    other = shop.start("order", "ORD-6", email="zq7other@example.org")
    charged["output"] |= {"card": "zq7card", "note": "zq7plain"}
    words = {"reason": "zq7reason, as for zq7other@example.org", "link": "https://example.com/zq7link"}
    run = shop.adopt("order", "ORD-7", reserved, charged, said("ship", "failed_known", key="zq7key"), **words)
    assert b"zq7other" not in b"".join(filter(None, run.journal.values_list("sealed", flat=True)))
    assert [hit.run for hit in search.find(auditor, "zq7key").hits] == [run]
    person.do(run, "compensate")
    assert shop.after_work(run).state == "compensated"

    shown = shown_to(auditor, run)
    assert "zq7card" not in shown
    assert all(each in shown for each in ("zq7plain", "zq7reason", "zq7link", "zq7key"))
    file = download(f"/runs/{run.id}/packet.json", payloads="true")
    packet = json.loads(file.read_text())
    assert (packet["decisions"][0]["actor"], packet["decisions"][0]["kind"]) == ("service", "adopted")
    do, undo = packet["steps"][1]["operations"]
    assert (do["source"], do["attempts"][0]["adopted"], undo["attempts"][0]["adopted"]) == (
        "adoption",
        True,
        False,
    )
    assert verify("--packet", file)[0] == verify()[0] == 0
    with undone():
        as_superuser(in_record('"adoption"', '"answer"', "charge"), run=run)
        assert "record of the charge step" in str(list(check_run(run.id)))

    for each in (run, other):
        erasing.erase(Actor.of(admin), each.id, reason="Asked for.")
    assert "zq7" not in shown_to(auditor, run)
    assert not search.find(auditor, "zq7key").hits
    assert "Adopted from Celery." in read(auditor, f"/runs/{run.id}")
    assert verify()[0] == 0


def test_a_damaged_record_is_rebuilt_with_whose_word_it_was(shop, world, order, reserved, charged, person):
    run = shop.adopt("order", "ORD-7", reserved, unheard(charged), NO_SHIPMENT)
    run.steps.update(record="{")
    Run.objects.update(progress="[]", due_at=clock.now())
    shop.work()
    rebuilt = store.load(run.id).snapshot
    assert ("rebuilt" in kinds(run), rebuilt.progress.adopted_from) == (True, "Celery")
    assert (rebuilt.steps["reserve"].do.source, rebuilt.steps["charge"].do.key) == (
        "adoption",
        charged["key"],
    )
    person.do(run, "claim")
    assert person.refusal(run, "resume") == "Not while charge is unknown."
