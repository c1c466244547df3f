import json
import threading
from collections import Counter

import pytest
from django.apps import apps

from ledger.drills.real import Rehearsal
from ledger.policy.load import parse
from ledger.simulator.drills import Drill, Mode, Status
from ledger.stops import pauses

pytestmark = pytest.mark.django_db


def policy_of(world, workflow, *steps):
    policy = world.policy(workflow)
    if steps:
        policy |= {"steps": [step for step in policy["steps"] if step["name"] in steps], "output": None}
    return policy


def drill(world, policy, *only, sample=None, **options):
    rehearsal = Rehearsal(parse(policy), sample or world.input(policy["workflow"], "SAMPLE"), **options)
    for row in rehearsal.sheet.values():
        for name in set(Drill) - set(only or Drill):
            del row[name]
    rehearsal.run()
    return rehearsal


def cells(rehearsal, status):
    return {
        (c.step, c.drill): c.evidence
        for row in rehearsal.sheet.values()
        for c in row.values()
        if c.status is status
    }


def standing(world):
    return {(effect.ref, effect.operation) for effect in world.books.effects() if effect.stands}


def test_a_real_drill_passes_against_the_sample_participants_and_leaves_only_what_it_lists(world):
    rehearsal = drill(world, policy_of(world, "capacity"))

    assert cells(rehearsal, Status.FAILED) == cells(rehearsal, Status.PENDING) == {}
    passed = cells(rehearsal, Status.PASSED)
    assert len(passed) == 12
    assert (
        "A lookup found it. Sent again under the same key, it was replayed."
        in passed["capture", Drill.RESTART]
    )
    assert "stopped for a person" in passed["reserve", Drill.UNCERTAIN_CALL]
    assert {cell.mode for row in rehearsal.sheet.values() for cell in row.values()} == {Mode.REAL}
    assert world.books.anomalies() == []
    assert {operation for _, operation in standing(world)} <= {"confirm", "retract"}
    sent = {(effect.ref, "confirm") for effect in world.books.effects() if effect.operation == "confirm"}
    assert {(left.run, left.step) for left in rehearsal.leftovers} == sent


@pytest.mark.parametrize("on_unknown", ["review", "resend"])
def test_it_fails_against_a_participant_that_ignores_keys_and_refunds_both_charges(world, on_unknown):
    world.ignores_keys.add("payments")
    policy = policy_of(world, "order", "reserve", "charge")
    policy["steps"][1]["do"]["on_unknown"] = on_unknown

    rehearsal = drill(world, policy, Drill.UNCERTAIN_CALL)

    assert "it took effect a second time" in cells(rehearsal, Status.FAILED)["charge", Drill.UNCERTAIN_CALL]
    assert Counter(world.applied()) == {"reserve": 2, "release": 2, "charge": 2, "refund": 2}
    assert standing(world) == set()
    assert rehearsal.leftovers == []


def test_a_lookup_that_cannot_find_a_call_fails_the_drill_before_the_call_is_repeated(world):
    policy = policy_of(world, "capacity", "capture")
    policy["steps"][0]["do"]["lookup"]["get"] = "/operations/${run.key}"

    rehearsal = drill(world, policy, Drill.UNCERTAIN_CALL)

    assert (
        "the lookup said that it had not" in cells(rehearsal, Status.FAILED)["capture", Drill.UNCERTAIN_CALL]
    )
    assert world.writes() == ["capture", "refund"]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"done": "body.state == 'paid'"}, "did not find it"),
        ({"output": {"id": "${body.state}"}}, "steps.capture.id"),
    ],
)
def test_a_lookup_must_recognise_the_call_and_give_the_values_that_the_undo_needs(world, change, why):
    policy = policy_of(world, "capacity", "capture")
    policy["steps"][0]["do"]["lookup"] |= change
    (evidence,) = cells(drill(world, policy, Drill.UNCERTAIN_CALL), Status.FAILED).values()
    assert why in evidence
    assert (standing(world), world.books.anomalies()) == (set(), [])


def test_a_participant_that_gives_two_runs_one_resource_fails(world):
    world.always("reserve").give_the_same_resource()
    rehearsal = drill(world, policy_of(world, "order", "reserve"), Drill.CONCURRENT_CHANGE)
    assert (
        "gave both the same resource" in cells(rehearsal, Status.FAILED)["reserve", Drill.CONCURRENT_CHANGE]
    )


