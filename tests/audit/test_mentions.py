"""A run's redacted values in text that is not the run's own."""

import json
import re
from datetime import timedelta
from urllib.parse import quote
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.access import audit
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry
from ledger.background import redacted
from ledger.commands import erasing
from ledger.holds import halts
from ledger.models import RedactedValue, UnreadRuns
from ledger.redaction import MASK, listing, masked
from ledger.rules.events import Payload
from review.bulk import jobs, previews
from review.bulk.erasure import ERASED
from review.models import BulkJob, Case
from tests.fixtures.bank import as_json
from tests.fixtures.people import api_as, signed_in
from tests.review.pages import read

EMAIL, CARD = "zoë+shop@example.com", "4000056655665556"
SHELL = Actor.shell()


def list_values(kind, **fields):
    rows = listing.rows_of(uuid4(), fields, kind, Payload(body=json.dumps(fields).encode()))
    RedactedValue.objects.bulk_create(RedactedValue(**row) for row in rows)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"Ask {EMAIL.upper()}.", "Ask #."),
        ("zoe+shop@example.com, /u/zo%C3%AB%2Bshop%40example.com?a", "#, /u/#?a"),
        ("card4000 0566-5566 5556; 4000 0566 5566 5557", "card#; 4000 0566 5566 5557"),
        ("Rang +44 (20) 7946 0958 for martin, in Martinique", "Rang +# for #, in Martinique"),
        ("Martin Weber's order", "#'s order"),
        ("お客様東京都千代田区一番です", "お客様#です"),
        ("ORD-104123, size large", "ORD-104123, size large"),
        ("Declined, says acct-77123", "Declined, says #"),
        ("[redacted] stays", "# stays"),
    ],
)
def test_typed_text_loses_any_run_s_values_and_nothing_else(db, text, shown):
    names = ["Martin", "Martin Weber", "Martina", "Redacted", "東京都千代田区一番"]
    list_values("started", email=EMAIL, card=CARD, phone="442079460958", name=names, zip=104123, size="large")
    list_values("answered", card={"status": "declined", "account": "acct-77123"})
    assert masked(text) == shown.replace("#", MASK)


def test_neither_masking_nor_finding_mentions_reads_more_as_the_ledger_grows(db):
    def pages_read():
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE ledger_redactedvalue, access_auditentry")
            with CaptureQueriesContext(connection) as queries:
                assert masked(f"Card {CARD} of a customer") == f"Card {MASK} of a customer"
                assert len(audit.perhaps_holding([EMAIL])) == 1
            statements = [each["sql"] for each in queries]
            plans = [
                cursor.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {sql}").fetchone()
                for sql in statements
            ]
        return sum(plan[0][0]["Plan"]["Shared Hit Blocks"] for plan in plans)

    def grow(first, last):
        with connection.cursor() as cursor:
            cursor.execute(
                """
                WITH numbers AS (SELECT (4000056600000000 + n)::text n FROM generate_series(%s::int, %s) n),
                cards AS (INSERT INTO ledger_redactedvalue (run_id, digest, value, term)
                    SELECT gen_random_uuid(), gen_random_uuid(), n, n FROM numbers)
                INSERT INTO access_auditentry
                    (at, actor, token, kind, target, data, reason, salt, reason_digest, hash)
                SELECT now(), '', '', 'run.cancel', '', '{}', 'shop@example.com', '', '', '' FROM numbers
                """,
                [first, last],
            )

    audit.record(SHELL, "workflow.halt", reason=f"For {EMAIL}")
    list_values("started", card=CARD)
    grow(1, 1000)
    before = pages_read()
    grow(1001, 12_000)
    assert pages_read() < 2 * before


def test_a_value_known_only_from_an_error_answer_is_masked_all_over_its_run(bank, sale, sell, auditor):
    sale["redact"] = ["holder"]
    bank.next("shipments", as_json({"error": {"holder": "Quillfeather", "Holder": "acct-77123"}}, 422))
    bank.next("refunds", as_json({"id": "R-1", "note": "Released for quillfeather."}))
    run = sell("S-1")
    journal = api_as(auditor).get(f"/runs/{run.id}/journal").text
    assert f"Released for {MASK}." in journal
    assert "quillfeather" not in journal.lower()
    assert halts.halt(SHELL, run.workflow_id, reason="See acct-77123.").halt_reason == f"See {MASK}."


def test_a_name_that_a_later_version_redacts_is_masked_in_what_was_typed_before(shop, auditor, verify):
    run = shop.run("order", "ORD-7", passport="P-8841207")
    halts.halt(SHELL, "order", reason="Passport p8841207 is stolen.")
    assert "p8841207" in read(auditor, "/audit")
    shop.publish("order", redact=["passport"])
    redacted.read_older_runs()
    assert not UnreadRuns.objects.exists()
    assert "8841207" not in read(auditor, "/audit")

    erasing.erase(SHELL, run.id, reason="Request 12.")
    page = read(auditor, "/audit")
    assert page.count(f"Passport {MASK} is stolen.") == 2  # In the banner, and in the entry that replaces it.
    assert "8841207" not in page
    assert verify()[0] == 0


