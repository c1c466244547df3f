from collections import Counter

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from ledger.models import Entry
from tests.fixtures.browser import assert_accessible
from tests.fixtures.people import PASSWORD
from tests.fixtures.trips import trip_policy


def press(page, name):
    page.get_by_role("button", name=name).click()


def confirm(page, reason="Checked."):
    page.get_by_label("Reason").fill(reason)
    page.click("#confirm")


def sign_in(page, user):
    page.get_by_label("User name").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def attest_elsewhere(shop, user, run):
    shop.act(user, run, "attest", step="charge", happened=True, evidence="Seen.", output={"id": "CH-1"})


@pytest.fixture
def stuck(shop, world, transactional_db):
    world.on("charge").commit_then_drop()
    return shop.run("order", "ORD-7")


@pytest.fixture
def claimed(shop, stuck, operator):
    shop.act(operator, stuck, "claim")
    return stuck


def test_an_operator_resolves_two_cases_with_a_real_web_server_and_worker(
    browse, stack, shop, world, operator
):
    stack.env["SAGAOPS_ENV_DEMO_URL"] = world.url
    world.lookups_are_down()
    world.on("capture").commit_then_hang()
    world.on("charge").commit_then_drop()
    capture, charge = shop.start("capacity", "REQ-1"), shop.start("order", "ORD-7")
    stack.start("web", "worker", "scheduler")
    stack.wait_for("worker", lambda: shop.fresh(capture).case_id and shop.fresh(charge).case_id)
    world.recover()

    page = browse(None, "/queue", server=stack.url)
    sign_in(page, operator)
    page.get_by_role("link", name="REQ-1").click()
    standing = page.locator("#standing")
    expect(standing).to_contain_text("Payments did not answer within 2 s.")
    press(page, "Claim this case")
    press(page, "Look it up now")
    expect(standing).to_contain_text("Answered. The capture step took effect.")
    page.click("#do-resume")
    expect(page.locator(".plan")).to_contain_text("1 call will be made")
    confirm(page)
    expect(standing).to_contain_text("The run completed")
    assert world.writes("REQ-1") == world.standing("REQ-1") == ["reserve", "capture", "confirm"]

    press(page, "Claim the next case")
    press(page, "Record what I found")
    page.get_by_label("It happened").check()
    page.get_by_label("id", exact=True).fill(world.books.effects("ORD-7")[-1].id)
    page.get_by_label("Evidence").fill("The provider's dashboard lists it as captured.")
    press(page, "Record it")
    page.click("#do-compensate")
    confirm(page, "The customer no longer wants it.")
    expect(standing).to_contain_text("The run ended compensated")
    assert world.writes("ORD-7") == ["reserve", "charge", "refund", "release"]
    assert world.standing("ORD-7") == []


def test_of_two_operators_the_slower_is_told_who_has_the_case(browse, shop, stuck, operator, second_operator):
    first, second = (browse(user, f"/cases/{stuck.case_id}") for user in (operator, second_operator))
    second.route("**/cases/*?seen=*", lambda route: route.fulfill(status=204))  # Its page lags behind.
    press(first, "Claim this case")
    expect(first.locator("#owner")).to_have_text("Owner you")
    press(second, "Claim this case")
    expect(second.get_by_role("dialog")).to_contain_text("operator claimed the case.")
    expect(second.get_by_role("dialog")).to_contain_text("operator has it.")
    expect(second.locator("#confirm")).to_have_count(0)
    assert shop.case(stuck).owner == "operator"


def test_a_double_click_acts_once(browse, stuck, operator):
    page, posts = browse(operator, f"/cases/{stuck.case_id}"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url.split("/")[-1]))
    page.dblclick("#do-claim", delay=60)
    expect(page.locator("#owner")).to_have_text("Owner you")
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("Only once.")
    page.dblclick("#confirm")
    expect(page.locator("#timeline")).to_contain_text("Only once.")
    assert posts == ["claim", "note"]
    assert Entry.objects.filter(kind="noted").count() == 1


def test_a_decision_brings_its_outcome_into_view_and_a_note_moves_nothing(browse, shop, claimed, operator):
    attest_elsewhere(shop, operator, claimed)
    page = browse(operator, f"/cases/{claimed.case_id}", width=390)
    page.locator("#timeline").scroll_into_view_if_needed()
    page.click("#do-note")
    page.locator("#action-form textarea").fill("Asked the bank.")
    page.click("#confirm")
    expect(page.locator("#timeline")).to_contain_text("Asked the bank.")
    expect(page.locator(".htmx-settling")).to_have_count(0)
    expect(page.locator("#standing")).not_to_be_in_viewport()
    page.locator("#do-compensate").evaluate("button => button.scrollIntoView({block: 'start'})")
    page.click("#do-compensate")
    confirm(page)
    expect(page.locator("#standing")).to_be_in_viewport(ratio=0.9)


def test_new_evidence_announces_itself_while_someone_types(browse, shop, claimed, operator):
    page = browse(operator, f"/cases/{claimed.case_id}")
    page.click("#do-resume")
    page.get_by_label("Reason").press_sequentially("Half a ")
    attest_elsewhere(shop, operator, claimed)
    expect(page.locator("#news")).to_contain_text("attested that the charge step happened")
    expect(page.locator("#standing")).to_contain_text("Answered.")
    page.keyboard.type("thought.")
    expect(page.get_by_label("Reason")).to_have_value("Half a thought.")

    press(page, "Take a second look")
    expect(page.locator(".plan")).to_contain_text("1 call will be made")
    expect(page.get_by_label("Reason")).to_have_value("Half a thought.")
    assert shop.fresh(claimed).state == "needs_review"
    assert_accessible(page)
    page.get_by_label("I have read this").check()
    page.click("#confirm")
    expect(page.locator("#standing")).to_contain_text("The run is going forward")


