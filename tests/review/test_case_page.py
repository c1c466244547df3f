from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger import store
from ledger.access.models import AuditEntry
from ledger.policy import unreadable
from ledger.rules.events import EventKind
from ledger.runtime import clock
from review.models import Proposal
from tests.fixtures.people import signed_in
from tests.review.pages import Tab, poll_address, read, support_summary, text_of

FOUND = {"target": "charge.do", "happened": "yes", "evidence": "The dashboard lists it."}


@pytest.fixture
def stuck(shop, world):
    """An order whose charge went through, though its answer was lost."""
    world.on("charge").commit_then_drop()
    return shop.run("order", "ORD-7")


@pytest.fixture
def tab(stuck, operator):
    tab = Tab(operator, stuck.case_id)
    tab.do("claim")
    return tab


def order_with(world, **payments):
    policy = world.policy("order")
    policy["participants"]["payments"] |= payments
    return policy


def test_the_page_asks_its_question_first_and_says_what_is_known(stuck, operator):
    page = Tab(operator, stuck.case_id).text
    in_order = [
        stuck.cases.get().cause.question,
        "Key ORD-7-charge Safe to resend for 23 h more",
        "The reserve step took effect. Resource RES-1",
        "Confirmed",
        "The charge step may or may not have gone through.",
        "Evidence needed. The payment provider shows the charge under this key",
        "Unverified",
        "The ship step has not been sent.",
        "Find out whether",
        "Already tried",
        "Policy for charge",
    ]
    for words in in_order:
        assert words in page
        page = page.partition(words)[2]


def test_an_action_that_is_not_allowed_stays_visible_with_its_reason(stuck, operator):
    tab = Tab(operator, stuck.case_id)
    assert tab.offers() == {"claim", "assign", "note", "snooze"}
    assert "Claim the case first." in tab.text
    tab.do("claim")
    assert tab.offers() == {"release", "assign", "note", "snooze", "attest", "resume", "waive", "amend"}
    assert "CompensateNot while charge is unknown." in tab.text

    refused = tab.send("compensate", reason="I typed this.")
    assert refused.status_code == 409
    assert "Not while charge is unknown." in text_of(refused)
    assert "I typed this." in text_of(refused)


def test_a_resend_is_not_called_safe_without_a_promise_to_honour_the_key(shop, world, operator):
    shop.publish(order_with(world, idempotent_for=None))
    world.on("charge").commit_then_drop()
    assert "A resend is not safe" in Tab(operator, shop.run("order", "ORD-7").case_id).text


def test_a_call_that_was_refused_under_its_key_points_to_reissue(shop, world, operator):
    world.on("ship").refuse()
    world.on("refund").refuse()
    tab = Tab(operator, shop.run("order", "ORD-7").case_id)
    tab.do("claim")
    assert text_of(tab.open("compensate")).count("already failed under this key") == 1
    tab.do("reissue", target="charge.undo")
    assert "already failed under this key" not in text_of(tab.open("compensate"))


def test_the_preview_is_exactly_what_the_participants_then_receive(tab, shop, world, stuck):
    tab.do("attest", **FOUND, **{"value.charge.id": f" {world.books.effects()[-1].id} "})
    assert "Answered. The charge step took effect. On the word of operator." in tab.text
    plan = tab.open("compensate").context["plan"]
    before = len(world.books.received())

    assert "The run is being undone" in tab.do("compensate")
    shop.work()
    sent = [(f"{each.method} {world.url}{each.path}", each.key) for each in world.books.received()[before:]]
    assert [(call.line, call.key) for (call,) in plan.turns] == sent
    assert len(sent) == 2
    assert "The run ended compensated" in tab.reload()
    assert world.standing() == []


def test_the_attest_form_asks_for_the_values_that_later_calls_need(tab):
    assert "id Needed by the undo of charge, the run's output." in text_of(tab.open("attest"))
    other = text_of(tab.send("attest", redraw=1, target="reserve.do", evidence="Half typed"))
    assert "Needed by the undo of reserve, the ship step. It is already known" in other
    assert "Half typed" in other


@pytest.mark.parametrize(
    ("fields", "output"),
    [
        ({"value.charge.id": "007"}, {"id": "007"}),
        ({"output": '\ufeff{"id": 7,\r\n "fee": 1.5}'}, {"id": 7, "fee": 1.5}),
        ({"value.charge.id": "CH-1", "output": '{"fee": 2}'}, {"id": "CH-1", "fee": 2}),
        ({"without": "on"}, unreadable.NOT_GIVEN),
    ],
)
def test_attested_values_are_kept_as_they_were_typed(tab, stuck, fields, output):
    tab.do("attest", **FOUND | fields)
    assert store.load(stuck.id).snapshot.steps["charge"].output == output