def test_a_name_that_a_later_version_redacts_is_listed_from_an_older_run_s_next_answer(bank, sale, shop):
    shop.publish(sale)
    run = shop.start("sale", "S-1", like="order")
    shop.publish(sale | {"redact": ["holder"]})
    redacted.read_older_runs()
    bank.next("shipments", as_json({"id": "S-1", "holder": "acct-77123"}))
    assert shop.after_work(run).policy.version == 1
    assert masked("See acct-77123.") == f"See {MASK}."


@pytest.mark.parametrize("typed", [EMAIL, f"https://crm.example.com/?q={quote(EMAIL)}"])
@pytest.mark.parametrize("box", ["reason", "evidence"])
def test_erasure_finds_a_value_that_was_typed_before_its_run_began(shop, world, operator, verify, box, typed):
    world.on("charge").commit_then_drop()
    other = shop.run("order", "ORD-7")
    shop.act(operator, other, "claim")
    words = {"reason": "Checked.", "evidence": "Seen."} | {box: f"Not the order of {typed} after all."}
    shop.act(operator, other, "attest", step="charge", happened=True, output={"id": "CH-1"}, **words)

    erasing.erase(SHELL, shop.run("order", "ORD-8", email=EMAIL).id, reason="Request 12.")
    said = [entry.payload.head.get(box) for entry in other.journal.all() if entry.payload]
    kept = [*filter(None, said), *AuditEntry.objects.values_list("reason", flat=True)]
    assert [text for text in kept if "shop" in text] == []
    assert any(text.endswith(f"{MASK} after all.") for text in kept)
    assert verify()[0] == 0


def test_a_value_stays_masked_until_the_last_run_that_holds_it_is_erased(shop, settings, verify):
    shop.publish("order")
    audit.record(SHELL, "workflow.unhalt", reason=f"For {EMAIL}.")  # Before any run had it.
    first, _ = (shop.run("order", key, email=EMAIL) for key in ("ORD-7", "ORD-8"))
    erasing.erase(SHELL, first.id, reason="Request 12.")
    assert masked(EMAIL) == MASK
    settings.SAGAOPS_RETENTION = timedelta(microseconds=1)
    erasing.erase_expired()
    assert not AuditEntry.objects.filter(reason__contains=EMAIL).exists()
    assert not RedactedValue.objects.exists()
    assert verify()[0] == 0


def test_erasing_a_run_leaves_a_stopped_job_its_reason_until_all_its_runs_are_erased(shop, world, operator):
    world.always("charge").commit_then_drop()
    runs = [shop.run("order", key) for key in ("ORD-7", "ORD-8")]
    for run in runs:
        shop.act(operator, run, "claim")
        shop.act(operator, run, "attest", step="charge", happened=True, evidence="Seen.", output={"id": "CH"})
    actor = Actor.of(operator)
    job = previews.prepare(actor, "resume", Case.objects.unresolved(), scope="All")
    for run in runs:
        jobs.start(actor, job.id, reason="Payments is back.", limit=1)
        jobs.work()
        assert shop.after_work(run).journal.get(kind="resumed").payload.head == {
            "reason": "Payments is back."
        }
        erasing.erase(SHELL, run.id, reason="Request 12.")
    job.refresh_from_db()
    assert job.reason == ERASED


def test_a_job_whose_reason_an_older_version_erased_asks_for_another(shop, world, operator):
    world.always("charge").commit_then_drop()
    run, actor = shop.run("order", "ORD-7"), Actor.of(operator)
    job = previews.prepare(actor, "assign", Case.objects.unresolved(), scope="All", to="operator")
    jobs.start(actor, job.id, reason="First.")
    BulkJob.objects.update(reason=ERASED)
    jobs.work()
    assert "Give another to go on" in read(operator, job.get_absolute_url())
    assert signed_in(operator).post(f"/bulk/{job.id}/start").status_code == 422
    signed_in(operator).post(f"/bulk/{job.id}/start", {"reason": "Second."})
    jobs.work()
    assert run.journal.get(kind="assigned").payload.head == {"reason": "Second."}


def test_a_second_erasure_changes_nothing(settled, auditor, verify):
    for reason in ("Request 12.", "Request 13."):
        erasing.erase(SHELL, settled.id, reason=reason)
    for path in ("/audit", f"/runs/{settled.id}"):
        assert re.findall(r"Request 1\d", read(auditor, path)) == ["Request 12"]
    assert verify()[0] == 0


def test_a_reason_that_was_sent_for_another_run_stays_masked_there(shop, world, operator, auditor, verify):
    policy = world.policy("order")
    policy["steps"][0]["undo"]["query"] = {"why": "${run.reason}"}
    shop.publish(policy)
    world.on("charge").commit_then_drop()
    other = shop.run("order", "ORD-8")
    shop.act(operator, other, "claim")
    shop.act(operator, other, "waive", step="charge")
    shop.act(operator, other, "compensate", reason="Like quill@example.org.")
    shop.work()
    owner = shop.run("order", "ORD-7", email="quill@example.org")

    def journal():
        return signed_in(auditor).get(f"/api/v1/runs/{other.id}/journal").text

    assert "quill" not in journal()
    erasing.erase(SHELL, owner.id, reason="Request 12.")
    assert "why=Like" in journal()
    assert "quill" not in journal()
    erasing.erase(SHELL, other.id, reason="Request 12.")
    assert not RedactedValue.objects.exists()
    assert verify()[0] == 0
