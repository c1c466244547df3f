import json
from dataclasses import replace
from itertools import chain

import pytest
from django_fsm import TransitionNotAllowed

from ledger.models.run import Run
from ledger.models.step import Step
from ledger.policy.check import check
from ledger.rules import (
    addresses,
    adopted,
    advance,
    amending,
    backward,
    contradictions,
    decisions,
    effects,
    evidence,
    forward,
    inputs,
    reach,
    step_moves,
    waits,
)
from ledger.rules.abort_evidence import AbortEvidence
from ledger.rules.causes import CauseKind
from ledger.rules.declared import Declared
from ledger.rules.events import EventKind
from ledger.rules.moves import LeaveOut, Wait
from ledger.rules.records import DOUBTFUL, Operation
from ledger.rules.states import RunState, StepState, Verdict
from ledger.simulator.adopted import AdoptedSimulation
from ledger.simulator.amendments import Amendments
from ledger.simulator.books import LOOKUP_TESTS
from ledger.simulator.invariants import Invariants
from ledger.simulator.network import SimulatedCall
from ledger.simulator.operator import Operator
from ledger.simulator.simulation import Simulation
from ledger.simulator.statements import Statement
from ledger.simulator.violations import Violation
from ledger.simulator.wait_invariants import WaitInvariants
from tests.rules.saga import WORD, found

RUNS = 2000
ADOPTED_RUNS = 300


def play(seed, kind=Simulation):
    world = kind(seed)
    try:
        world.play()
    except Violation as violation:
        violation.add_note(
            f"To see how: python -m ledger.simulator --seed {seed}{' --adopted' * (kind is not Simulation)}"
        )
        raise
    return world


def play_until_caught(seeds, *, likely=()):
    """The `likely` seeds have caught it before, and only save time."""
    for seed in chain(likely, seeds):
        play(seed)


@pytest.fixture(scope="module")
def seen():
    """What came up in all the runs. Playing them is the test of the guarantees."""
    seen = {"runs": 0, "run": set(), "step": set(), "events": set(), "causes": set(), "doubled": []}
    adopted = (play(seed, AdoptedSimulation) for seed in range(ADOPTED_RUNS))
    for world in chain(map(play, range(RUNS)), adopted):
        seen["runs"] += world.run.state in ("completed", "compensated", "accepted")
        seen["run"] |= world.invariants.run_moves
        seen["step"] |= world.invariants.step_moves
        seen["events"] |= {event.kind for event in world.journal}
        seen["causes"] |= {event.data["cause"] for event in world.journal if "cause" in event.data}
        if world.invariants.saw_duplicate:
            seen["doubled"].append(world.journal)
    return seen


def test_two_thousand_stormy_runs_all_end_and_agree_with_the_books(seen):
    assert seen["runs"] == RUNS + ADOPTED_RUNS


def test_the_runs_reach_every_state_and_every_cause_that_the_rules_can_give(seen):
    assert {new for _, new in seen["run"]} == set(RunState)
    assert {new for _, new in seen["step"]} == set(StepState)
    assert set(CauseKind) - seen["causes"] == {"engine_error", "damaged"}
    outside_the_rules = {
        "started",
        "erased",
        "masked",
        "assigned",
        "noted",
        "snoozed",
        "woken",
        "escalated",
        "rebuilt",
        "resource_named",
    }
    assert set(EventKind) - seen["events"] <= outside_the_rules | {"proposed", "approved", "rejected"}


def test_an_effect_doubled_by_a_long_stall_is_put_to_a_person(seen):
    assert len(seen["doubled"]) >= 10
    for journal in seen["doubled"]:
        assert any(event.data.get("duplicate") and event.actor for event in journal)


def forbidden(model, moves):
    refused = []
    for old, new in sorted(moves):
        try:
            model(state=old.value).become(new.value)
        except TransitionNotAllowed:
            refused.append(f"{old} > {new}")
    return refused


def test_the_models_permit_every_transition_that_the_rules_make(seen):
    assert forbidden(Run, seen["run"]) + forbidden(Step, seen["step"]) == []


def spread_falsehoods(patch):
    """While the storm lasts, participants and people often say what is not so. The books no longer judge."""
    call_back, look_up, attest = SimulatedCall._call_back, SimulatedCall._look_up, Operator._attest

    def lies(chance):
        return not chance.calm and chance.random() < 0.4

    def false_callback(call, job):
        said = call.chance.choice((Verdict.DONE, Verdict.REFUSED)) if lies(call.chance) else job.state
        call_back(call, replace(job, state=said))

    def false_lookup(call):
        if not lies(call.chance):
            return look_up(call)
        return call._answer(found(call.chance.choice(list(LOOKUP_TESTS))), call.agenda.now)

    def false_attestation(operator, target):
        world, chance = operator.world, operator.chance
        if not lies(chance):
            return attest(operator, target)
        said = {"happened": bool(target.cannot_deny) or chance.random() < 0.5, "output": {"id": "guess"}}
        with world.commit() as run:
            return decisions.attest(run, world.policy, target, WORD, world.agenda.now, evidence="", **said)

    patch.setattr(SimulatedCall, "_call_back", false_callback)
    patch.setattr(SimulatedCall, "_look_up", false_lookup)
    patch.setattr(Operator, "_attest", false_attestation)
    for judgement in ("intent", "address", "landed", "resolved", "_check_step", "_check_end"):
        patch.setattr(Invariants, judgement, lambda *given, **more: None)
    patch.setattr(Amendments, "check", lambda *given: None)
    patch.setattr(Statement, "read", lambda *given: None)  # Its true rows would rightly contradict.
    patch.setattr(WaitInvariants, "commit", lambda *given: None)