def test_a_session_that_expires_during_a_poll_returns_to_the_case_and_its_draft(browse, claimed, operator):
    page = browse(operator, f"/cases/{claimed.case_id}", tolerate="401")
    press(page, "Record what I found")
    page.get_by_label("Evidence").fill("Ten minutes of findings.")
    Session.objects.all().delete()
    expect(page.get_by_text("Your session has expired")).to_be_visible()
    sign_in(page, operator)
    press(page, "Record what I found")
    expect(page.get_by_label("Evidence")).to_have_value("Ten minutes of findings.")
    page.get_by_label("Step").select_option("reserve.do")
    expect(page.get_by_role("dialog")).to_contain_text("ORD-7-reserve")
    expect(page.get_by_label("Evidence")).to_have_value("Ten minutes of findings.")


def test_new_evidence_voids_a_proposal_under_its_approver(browse, shop, world, operator, second_operator):
    policy = world.policy("capacity")
    policy["steps"][1]["do"]["on_unknown"] = "review"
    shop.publish(policy, review={"approve": ["waive"]})
    world.on("capture").commit_then_drop()
    run = shop.run("capacity", "REQ-1")
    shop.act(operator, run, "claim")
    shop.act(operator, run, "waive", step="capture", reason="Too small to chase.")

    page = browse(second_operator, "/approvals")
    assert_accessible(page)
    page.get_by_role("link", name="Waive capture").click()
    page.click("#do-approve")
    expect(page.get_by_role("dialog")).to_contain_text("Too small to chase.")
    shop.act(operator, run, "lookup")
    shop.work()
    confirm(page)
    expect(page.get_by_role("dialog")).to_contain_text("Nothing awaits approval.")
    expect(page.get_by_role("dialog")).to_contain_text("found the capture step done")
    expect(page.get_by_text("A proposal was voided")).to_be_attached()
    assert shop.steps(run)["capture"] == "done"


def test_the_pages_are_accessible_on_a_phone_and_keep_what_a_reader_opened(browse, shop, claimed, operator):
    page = browse(operator, f"/cases/{claimed.case_id}", width=390)
    page.locator("#payload-2 summary").click()
    expect(page.locator("#payload-2")).to_contain_text("Idempotency-Key: ORD-7-reserve")
    shop.act(operator, claimed, "note", reason="A later note.")
    expect(page.locator("#timeline")).to_contain_text("A later note.")
    expect(page.locator("#payload-2 pre").first).to_be_visible()
    press(page, "Summary for support")
    expect(page.get_by_role("dialog")).to_contain_text("(UNVERIFIED.)")
    page.click("#copy-summary")
    page.keyboard.press("Escape")
    assert "(UNVERIFIED.)" in page.evaluate("navigator.clipboard.readText()")
    assert_accessible(page)

    press(page, "Record what I found")
    page.get_by_label("It happened").check()
    press(page, "Record it")
    expect(page.get_by_text("Say what you saw, and where.")).to_be_visible()
    assert_accessible(page)

    page.goto(f"/runs/{claimed.id}")
    press(page, "Cancel run")
    page.get_by_label("Reason").fill("Ordered twice.")
    press(page, "Cancel the run")
    expect(page.locator("#standing")).to_contain_text("operator has cancelled it")
    assert_accessible(page)


def test_an_operator_settles_two_unknown_branches_and_unfolds_a_list(browse, shop, world, book, operator):
    shop.publish(trip_policy())
    world.on("hold").commit_then_drop()
    world.on("capture").commit_then_drop()
    run = book(travellers=21)
    page = browse(operator, f"/cases/{run.case_id}", width=390)
    standing, doubts = page.locator("#standing"), page.locator("#doubts > li")
    expect(doubts).to_have_count(2)
    press(page, "Claim this case")
    press(page, "Record: hotel")
    page.get_by_label("It happened").check()
    page.get_by_label("id", exact=True).fill(
        next(e.id for e in world.books.effects() if e.id.startswith("CAP"))
    )
    page.get_by_label("Evidence", exact=True).fill("Their portal lists it.")
    page.click("#confirm")
    expect(standing).to_contain_text("The hotel step took effect.")
    expect(page.locator("#do-resume")).to_contain_text("Not while flight is unknown.")
    expect(page.locator("#do-compensate")).to_be_disabled()

    press(page, "Look it up now")
    expect(page.locator("#do-lookup")).to_be_disabled()
    shop.work()
    expect(standing).to_contain_text("Answered. Nothing is in doubt any more.")
    expect(doubts).to_have_count(0)
    page.click("#do-resume")
    expect(page.locator(".plan")).to_contain_text("Send 21 items of seats at carrier.")
    confirm(page)
    expect(standing).to_contain_text("The run is going forward")
    world.on("ship").commit_then_drop()
    shop.work()

    # An unfolded list keeps up with its run.
    page.get_by_text("Show the 21 items of seats").click()
    page.locator("#fact-seats-0 summary").click()
    expect(page.locator("#fact-seats-0")).to_contain_text("Sent the seats-0 step to carrier.")
    assert_accessible(page)
    for action in ("claim", "lookup", "resume"):
        shop.act(operator, run, action)
        shop.work()
    expect(page.locator("#diagram")).to_contain_text("21 of 21 done")
    expect(page.locator("#fact-seats-0")).to_contain_text("A lookup at carrier found the seats-0 step done.")
    page.click("#next-of-seats")
    expect(page.locator("#fact-seats-20")).to_contain_text("Done")
    assert (
        Counter(world.writes())
        == Counter(world.standing())
        == {"hold": 1, "capture": 1, "ship": 21, "charge": 1}
    )
