import time

from playwright.sync_api import expect

from ledger.models import Run
from review.models import Case
from tests.fixtures.browser import assert_accessible
from tests.fixtures.people import api_as
from tests.fixtures.stack import wait_until

BOOKS = {"completed": ["reserve", "capture", "confirm"], "compensated": []}


def test_an_outage_is_cleared_through_the_grouped_view_in_a_few_clicks(
    browse, outage, shop, world, stack, operator, service, record_property
):
    size = outage.size(12)
    patience = 45 + size
    keys, half = [f"REQ-{number}" for number in range(size)], size // 2
    shop.publish("capacity")
    outage.script(keys)
    world.lookups_are_down()
    stack.env["SAGAOPS_ENV_DEMO_URL"] = world.url
    stack.start("web", "worker", "scheduler")
    orders = [{"workflow": "capacity", "key": key, "input": world.input("capacity", key)} for key in keys]
    api_as(service).post("/runs/batch", {"runs": orders})
    wait_until(lambda: Case.objects.count() == size, seconds=patience)
    world.recover()

    page, clicks, began = browse(operator, "/queue", server=stack.url), [], time.monotonic()

    def click(role, name):
        page.get_by_role(role, name=name, exact=True).first.click(timeout=patience * 1000)
        clicks.append(name)

    def decide(finding, action, reason):
        page.locator(f"#finding-{finding}").get_by_role("button", name=f"{action} {half}…").click(
            timeout=patience * 1000
        )
        clicks.append(action)
        page.get_by_label("Reason").fill(reason)
        clicks.append("Reason")
        click("button", f"{action} all {half}")

    click("link", "Grouped")
    expect(page.locator("[data-row]")).to_have_count(1)
    click("button", f"Look up {size}…")
    click("button", f"Look up all {size}")
    decide("happened", "Resume", "The provider has these.")
    click("link", "Back to the lookup")
    decide("absent", "Compensate", "These never arrived.")
    click("link", "Back to the queue")
    expect(page.get_by_role("heading", name="All clear")).to_be_visible(timeout=patience * 1000)
    wait_until(lambda: not Run.objects.filter(ended_at=None).exists(), seconds=patience)
    record_property("clicks", len(clicks))
    record_property("seconds", round(time.monotonic() - began))

    assert len(clicks) <= 12
    states = dict(Run.objects.values_list("key", "state"))
    assert [states[key] for key in keys] == ["completed", "compensated"] * half
    assert {key: world.standing(key) for key in keys} == {key: BOOKS[states[key]] for key in keys}
    assert (len(world.received("capture")), world.books.anomalies()) == (size, [])


def test_a_refresh_waits_for_a_selection_and_typing_and_keeps_the_keyboards_place(browse, outage, operator):
    outage.many(2)
    page = browse(operator, "/queue")
    page.clock.install()
    page.reload()
    rows, search = page.locator("[data-row]"), page.get_by_label("Find a run")

    def let_polls_fall_due():
        page.clock.run_for(7000)

    for key in "jjx":
        page.keyboard.press(key)
    outage.open("NEW")
    let_polls_fall_due()
    expect(page.locator("#live")).to_have_text("Paused: rows selected")
    expect(page.get_by_label("Select REQ-1")).to_be_checked()
    expect(rows).to_have_count(2)

    page.keyboard.press("/")
    page.keyboard.type("half a k")
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("link", name="REQ-1").focus()
    let_polls_fall_due()
    expect(rows).to_have_count(3)
    expect(search).to_have_value("half a k")
    expect(page.get_by_role("link", name="REQ-1")).to_be_focused()


def test_the_queue_and_a_job_are_accessible_from_selection_to_report(browse, outage, shop, operator):
    outage.publish("rush", due="1ms")
    outage.open("LATE", workflow="rush")
    shop.act(operator, outage.many(2)[0].run, "claim")

    page = browse(operator, "/queue")
    page.get_by_label("Select all on this page").check()
    assert_accessible(page)
    page.get_by_role("button", name="Look up…").click()
    page.get_by_role("button", name="Look up all 3").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    outage.work()
    expect(page.locator("#finding-absent")).to_be_visible()
    assert_accessible(page)

    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Compensate 1…").click()
    expect(page.get_by_label("Reason")).to_be_visible()
    assert_accessible(page)
    for path in ("/search?q=req", "/bulk", "/queue?view=groups"):
        page.goto(path)
        assert_accessible(page)


def test_handing_over_and_assigning_go_through_a_preview(browse, outage, operator, second_operator):
    outage.many(2)
    page = browse(operator, "/queue")
    page.get_by_label("Select REQ-0").check()
    page.get_by_label("All 2 cases").check()
    page.get_by_role("button", name="Assign…").click()
    page.get_by_role("dialog").get_by_label("To").select_option("operator")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Note for whoever").fill("Mine tonight.")
    page.get_by_role("button", name="Assign all 2").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    outage.work()

    page.goto("/queue?workflow=another")
    page.get_by_role("button", name="Hand over mine").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("2 will act, 0 skipped")).to_be_visible()
    expect(page.get_by_role("heading", name="Assign 2 cases to second-operator")).to_be_visible()