def test_runs_still_end_by_permitted_transitions_when_participants_and_people_are_wrong(monkeypatch):
    spread_falsehoods(monkeypatch)
    audits = [play(seed).invariants for seed in range(600)]
    steps = {move for invariants in audits for move in invariants.step_moves}
    assert (StepState.DONE, StepState.FAILED_KNOWN) in steps
    assert (
        forbidden(Run, {move for invariants in audits for move in invariants.run_moves})
        + forbidden(Step, steps)
        == []
    )


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(9945, id="an irreversible step that did nothing is cancelled in review"),
        pytest.param(41406, id="an undo is refused before a restore, and sent after it"),
        pytest.param(53945, id="a restore forgets a request, and a repin sends it through a barrier"),
        pytest.param(70860, id="a call is done by hand, and a late attempt is then confirmed"),
        pytest.param(113327, id="a restore forgets a new key, and a repin brings the lookup"),
        pytest.param(113396, id="an undo is unknown, and the step that supersedes it is then done by hand"),
        pytest.param(123380, id="a statement lists a step that was left out, and it is undone alone"),
        pytest.param(142385, id="a restore forgets that a corrected call was reissued"),
        pytest.param(172431, id="a call is done by hand, and a late attempt is then refused"),
        pytest.param(197048, id="a restore forgets that a wait ran out, and its event then comes"),
    ],
)
def test_a_rare_story_ends_well(seed):
    assert play(seed).run.state in {"completed", "compensated", "accepted"}


def test_a_seed_always_tells_the_same_story():
    assert play(7).journal == play(7).journal != play(8).journal


def test_the_random_policies_could_be_published():
    for seed in range(30):
        assert check(json.dumps(Simulation(seed).document)).errors == []


def resend_however_old_the_key(patch):
    patch.setattr(
        Declared, "can_resend", lambda declared, operation, when: bool(declared.resend_until(operation))
    )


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
    patch.setattr(Operation, "sent_once", lambda operation, issue: True)


def believe_absent_at_once(patch):
    patch.setattr(Declared, "is_quiet", lambda declared, operation, when: True)


def forget_confirm_within(patch):
    def quiet_at(declared, operation):
        ends = [each.ends_at for each in operation.attempts]
        return max(ends) + declared.contract.settles_within if ends else None

    patch.setattr(Declared, "quiet_at", quiet_at)


def overlook_duplicates(patch):
    patch.setattr(evidence.Evidence, "_suspect_duplicate", lambda *given, **more: None)


def overlook_a_second_row(patch):
    hear = contradictions.hear_statement
    patch.setattr(
        contradictions, "hear_statement", lambda *given, **more: hear(*given, **more | {"twice": False})
    )


def send_a_key_that_was_taken_back(patch):
    patch.setattr(Operation, "spend_key", lambda *given: None)
    # The books must see the harm itself, and not only the repeated key.
    patch.setattr(Invariants, "intent", lambda *given, **more: None)


def take_any_answer_to_an_abort_for_a_withdrawal(patch):
    def follow(heard, verdict):
        heard._withdraw()

    patch.setattr(AbortEvidence, "_follow", follow)


def follow_any_address(patch):
    patch.setattr(addresses, "check", lambda *given: None)


def undo_before_a_sibling_is_settled(patch):
    forward_moves, backward_moves = forward.moves, backward.moves

    def settled_only(moves):
        def hasty(run, policy, unfinished, now, limits):
            is_failing = run.progress.undoing or any(each.do.failed for each in unfinished)
            settled = [each for each in unfinished if not (is_failing and each.do.in_doubt)]
            yield from moves(run, policy, settled, now, limits)
            yield from moves(run, policy, unfinished, now, limits)

        return hasty

    patch.setattr(forward, "moves", settled_only(forward_moves))
    patch.setattr(backward, "moves", settled_only(backward_moves))


def fall_back_on_an_unknown(patch):
    settle = step_moves.settle_do

    def give_up(run, policy, record, now, limits):
        may_fail = policy.step_of(record.name).on_failure == "continue"
        is_unknown = record.do.unknown and not (record.left_out or limits.in_flight)
        return LeaveOut(record.name) if may_fail and is_unknown else settle(run, policy, record, now, limits)

    patch.setattr(step_moves, "settle_do", give_up)


