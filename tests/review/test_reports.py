import csv
import io
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from ledger.access.audit import Actor
from ledger.access.roles import Role
from ledger.commands import erasing
from ledger.runtime import clock
from review.models import Case
from review.reports.periods import Days
from tests.fixtures.people import add_user, signed_in


def rows_of(client, path):
    text = b"".join(client.get(path).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def lost(shop, key, step="charge", **input):
    shop.world.on(step, ref=key).commit_then_drop()
    return shop.run("order", key, **input)


def settle(shop, operator, run, action, step="charge"):
    shop.act(operator, run, "claim")
    shop.act(
        operator,
        run,
        "attest",
        step=step,
        happened=True,
        evidence="Seen.",
        output={"id": f"{step}-{run.key}"},
    )
    shop.act(operator, run, action)


def test_a_policy_change_counts_each_of_a_runs_cases_and_its_money_once(shop, world, operator):
    world.always("ship").refuse()
    world.always("refund").refuse()
    twice, _ = shop.run("order", "twice", amount=9990), shop.run("order", "once", amount=10)
    for action in ("claim", "compensate"):
        shop.act(operator, twice, action)
    shop.work()
    (change,) = rows_of(signed_in(operator), "/reports/changes.csv")
    assert (change["cases"], change["amount"]) == ("3", "100.00 EUR")


def test_money_counts_once_and_only_as_what_is_known_of_it(shop, world, operator):
    done = lost(shop, "done", amount=100)
    world.on("ship", ref="done").commit_then_drop()
    settle(shop, operator, done, "resume")
    shop.work()
    settle(shop, operator, done, "resume", step="ship")
    undone = lost(shop, "undone", "reserve", amount=2000)
    shop.act(operator, undone, "claim")
    made = {"id": world.books.effects()[-1].id}
    shop.act(operator, undone, "attest", step="reserve", happened=True, evidence="Seen.", output=made)
    shop.act(operator, undone, "compensate")
    waived = lost(shop, "waived", amount=30_000, currency="JPY")
    for action, more in [("claim", {}), ("waive", {"step": "charge"}), ("compensate", {})]:
        shop.act(operator, waived, action, **more)
    again = lost(shop, "again", amount=400_000)
    world.on("refund", ref="again").drop()
    settle(shop, operator, again, "compensate")
    shop.work()
    client = signed_in(operator)

    def money():
        total = rows_of(client, "/reports.csv")[0]
        return {name: cell for name, cell in total.items() if cell and name.endswith(("EUR", "JPY"))}

    assert money() == {
        "completed_EUR": "1.00",
        "compensated_EUR": "20.00",
        "waived_JPY": "30000",
        "still_open_EUR": "4000.00",
    }
    rows = {(row["by"], row["name"]): row for row in rows_of(client, "/reports.csv")}
    assert [rows["all", ""][name] for name in ("opened", "resolved", "still_open")] == ["6", "5", "1"]
    assert rows["participant", "stock"]["compensated_EUR"] == "20.00"
    assert rows["cause", "undo_unknown"]["still_open_EUR"] == "4000.00"

    page = client.get("/reports")
    changes = [(each.change.what, each.cases) for each in page.context["savings"]]
    assert changes[0] == ("Add `resend` to `on_unknown` for the charge step.", 3)
    assert ("Give the ship step a `lookup`.", 1) in changes
    assert len(client.get(page.context["links"]["resolved"]).context["page"].items) == 5

    policy = world.policy("order")
    policy["steps"][1]["do"]["on_unknown"] = "resend"
    shop.publish(policy, teams=["payments"])
    assert [
        row["made_since"] for row in rows_of(signed_in(add_user("a", Role.AUDITOR)), "/reports/changes.csv")
    ][:2] == ["true", "false"]
    outsider = signed_in(add_user("outsider", Role.OPERATOR))
    assert [row["opened"] for row in rows_of(outsider, "/reports.csv")] == ["0"]
    assert rows_of(outsider, "/reports/changes.csv") == []

    erasing.erase(Actor.shell(), undone.id, reason="Asked.")
    total = rows_of(signed_in(add_user("b", Role.AUDITOR)), "/reports.csv")[0]
    assert (total["compensated_EUR"], total["compensated_with_no_amount"]) == ("", "1")


def test_a_day_is_that_of_the_zone_which_the_report_names(shop, operator):
    run = shop.start("order", "ORD-1")
    opened = datetime(2026, 3, 31, 22, 30, tzinfo=UTC)  # It is April in Berlin.
    for hours in (1, 3, 8):
        at = {"opened_at": opened, "touched_at": opened, "due_at": opened + timedelta(hours=4)}
        at |= {"resolved_at": opened + timedelta(hours=hours), "state": "resolved"}
        Case.objects.create(id=clock.id_at(opened), run=run, version=1, workflow="order", kind="failed", **at)
    client = signed_in(operator)

    def march(zone):
        total = rows_of(client, f"/reports.csv?since=2026-03-01&until=2026-03-31&zone={zone}")[0]
        return [total[name] for name in ("zone", "opened", "share_overdue", "resolved", "median_seconds")]

    assert march("utc") == ["UTC", "3", "0.3333", "1", "3600"]
    assert march("Europe/Berlin") == ["Europe/Berlin", "0", "", "0", ""]
    assert march("America/Los Angeles") == ["America/Los_Angeles", "3", "0.3333", "3", "10800"]
    client.cookies["tz"] = "Europe/Berlin"
    page = client.get("/reports?since=2026-04-01&until=2026-06-30")
    assert "Cases in Q2 2026" in page.text
    assert "from midnight in Europe/Berlin" in page.text
    assert page.context["total"].opened == 3

    for query, said in [("since=2026-02-30", "Write a day"), ("zone=../x", "Write a time zone")]:
        assert (refusal := client.get(f"/reports?{query}")).status_code == 422
        assert said in refusal.text
    assert client.get("/reports?since=1970-01-01&until=2999-12-31").context["total"].opened == 3


def test_the_period_before_is_of_the_same_kind():
    def before(first, last):
        return str(Days(first, last, ZoneInfo("UTC")).beside(later=False))

    assert before(date(2024, 3, 1), date(2024, 3, 31)) == "February 2024"
    assert before(date(2024, 1, 1), date(2024, 3, 31)) == "Q4 2023"
    assert before(date(2024, 1, 1), date(2024, 1, 7)) == "25 December 2023 to 31 December 2023"