def test_an_undo_that_is_refused_is_listed_and_holds_up_no_other(world):
    world.always("refund").refuse()
    rehearsal = drill(world, policy_of(world, "order", "reserve", "charge"), Drill.LOST_UNDO_REPLY)

    assert [*cells(rehearsal, Status.FAILED)] == [("charge", Drill.LOST_UNDO_REPLY)]
    (charge,) = (effect for effect in world.books.effects() if effect.stands)
    assert [(left.run, left.resource, left.note) for left in rehearsal.leftovers] == [
        (charge.ref, charge.id, "Its undo failed.")
    ]


def test_what_a_drill_cannot_reach_or_wait_for_stays_pending(world):
    policy = policy_of(world, "order")
    policy["steps"][0]["when"] = "input.quantity > `5`"
    policy["steps"][1]["do"] = {"manual": "Take the card payment by phone."}
    rehearsal = drill(world, policy, Drill.UNCERTAIN_CALL)
    pending = cells(rehearsal, Status.PENDING)
    assert "condition is false" in pending["reserve", Drill.UNCERTAIN_CALL]
    assert "cannot get past charge" in pending["ship", Drill.UNCERTAIN_CALL]
    assert world.requests() == rehearsal.leftovers == []

    world.always("reserve").confirm("never")
    rehearsal = drill(world, policy_of(world, "order", "reserve"), Drill.LOST_UNDO_REPLY)
    assert "hears no callbacks" in cells(rehearsal, Status.PENDING)["reserve", Drill.LOST_UNDO_REPLY]
    assert [left.note for left in rehearsal.leftovers] == ["It may have taken effect."]


def test_a_drill_writes_nothing_and_so_halts_pauses_and_notifies_nothing(shop, world, monkeypatch):
    monkeypatch.setattr(pauses, "BUSY_STREAK", 1)
    world.on("reserve").answer(429)
    policy = policy_of(world, "order", "reserve") | {
        "halt": {"unknowns": 1},
        "notify": [{"url": f"{world.url}/hook"}],
    }
    shop.publish(policy)

    def everything():
        return {model: [*model.objects.values_list()] for model in apps.get_models()}

    before = everything()
    assert len(cells(drill(world, policy, Drill.UNCERTAIN_CALL, Drill.LOST_UNDO_REPLY), Status.PASSED)) == 2
    assert everything() == before
    assert set(world.requests()) == {"reserve", "release"}


def test_a_real_runs_input_as_the_sample_does_not_undo_that_run(shop, world):
    shop.run("order", "SAMPLE")
    drill(world, policy_of(world, "order", "reserve"), Drill.UNCERTAIN_CALL)
    assert standing(world) == {("SAMPLE", "reserve"), ("SAMPLE", "charge"), ("SAMPLE", "ship")}


def test_each_run_gets_its_own_key_where_the_sample_asks_and_a_rate_is_kept(world):
    policy = policy_of(world, "order", "reserve")
    policy["participants"]["stock"]["rate"] = "1/200ms"
    drill(world, policy, Drill.CONCURRENT_CHANGE, sample=world.input("order", "${run.key}"))
    first, second = world.received("reserve")
    assert [json.loads(each.body)["order"] for each in (first, second)] == [first.ref, second.ref]
    assert world.books.received()[-1].at - first.at > 0.4


def test_a_stopped_drill_makes_no_more_calls_and_had_noted_each_before_it_was_made(world):
    stopping, noted = threading.Event(), []

    def stop_at_the_first_call(rehearsal):
        noted.append((world.requests(), [left.note for left in rehearsal.leftovers]))
        stopping.set()

    policy = policy_of(world, "order", "reserve")
    rehearsal = drill(world, policy, stopping=stopping, report=stop_at_the_first_call)

    assert noted[0] == ([], ["It may have taken effect."])
    assert world.requests() == ["reserve"]
    assert cells(rehearsal, Status.PASSED) == cells(rehearsal, Status.FAILED) == {}
    assert [left.step for left in rehearsal.leftovers] == ["reserve"]