def test_a_faulty_attestation_names_its_fault_and_loses_nothing(tab, shop, stuck):
    for fields, complaint in [
        ({"happened": ""}, "Choose one."),
        ({"output": "{id: 7}"}, "This is not JSON."),
        ({"output": '{"id": "A"}', "value.charge.id": "B"}, "Give it in one place."),
        ({"output": "[1]", "value.charge.id": "B"}, "Give it in one place."),
        ({"target": "ship.do"}, "That no longer applies."),
    ]:
        response = tab.send("attest", **FOUND | fields)
        assert response.status_code == 422
        assert complaint in text_of(response)
        assert FOUND["evidence"] in text_of(response)
    assert tab.send("attest", **FOUND, version="").status_code == 422
    assert shop.steps(stuck)["charge"] == "unknown"


def test_absence_cannot_be_attested_while_the_call_could_still_arrive(shop, world, operator):
    shop.publish(order_with(world, settles_within="1h"))
    world.on("charge").drop()
    run = shop.run("order", "ORD-7")
    tab = Tab(operator, run.case_id)
    assert "Could still take effect until" in tab.do("claim")
    assert "cannot be recorded now" in text_of(tab.open("attest"))
    assert tab.send("attest", **FOUND | {"happened": "no"}).status_code == 409
    assert shop.steps(run)["charge"] == "unknown"


def test_a_stale_form_needs_a_deliberate_second_look_at_each_change(tab, shop, stuck, operator):
    shop.act(operator, stuck, "attest", step="charge", happened=True, evidence="Seen.", output={"id": "C"})
    for _ in range(2):  # Pressing the button again is not a second look.
        stale = tab.send("resume", reason="My careful words.")
        assert stale.status_code == 409
        assert stale.context["seen"]["version"] == tab.seen["version"]
    assert "operator attested that the charge step happened." in text_of(stale)
    assert "My careful words." in text_of(stale)
    assert "1 call will be made" in text_of(stale)

    reviewed = shop.case(stuck).version
    shop.act(operator, stuck, "waive", step="reserve")
    again = tab.send("resume", reason="My careful words.", reviewed=reviewed)
    assert again.status_code == 409
    assert "operator waived the reserve step" in text_of(again)
    assert not again.context["reviewed"]
    assert shop.fresh(stuck).state == "needs_review"

    tab.do("resume", reviewed=shop.case(stuck).version)
    assert shop.fresh(stuck).state == "running"


def test_a_dialog_opened_from_an_old_page_says_what_changed(tab, shop, stuck, operator):
    news = f"{tab.path}/news"
    shop.act(operator, stuck, "note")
    assert tab.client.get(news, tab.seen).status_code == 204
    shop.act(operator, stuck, "waive", step="reserve")
    assert "operator waived the reserve step" in text_of(tab.client.get(news, tab.seen))
    assert "The case changed after you looked" in text_of(tab.open("attest"))


def test_a_note_is_taken_however_the_case_has_changed(stuck, shop, operator, second_operator):
    tab = Tab(second_operator, stuck.case_id)
    shop.act(operator, stuck, "claim")
    assert "second-operator left a note. Rang the provider." in tab.do("note", reason="Rang the provider.")


def test_an_auditor_only_reads_and_an_admin_can_only_reassign(stuck, shop, cast, second_operator):
    shop.act(cast["operator"], stuck, "claim")
    auditor, admin = Tab(cast["auditor"], stuck.case_id), Tab(cast["admin"], stuck.case_id)
    assert (auditor.offers(), admin.offers()) == (set(), {"release", "assign"})
    assert auditor.send("note", reason="x").status_code == admin.send("resume", reason="x").status_code == 403
    assert AuditEntry.objects.filter(kind="denied", target__startswith="POST").count() == 2
    assert signed_in(cast["service"]).get(auditor.path).status_code == 403

    assert "Owner second-operator" in admin.do("assign", to="second-operator")
    assert "Owner nobody" in admin.do("release")


def test_a_wrong_address_is_mended_by_repin_and_reissue(shop, world, operator):
    shop.publish("order", on_failure="review")
    world.on("ship").refuse()
    run = shop.run("order", "ORD-7")
    shop.publish("order", on_failure="review", description="The mended one.")
    tab = Tab(operator, run.case_id)
    tab.do("claim")
    assert '+ "description": "The mended one.",' in text_of(tab.open("repin"))
    shop.publish("order", on_failure="review", description="Published since, and unseen.")

    assert "to version 2." in tab.do("repin", policy_version=2)
    tab.do("reissue", target="ship.do")
    assert "Key ORD-7-ship:2" in text_of(tab.open("resume"))
    tab.do("resume")
    assert shop.after_work(run).state == "completed"


