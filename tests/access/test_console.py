"""The frame, the components and the script, in a real browser."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from ledger.access import tokens
from tests.access.probe import MARKUP
from tests.fixtures.browser import assert_accessible
from tests.fixtures.people import PASSWORD

pytestmark = pytest.mark.urls("tests.access.probe")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def wait_for_a_refresh(page):
    expect(page.locator("#polls")).not_to_have_text(page.inner_text("#polls"))


def test_an_admin_signs_in_adds_a_service_and_copies_its_token(browse, admin):
    page = browse(None, "/people")
    assert_accessible(page)
    page.get_by_label("User name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.wait_for_url("**/people")
    assert_accessible(page)

    press(page, "Add a user")
    page.get_by_label("User name").fill("shop")
    press(page, "Add user")
    expect(page.get_by_role("dialog")).to_contain_text("Choose at least one role.")
    assert_accessible(page)
    page.get_by_label("Service:").check()
    press(page, "Add user")
    page.wait_for_url(re.compile(r"/people/\d+"))

    press(page, "Create a token")
    page.get_by_label("Name", exact=True).fill("checkout")
    press(page, "Create token")
    page.wait_for_url("**/tokens")
    press(page, "Copy")
    expect(page.locator("[data-copied]")).to_be_visible()
    secret = page.evaluate("navigator.clipboard.readText()")
    assert tokens.authenticate(secret).name == "shop"
    page.set_viewport_size({"width": 390, "height": 800})
    assert_accessible(page)

    press(page, "Revoke checkout")
    press(page, "Revoke token")
    expect(page.get_by_role("status")).to_contain_text("Revoked the token checkout.")
    assert tokens.authenticate(secret) is None


def test_the_account_reference_and_error_pages_are_accessible_on_a_phone(browse, operator):
    page = browse(operator, "/account", width=390, tolerate="status of 40[34]")
    assert_accessible(page)
    for path in ("/people", "/nothing", "/api/v1/probe/docs"):
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert_accessible(page)
    expect(page.get_by_role("main")).to_contain_text("/api/v1/probe/orders")


def test_every_component_is_accessible_and_keeps_markup_as_text(browse, operator):
    page = browse(operator, "/gallery")
    page.keyboard.type("jx")  # A selection shows its bar, and holds the rows still.
    expect(page.locator(".selection")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert_accessible(page)


def test_the_theme_and_the_time_zone_are_the_viewers(browse, operator):
    page = browse(operator, "/account", timezone_id="Asia/Tokyo")
    press(page, "Dark theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    expect(page.get_by_role("main")).to_contain_text("Asia/Tokyo")


def test_a_refresh_keeps_what_is_open_and_waits_for_a_selection_or_typing(browse, operator):
    page = browse(operator, "/gallery")
    live = page.locator("#live")
    page.keyboard.press("j")
    page.keyboard.press("j")
    wait_for_a_refresh(page)
    page.keyboard.press("x")
    expect(live).to_have_text("Paused: rows selected")
    expect(page.locator(".selection")).to_contain_text("1 selected")
    page.locator("#row-a summary").click()
    expect(page.get_by_label("Select b")).to_be_checked()
    press(page, "Clear")
    wait_for_a_refresh(page)
    expect(page.locator("#row-a pre")).to_be_visible()

    page.get_by_label("Note").press_sequentially("jk/?")
    expect(live).to_have_text("Paused: typing")
    expect(page.get_by_label("Note")).to_have_value("jk/?")
    page.keyboard.press("Escape")
    expect(live).to_have_text("Live")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    page.wait_for_url("**/account?a")


def test_a_forms_errors_are_swapped_in_and_a_refusal_stays_in_the_banner(browse, operator):
    page = browse(operator, "/gallery")
    page.get_by_label("Note").fill("Hm")
    press(page, "Save")
    expect(page.locator("#note")).to_contain_text("at least 5 characters")
    expect(page.get_by_label("Note")).to_have_value("Hm")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("alert")).to_have_text("The run has already ended.")
    wait_for_a_refresh(page)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_a_page_says_when_it_is_cut_off_and_when_its_session_has_expired(browse, operator):
    page = browse(operator, "/gallery", tolerate="DISCONNECTED|htmx:|status of 401")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("What you see may be out of date.")
    expect(page.locator("#live")).to_have_text("Not updating")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()
    Session.objects.all().delete()
    expect(page.get_by_text("Your session has expired")).to_be_visible()
    expect(page.locator("[name=next]")).to_have_value("/gallery")