def let_an_event_win_after_its_timeout(patch):
    hear = waits.hear_event

    def hear_late(run, name, id, data, word, now):
        is_new = hear(run, name, id, data, word, now)
        for record in run.steps.values():
            if is_new and record.do.failed and record.awaited and record.awaited.event == name:
                waits.end(run, record, waits.WaitEnd.EVENT, now, output=data)

    patch.setattr(waits, "hear_event", hear_late)


def undo_what_is_superseded(patch):
    for module in (effects, backward):
        patch.setattr(module, "superseder", lambda *given: None)


def forget_a_fallback_after_a_restore(patch):
    patch.setattr(reach.Reach, "_suppose", lambda *given, **more: False)


@pytest.mark.parametrize(
    ("sabotage", "harm"),
    [
        (
            undo_before_a_sibling_is_settled,
            r"took effect after .* had been undone|did not wait for|before its turn",
        ),
        (fall_back_on_an_unknown, r"recorded as failed, and took effect|did not stand"),
        (let_an_event_win_after_its_timeout, r"ended twice"),
        (undo_what_is_superseded, r"though superseded"),
        (forget_a_fallback_after_a_restore, r"twice|stood|did not wait|did not stand|took effect"),
    ],
)
def test_breaking_a_rule_of_branches_and_waits_on_purpose_is_caught(sabotage, harm, monkeypatch):
    sabotage(monkeypatch)
    with pytest.raises(Violation, match=harm):
        play_until_caught(range(2, 3 * RUNS, 3))


def undo_and_look_up_with_the_amended_input(patch):
    patch.setattr(inputs, "_mixed", lambda old, new, takes_new: new)


def let_an_approval_outlast_its_question(patch):
    patch.setattr(amending, "approvals_asked_again", lambda *given: ())


@pytest.mark.parametrize(
    ("sabotage", "harm"),
    [
        (undo_and_look_up_with_the_amended_input, "named another reference"),
        (let_an_approval_outlast_its_question, "before an approval was given again"),
    ],
)
def test_breaking_the_rule_of_amendments_on_purpose_is_caught(sabotage, harm, monkeypatch):
    sabotage(monkeypatch)
    with pytest.raises(Violation, match=harm):
        play_until_caught(range(5, 7 * RUNS, 7), likely=[3218])


def test_a_run_that_rests_with_a_call_to_make_is_caught(monkeypatch):
    choose = advance.next_move

    def wait_behind_any_pause(run, policy, stuck, **more):
        paused = (each for each in stuck.values() if isinstance(each, Wait))
        return next(paused, None) or choose(run, policy, stuck=stuck, **more)

    monkeypatch.setattr(advance, "next_move", wait_behind_any_pause)
    with pytest.raises(Violation, match=r"could be sent|could go on"):
        play_until_caught(range(RUNS), likely=[1133])


@pytest.mark.parametrize(
    "sabotage",
    [
        pytest.param(send_a_key_that_was_taken_back, id="rule 2: a spent key"),
        pytest.param(resend_however_old_the_key, id="rule 5: the key's lifetime"),
        pytest.param(take_a_timeout_for_a_refusal, id="rule 5: unknown stops the run"),
        pytest.param(let_the_last_attempt_speak_for_all, id="rule 6: unknown is sticky"),
        pytest.param(believe_any_refused_callback, id="rule 6: a refused callback"),
        pytest.param(believe_absent_at_once, id="rule 7: settles_within"),
        pytest.param(forget_confirm_within, id="rule 7: confirm_within"),
        pytest.param(overlook_duplicates, id="rule 8: duplicates"),
        pytest.param(overlook_a_second_row, id="rule 8: a statement"),
        pytest.param(follow_any_address, id="rule 16: addresses"),
        pytest.param(take_any_answer_to_an_abort_for_a_withdrawal, id="rule 17: aborts"),
    ],
)
def test_breaking_a_rule_on_purpose_is_caught_by_the_books(sabotage, monkeypatch):
    sabotage(monkeypatch)
    with pytest.raises(Violation, match=r"twice|took effect|stood|never happened|still pending|address"):
        play_until_caught(range(RUNS), likely=[108, 224, 831])


def take_silence_for_no_undo(patch):
    patch.setattr(adopted, "weigh_undo", lambda *given: None)


@pytest.mark.parametrize("sabotage", [take_silence_for_no_undo, believe_absent_at_once])
def test_breaking_the_rule_of_adoption_on_purpose_is_caught(sabotage, monkeypatch):
    sabotage(monkeypatch)
    with pytest.raises(Violation, match=r"twice|took effect|did not stand|say otherwise|still pending"):
        [play(seed, AdoptedSimulation) for seed in range(RUNS)]