def test_an_approver_is_shown_exactly_what_is_bound(tab, shop, stuck, second_operator):
    shop.publish("order", review={"approve": ["attest", "compensate"]})
    tab.reload()
    assert "Ask for approval" in text_of(tab.open("attest"))
    tab.do("attest", **FOUND, **{"value.charge.id": "CH-9"})
    assert "approve" not in tab.offers()
    assert "Attest charge" in read(second_operator, "/approvals").partition("You can approve")[0]

    approver = Tab(second_operator, stuck.case_id)
    shown = text_of(approver.open("approve"))
    for bound in ("proposed to attest that the charge step happened", FOUND["evidence"], '"id": "CH-9"'):
        assert bound in shown
    approver.do("approve")

    tab.reload()
    tab.do("compensate", reason="The customer asked.")
    approver.reload()
    assert "2 calls will be made" in text_of(approver.open("approve"))
    assert "Withdraw" in tab.text
    approver.do("reject")
    assert list(Proposal.objects.order_by("id").values_list("outcome", flat=True)) == ["approved", "rejected"]
    waiting, _, closed = read(second_operator, "/approvals").partition("Recently closed")
    assert "Nothing awaits approval" in waiting
    assert closed.index("Rejected") < closed.index("Approved")


def test_a_resolved_case_leads_to_what_comes_next(tab, shop, world, stuck, operator):
    world.on("charge").commit_then_drop()
    other = shop.run("order", "ORD-8")
    assert "1 similar open case" in tab.reload()
    assert "ORD-8" in read(
        operator, "/queue?" + tab.response.context["case_page"].similar.url.partition("?")[2]
    )

    world.on("ship").drop()
    assert "Claim the next case" in tab.do("resume")
    shop.act(operator, other, "claim")
    new_case = shop.after_work(stuck).case_id
    assert "The run has stopped again" in tab.reload()
    assert tab.offers() == set()
    for case_id in (new_case, other.case_id):
        assert f'href="/cases/{case_id}"' in tab.response.content.decode()


def test_the_summary_for_support_claims_only_what_the_evidence_supports(tab):
    tab.do("note", reason="A private remark.")
    summary = support_summary(tab.response)
    assert "- At stock: The reserve step took effect. (Confirmed.)" in summary
    assert "- At payments: The charge step may or may not have gone through. (UNVERIFIED.)" in summary
    assert not any(private in summary for private in ("private", "4900", "LAMP", "RES-1", "example.com"))
    tab.do("waive", target="charge.do")
    assert "It was accepted as it is. (UNVERIFIED.)" in support_summary(tab.response)


def test_a_poll_is_empty_until_the_run_or_the_time_changes(tab, shop, stuck, operator, monkeypatch):
    later = clock.now() + timedelta(hours=25)
    shop.act(operator, stuck, "note")
    assert tab.client.get(poll_address(tab.response)).status_code == 200
    monkeypatch.setattr(clock, "now", lambda: later - timedelta(hours=24))
    tab.reload()
    assert tab.client.get(poll_address(tab.response)).status_code == 204
    monkeypatch.setattr(clock, "now", lambda: later)
    redrawn = text_of(tab.client.get(poll_address(tab.response)))
    assert "Overdue" in redrawn
    assert "A resend is not safe" in redrawn


def test_buttons_are_for_the_facts_shown_though_these_change_while_the_page_is_read(
    tab, shop, stuck, operator
):
    changes = [lambda: shop.act(operator, stuck, "waive", step="charge")]

    def change_before_the_steps_are_read(execute, sql, *more):
        if changes and "ledger_step" in sql:
            changes.pop()()
        return execute(sql, *more)

    with connection.execute_wrapper(change_before_the_steps_are_read):
        tab.reload()
    assert not changes
    assert "compensate" in tab.offers()
    tab.do("compensate")


def test_queries_do_not_grow_with_the_journal_or_the_queue(tab, shop, world, stuck, operator):
    shop.publish("order", review={"approve": ["waive"]})

    def propose(key):
        world.on("charge").commit_then_drop()
        run = shop.run("order", key)
        shop.act(operator, run, "claim")
        shop.act(operator, run, "waive", step="charge")
        shop.act(operator, run, "reject")
        shop.act(operator, run, "waive", step="charge")

    def count(path):
        tab.client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert tab.client.get(path).status_code == 200
        return len(queries)

    paths = [tab.path, f"/runs/{stuck.id}", "/approvals"]
    propose("ORD-8")
    few = list(map(count, paths))
    propose("ORD-9")
    propose("ORD-10")
    with store.editing(stuck.id) as run:
        for _ in range(400):
            run.snapshot.record(EventKind.NOTED, clock.now(), actor="operator")
    assert list(map(count, paths)) == few


def test_a_manual_correction_is_attested_with_its_task_in_view(shop, world, operator):
    world.on("email").commit_then_drop()
    run = shop.run("booking", "B-1")
    shop.act(operator, run, "claim")
    shop.act(operator, run, "attest", step="email", happened=True, evidence="In the log.")
    shop.act(operator, run, "compensate")
    tab = Tab(operator, shop.after_work(run).case_id)
    assert "Its correction is a manual task, which nobody has attested." in tab.do("claim")
    assert "Word that this was done: Tell the customer" in text_of(tab.open("attest"))

    tab.do("attest", target="email.correct", happened="yes", evidence="Rang them.")
    tab.do("compensate")
    shop.work()
    assert "operator accepted a correction of email" in tab.reload()
    assert "The email step took effect, and was corrected. Attested On the word of operator." in tab.text
