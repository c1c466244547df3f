"""Two people, old tabs, double clicks and lost replies, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from ledger.access import accounts, tokens
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry, User
from ledger.access.roles import Role
from ledger.holds import halts
from ledger.models import Entry, Workflow
from review.bulk import jobs, previews
from review.models import Case
from tests.fixtures.people import PASSWORD, add_user

REFUSAL = "Nothing was done, because this has changed"


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def another_tab(page, path=None):
    tab = page.context.new_page()
    tab.goto(path or page.url)
    return tab


def freeze(page):
    """As a tab in the background is: it asks for nothing."""
    page.route("**", _unless_polling)


def _unless_polling(route):
    route.fulfill(status=204) if "x-poll" in route.request.headers else route.continue_()


@pytest.fixture
def failed(shop, world):
    """Seven cases that can be compensated."""
    policy = world.policy("order")
    policy["steps"][1]["on_failure"] = "review"
    shop.publish(policy)
    world.always("charge").refuse()
    return [shop.run("order", f"ORD-{number}") for number in range(7)]


def test_an_old_tab_does_not_restart_a_job_that_someone_stopped(
    browse, shop, world, failed, operator, second_operator
):
    job = previews.prepare(Actor.of(operator), "compensate", Case.objects.unresolved(), scope="All")
    first = browse(operator, job.get_absolute_url())
    old, watching = another_tab(first), browse(second_operator, job.get_absolute_url())
    freeze(old)
    first.get_by_label("Reason").fill("Give them up.")
    press(first, "Compensate all 7")
    press(watching, "Stop")  # Its preview has refreshed by itself.
    expect(watching.locator("#job")).to_contain_text("second-operator stopped it.")

    old.get_by_label("Reason").fill("From the old tab.")
    press(old, "Try 5 first")
    expect(old.locator("#messages")).to_contain_text(re.compile(f"{REFUSAL}.*second-operator stopped it."))
    expect(old.get_by_text("From the old tab.")).to_be_visible()
    expect(old).to_have_url(re.compile(f"{job.get_absolute_url()}$"))
    jobs.work()
    shop.work()
    assert "release" not in world.requests()


def test_a_preview_that_said_propose_never_acts_at_once(browse, shop, world, failed, operator):
    guarded = world.policy("order") | {"review": {"approve": ["compensate"]}}
    shop.publish(guarded)
    job = previews.prepare(Actor.of(operator), "compensate", Case.objects.unresolved(), scope="All")
    shop.act(operator, failed[0], "claim")
    bulk, single = browse(operator, job.get_absolute_url()), browse(operator, f"/cases/{failed[0].case_id}")
    freeze(bulk)
    single.click("#do-compensate")
    single.get_by_label("Reason").fill("Give it up.")
    bulk.get_by_label("Reason").fill("Give them up.")
    shop.publish("order")

    press(single, "Ask for approval")
    expect(single.get_by_role("dialog")).to_contain_text("would be carried out at once")
    expect(single.get_by_label("Reason")).to_have_value("Give it up.")
    press(bulk, "Compensate all 6")
    expect(bulk.locator(".tally")).to_contain_text("What needs a second operator has changed")
    jobs.work()
    shop.work()
    assert "release" not in world.requests()
    press(bulk, "Preview again")
    expect(bulk.locator("#summary")).to_contain_text("7 will act")


def test_a_dialog_lifts_only_the_halt_that_it_showed(browse, shop, operator, admin):
    shop.publish("order")
    halts.halt(Actor.of(admin), "order", reason="A routine check.")
    page, other = browse(operator, "/overview"), browse(admin, "/overview")
    for each in (page, other):
        press(each, "Lift halt")
        expect(each.get_by_role("dialog")).to_contain_text("admin halted order: A routine check.")
        each.get_by_label("Reason").fill("Checked.")
    with other.expect_navigation():
        press(other, "Lift the halt on order")
    halts.halt(Actor.of(admin), "order", reason="Charges are doubled.")

    press(page, "Lift the halt on order")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(f"{REFUSAL}.*Charges are doubled."))
    expect(page.get_by_label("Reason")).to_have_value("Checked.")
    assert Workflow.objects.get().halted
    with page.expect_navigation():
        press(page, "Lift the halt on order")
    assert not Workflow.objects.get().halted


def test_an_old_person_page_gives_no_role_back(browse, admin):
    both = add_user("both", Role.ADMIN, Role.OPERATOR)
    old, fresh = (browse(user, f"/people/{both.pk}") for user in (admin, add_user("other-admin", Role.ADMIN)))
    fresh.get_by_label("Admin:").uncheck()
    press(fresh, "Save")
    expect(fresh.locator("#messages")).to_contain_text("Saved")

    old.get_by_label("Auditor:").check()
    press(old, "Save")
    expect(old.locator("#messages")).to_contain_text("The roles of both are: operator.")
    assert (old.url.endswith(f"/people/{both.pk}"), User.objects.get(pk=both.pk).roles) == (
        True,
        {"operator"},
    )
    press(old, "Save")
    expect(old.locator("#messages")).to_contain_text("Saved")
    assert User.objects.get(pk=both.pk).roles == {"operator", "auditor"}


def test_a_double_click_claims_one_case_and_shows_the_one_token(browse, failed, operator, admin, service):
    queue = browse(operator, "/queue")
    queue.get_by_role("button", name="Claim next").dblclick(delay=20)
    expect(queue.locator("#owner")).to_have_text("Owner you")
    assert Case.objects.filter(owner="operator").count() == 1

    page = browse(admin, f"/people/{service.pk}")
    press(page, "Create a token")
    page.get_by_label("Name").fill("shop")
    # The first is carried out, and its answer is dropped for that of the second.
    page.evaluate("""async () => {
        const form = document.querySelector("#new-token form");
        await fetch(form.action, {method: "POST", body: new FormData(form)});
    }""")
    press(page, "Create token")
    assert tokens.authenticate(page.locator("#secret").inner_text()).token == "shop"
    page.reload()
    expect(page.locator("#secret")).to_have_count(0)
    assert service.tokens.count() == 1


def test_a_page_stays_where_it_was_scrolled_to_after_an_action(browse, shop, world, operator):
    world.on("charge").commit_then_drop()
    case = shop.act(operator, shop.run("order", "ORD-7"), "claim")
    page = browse(operator, f"/cases/{case.id}", width=390)
    page.evaluate("scrollTo(0, 150)")
    page.locator("#do-attest").click()
    page.get_by_label("It happened").check()
    page.get_by_label("id", exact=True).fill("CH-2")
    page.get_by_label("Evidence", exact=True).fill("In the portal.")
    before = page.evaluate("scrollY")
    press(page, "Record it")
    expect(page.locator("#timeline")).to_contain_text("In the portal.")
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    assert page.evaluate("scrollY") == before > 0


def test_a_lost_reply_is_still_told_of_after_a_reconnect_and_its_note_is_saved_once(browse, failed, operator):
    page = browse(operator, f"/cases/{failed[0].case_id}", tolerate="ERR_|htmx:")
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("Only once.")
    lost = set()

    def lose_the_first_reply(route):
        """With `times=1`, Playwright may stop intercepting while a request is still held."""
        if route.request.method in lost:
            return route.fallback()
        lost.add(route.request.method)
        route.fetch()
        return route.abort()

    for address in ("**/note", "**/cases/*?seen=*"):
        page.route(address, lose_the_first_reply)
    press(page, "Add the note")
    expect(page.locator("#timeline")).to_contain_text("Only once.")  # A poll has failed, and one got through.
    expect(page.get_by_role("dialog").locator(".toast")).to_contain_text("may have gone through")
    expect(page.get_by_role("dialog").locator(".toast")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 400})  # On a phone too, it covers no button.
    press(page, "Add the note")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert Entry.objects.filter(kind="noted").count() == 1


def test_signing_in_on_another_tab_breaks_no_form_and_a_refused_page_stops_asking(browse, failed, operator):
    page = browse(operator, "/queue", tolerate="403")
    page.route("**/queue?seen=*", lambda poll: poll.fulfill(status=204))  # One might find nobody signed in.
    tab = another_tab(page)
    press(tab, "Sign out")
    tab.get_by_label("User").fill("operator")
    tab.get_by_label("Password").fill(PASSWORD)
    press(tab, "Sign in")
    expect(tab.get_by_role("heading", name="Queue")).to_be_visible()
    page.clock.install()
    press(page, "Claim next")
    expect(page.locator("#owner")).to_have_text("Owner you")

    tab.close()
    accounts.set_roles(Actor.shell(), operator, [Role.SERVICE])
    expect(page.locator("#live")).to_have_text("Not updating")
    denials = AuditEntry.objects.filter(kind="denied", target__contains="/cases/").count()
    polls = []
    page.on("request", lambda request: "seen=" in request.url and polls.append(request))
    page.clock.run_for(5000)
    page.evaluate("fetch('/healthz')")
    assert (denials, polls) == (1, [])
