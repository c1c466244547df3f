import json
from contextlib import suppress

import pytest
from django_fsm import TransitionNotAllowed

from ledger.models.run import Run
from ledger.models.step import Step
from ledger.policy.check import check
from ledger.rules import evidence
from ledger.rules.causes import CauseKind
from ledger.rules.events import EventKind
from ledger.rules.snapshot import DOUBTFUL, Operation
from ledger.rules.states import RunState, StepState, Verdict
from ledger.rules.terms import Terms
from ledger.simulator.audit import Violation
from ledger.simulator.world import World

RUNS = 2000


def play(seed):
    world = World(seed)
    try:
        world.play()
    except Violation as violation:
        violation.add_note(f"To see how: python -m ledger.simulator --seed {seed}")
        raise
    return world


@pytest.fixture(scope="module")
def seen():
    """What came up in all the runs. Playing them is the test of the guarantees."""
    seen = {"runs": 0, "run": set(), "step": set(), "events": set(), "causes": set(), "doubled": []}
    for world in map(play, range(RUNS)):
        seen["runs"] += world.run.state in ("completed", "compensated", "accepted")
        seen["run"] |= world.audit.run_moves
        seen["step"] |= world.audit.step_moves
        seen["events"] |= {event.kind for event in world.journal}
        seen["causes"] |= {event.data["cause"] for event in world.journal if "cause" in event.data}
        if world.audit.saw_duplicate:
            seen["doubled"].append(world.journal)
    return seen


def test_two_thousand_stormy_runs_all_end_and_agree_with_the_books(seen):
    assert seen["runs"] == RUNS


def test_the_runs_reach_every_state_and_every_cause_that_the_rules_can_give(seen):
    assert {new for _, new in seen["run"]} == set(RunState)
    assert {new for _, new in seen["step"]} == set(StepState)
    assert set(CauseKind) - seen["causes"] == {"engine_error"}
    outside_the_rules = {"started", "webhook", "erased", "assigned", "noted", "escalated"}
    assert set(EventKind) - seen["events"] <= outside_the_rules | {"proposed", "approved", "rejected"}


def test_an_effect_doubled_by_a_long_stall_is_put_to_a_person(seen):
    assert len(seen["doubled"]) >= 10
    for journal in seen["doubled"]:
        assert any(event.data.get("duplicate") and event.actor for event in journal)


@pytest.mark.parametrize(("model", "moves"), [(Run, "run"), (Step, "step")])
def test_the_models_permit_every_transition_that_the_rules_make(seen, model, moves):
    forbidden = []
    for old, new in sorted(seen[moves]):
        row = model(state=old.value)
        with suppress(TransitionNotAllowed):
            row.become(new.value)
        if row.state != new:
            forbidden.append(f"{old} > {new}")
    assert forbidden == []


def test_a_seed_always_tells_the_same_story():
    assert play(7).journal == play(7).journal != play(8).journal


def test_the_random_policies_could_be_published():
    for seed in range(30):
        assert check(json.dumps(World(seed).document)).errors == []


def resend_however_old_the_key(patch):
    patch.setattr(Terms, "can_resend", lambda terms, operation, when: bool(terms.contract.idempotent_for))


def take_a_timeout_for_a_refusal(patch):
    judge = evidence.judge
    patch.setattr(
        evidence,
        "judge",
        lambda *given: Verdict.REFUSED if judge(*given) is Verdict.UNKNOWN else judge(*given),
    )


def let_the_last_attempt_speak_for_all(patch):
    def in_doubt(operation):
        last = [each.verdict in DOUBTFUL for each in operation.attempts[-1:]]
        return operation.outcome is None and (operation.manual or any(last))

    patch.setattr(Operation, "in_doubt", property(in_doubt))


def believe_any_refused_callback(patch):
    patch.setattr(Operation, "sent_once", True)


def believe_absent_at_once(patch):
    patch.setattr(Terms, "is_quiet", lambda terms, operation, when: True)


def forget_confirm_within(patch):
    def quiet_at(terms, operation):
        ends = [each.ends_at for each in operation.attempts]
        return max(ends) + terms.contract.settles_within if ends else None

    patch.setattr(Terms, "quiet_at", quiet_at)


def overlook_duplicates(patch):
    patch.setattr(evidence.Finding, "_suspect_duplicate", lambda *given, **more: None)


@pytest.mark.parametrize(
    "sabotage",
    [
        pytest.param(resend_however_old_the_key, id="rule 5: the key's lifetime"),
        pytest.param(take_a_timeout_for_a_refusal, id="rule 5: unknown stops the run"),
        pytest.param(let_the_last_attempt_speak_for_all, id="rule 6: unknown is sticky"),
        pytest.param(believe_any_refused_callback, id="rule 6: a refused callback"),
        pytest.param(believe_absent_at_once, id="rule 7: settles_within"),
        pytest.param(forget_confirm_within, id="rule 7: confirm_within"),
        pytest.param(overlook_duplicates, id="rule 8: duplicates"),
    ],
)
def test_breaking_a_rule_on_purpose_is_caught_by_the_books(sabotage, monkeypatch):
    sabotage(monkeypatch)
    with pytest.raises(Violation, match=r"twice|took effect|stood|never happened|still pending"):
        list(map(play, range(RUNS)))
